import { setMaxListeners } from 'node:events';
import { commandEnvironment } from './environment';
import { Job, type JobReport, type WaitOptions } from './jobs';
import { limitLive, OutputFilter } from './output';
import { Clip, type Keep, KEPT_CHARACTERS } from './output-clip';
import { startCommand, type CommandEnding, type StartedCommand } from './process-command';
import { ProcessGroups } from './process-groups';
import { findInterpreter, planLaunch, type Interpreter } from './process-launch';
import { Starters } from './process-starters';
import type { Sandbox } from './sandbox';
import { Secrets } from './secrets';
import { Withheld } from './withheld';

export const MAX_RUNNING_JOBS = 16;

export interface ShellOptions {
  root: string;
  env: NodeJS.ProcessEnv;
  /** Variables that commands see although they look like secrets. Their values are still redacted. */
  passEnv: string[];
  /** More values to redact, such as a key from a keychain. */
  secrets?: string[];
  /** In seconds. */
  defaultTimeout: number;
  /** Confines every command. Whoever opened it closes it, after the shell. */
  sandbox?: Sandbox;
  /** Takes output that is too long for a result. */
  keep?: Keep;
  /** Whether a person is watching, who has settings in place of flags. */
  watched?: boolean;
}

export interface RunOptions {
  signal: AbortSignal;
  /** In seconds. */
  timeout?: number;
  /** The most characters in the result's output. */
  outputLimit: number;
  /** Whether longer output is kept in a file, which the result names. */
  keepCut?: boolean;
  onOutput?: (text: string) => void;
  stdin?: string;
}

export interface CommandResult extends CommandEnding {
  /** Stdout and stderr in the order written, as plain text without secrets. */
  output: string;
}

/** All that runs between one `close` and the next. */
interface Session {
  groups: ProcessGroups;
  starters: Starters;
  closer: AbortController;
  jobs: Map<number, Job>;
  /** Settles when every command so far has started or failed to. */
  started: Promise<unknown>;
}

async function end({ started, groups, starters }: Session): Promise<void> {
  await started;
  await groups.close();
  await starters.close();
}

/** Runs commands in the workspace, and answers for every process that they start. */
export class Shell {
  readonly defaultTimeout: number;
  private readonly root: string;
  private readonly env: NodeJS.ProcessEnv;
  readonly secrets: Secrets;
  readonly withheld: Withheld;
  readonly keep: Keep | undefined;
  private readonly sandbox: Sandbox | undefined;
  private interpreter: Interpreter | undefined;
  private session: Session | undefined;
  private closing: Promise<unknown> = Promise.resolve();
  private lastJobId = 0;

  constructor({ root, env, passEnv, secrets, defaultTimeout, sandbox, keep, watched = false }: ShellOptions) {
    this.root = root;
    this.env = { ...commandEnvironment(env, passEnv), ...sandbox?.env };
    this.withheld = new Withheld(root, env, this.env, watched);
    this.keep = keep;
    this.sandbox = sandbox;
    this.secrets = new Secrets(env, secrets);
    this.defaultTimeout = defaultTimeout;
  }

  /** Whether a command, a job or a child that one left behind may still be changing files. */
  get busy(): boolean {
    return this.session?.groups.busy ?? false;
  }

  /** Rejects only if the command cannot be started. */
  async run(command: string, options: RunOptions): Promise<CommandResult> {
    const { signal, timeout = this.defaultTimeout, outputLimit, onOutput, stdin } = options;
    if (signal.aborted) return { ended: 'cancelled', exitCode: undefined, output: '' };
    const keep = options.keepCut ? this.keep : undefined;
    const clip = new Clip(keep ? KEPT_CHARACTERS : outputLimit);
    const show = onOutput && limitLive(onOutput);
    const output = new OutputFilter(this.secrets, (text) => {
      clip.add(text);
      show?.(text);
    });
    const { ending } = await this.start(command, { output, signal, timeout, stdin });
    return { ...(await ending), output: clip.text(outputLimit, keep) };
  }

  /** Returns the job's id. Without a `timeout` (in seconds) it may run until `close`. */
  async startJob(command: string, timeout?: number): Promise<number> {
    const { jobs } = this.open();
    if ([...jobs.values()].filter((job) => job.running).length >= MAX_RUNNING_JOBS) {
      throw new Error(`At most ${MAX_RUNNING_JOBS} jobs may run at once. Stop one first.`);
    }
    const job = new Job(command, this.secrets, this.keep, (output, signal) =>
      this.start(command, { output, signal, timeout }),
    );
    await job.started;
    jobs.set(++this.lastJobId, job);
    return this.lastJobId;
  }

  async waitForJob(id: number, options: WaitOptions): Promise<JobReport> {
    const { timeout = this.defaultTimeout, onOutput } = options;
    return this.job(id).wait({ ...options, timeout, onOutput: onOutput && limitLive(onOutput) });
  }

  commandOfJob(id: number): string {
    return this.job(id).command;
  }

  async stopJob(id: number, outputLimit: number): Promise<JobReport> {
    return this.job(id).stop(outputLimit);
  }

  /** The jobs that have ended by themselves, and whose end no wait or earlier call has reported. */
  takeFinishedJobs(): { id: number; exitCode: number | undefined }[] {
    return [...(this.session?.jobs ?? [])].flatMap(([id, job]) => {
      const ending = job.takeEnding();
      return ending ? [{ id, exitCode: ending.exitCode }] : [];
    });
  }

  /** Ends every process started so far, and forgets the jobs. The shell can be used again. */
  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    session?.closer.abort();
    this.closing = Promise.all([this.closing, session && end(session)]);
    await this.closing;
  }

  private open(): Session {
    if (!this.session) {
      const groups = new ProcessGroups();
      this.session = {
        groups,
        starters: new Starters(groups),
        closer: new AbortController(),
        jobs: new Map(),
        started: Promise.resolve(),
      };
      // Every running command listens.
      setMaxListeners(0, this.session.closer.signal);
    }
    return this.session;
  }

  private job(id: number): Job {
    const job = this.session?.jobs.get(id);
    if (job) return job;
    const running = [...(this.session?.jobs ?? [])].flatMap(([other, { running }]) => (running ? other : []));
    const others = running.length > 0 ? `Running: ${running.join(', ')}.` : 'None is running.';
    throw new Error(`There is no job ${id}. ${others} Jobs end with their run.`);
  }

  private async start(
    command: string,
    { signal, ...options }: Pick<RunOptions, 'signal' | 'stdin'> & { output: OutputFilter; timeout?: number },
  ): Promise<StartedCommand> {
    this.interpreter ??= findInterpreter(this.env);
    const launch = planLaunch(this.interpreter, command, {
      hasInput: options.stdin !== undefined,
      sandbox: this.sandbox,
    });
    const session = this.open();
    const { groups, starters, closer } = session;
    const signals = [signal, closer.signal];
    const starting = startCommand(launch, {
      ...options,
      groups,
      starters,
      signals,
      cwd: this.root,
      env: this.env,
    });
    session.started = Promise.allSettled([session.started, starting]).then(() => undefined);
    return starting;
  }
}
