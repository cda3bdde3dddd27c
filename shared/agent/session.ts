import type { Config } from '../config/schema';
import { Monitor } from '../guard/monitor';
import type { AgentEvent } from '../protocol/events';
import type { PermissionMode } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import { MAIN_AGENT } from '../protocol/stream';
import type { Provider } from '../providers/provider';
import { redactor } from '../workspace/secrets';
import { Shell } from '../workspace/shell';
import { Workspace } from '../workspace/workspace';
import { type Agent, startAgent, type UserMessage } from './agent';
import type { AnswerFormat } from './answer';
import { Budget } from './budget';
import { Checks, checkWhatWasLeft } from './checks';
import { endByError, finish } from './ending';
import { runAgent } from './loop';
import { fitOut, type Outfit, putAway } from './outfit';
import type { Person } from './person';
import { PlanMode } from './plan';
import { redactEvent } from './redact';
import type { End, Run } from './run';
import { SessionState } from './state';

export interface SessionOptions {
  id: string;
  /** The workspace's real path. */
  root: string;
  config: Config;
  provider: Provider;
  /** The provider of `config.rescueModel`. */
  rescueProvider?: Provider;
  /** The provider of `config.fallbackModel`. */
  fallbackProvider?: Provider;
  env: NodeJS.ProcessEnv;
  /** A private folder outside the workspace, for earlier contents of files. */
  store: string;
  /** Where the host stores the events; hooks are told. */
  journalPath?: string;
  /** More files that the host writes during a run. Their changes are no work of the agent's. */
  ownFiles?: string[];
  /** The events of a stored session to go on from. */
  history?: readonly AgentEvent[];
  /** Values to redact besides those in `env`. */
  secrets?: string[];
  answerFormat?: AnswerFormat;
  /** The surface: given only where someone is watching. */
  person?: Person;
  /** Cuts the opening short, such as the start of an MCP server. */
  signal?: AbortSignal;
  /** Gets every event, already redacted. */
  onEvent: (event: AgentEvent) => void;
}

/** A signal that fires with `interrupt`, after `seconds`, or on `stop`. */
function deadline(
  seconds: number | undefined,
  interrupt: AbortSignal | undefined,
): { signal: AbortSignal; stop: () => void; clear: () => void } {
  const over = new AbortController();
  const stop = (): void => over.abort(interrupt?.reason);
  const timer = seconds === undefined ? undefined : setTimeout(stop, Math.max(0, seconds * 1000));
  interrupt?.addEventListener('abort', stop);
  if (interrupt?.aborted || (seconds ?? 1) <= 0) stop();
  const clear = (): void => {
    clearTimeout(timer);
    interrupt?.removeEventListener('abort', stop);
  };
  return { signal: over.signal, stop, clear };
}

/** One conversation: a run for each message that it is given. */
export class Session {
  private readonly state = new SessionState();
  private readonly monitor: Monitor;
  private readonly plan: PlanMode;
  private redaction?: { secretCount: number; redact: (text: string) => string };
  private readonly notices: string[] = [];
  private main?: Agent;

  /** Throws a `UsageError` for a configuration that cannot work, before any request. */
  static async open(options: SessionOptions): Promise<Session> {
    const began = Date.now();
    const over = deadline(options.config.budget.timeout, options.signal);
    try {
      const outfit = await fitOut({ ...options, signal: over.signal, watched: options.person !== undefined });
      return new Session(options, outfit, Date.now() - began);
    } finally {
      over.clear();
    }
  }

  /** `openingMs` counts against the time budget of the first run. */
  private constructor(
    private readonly options: SessionOptions,
    private readonly outfit: Outfit,
    private openingMs: number,
  ) {
    const { config, history = [] } = options;
    this.monitor = new Monitor(config.guard);
    this.plan = new PlanMode(
      config.permissions.mode,
      outfit.registry.find('exit_plan_mode') !== undefined,
      this.emit,
    );
    for (const event of history) this.state.apply(event);
    this.plan.recall(history);
  }

  /** Never rejects: however the run ends, its last event is the one result, and no command is left. */
  async run(message: UserMessage, interrupt: AbortSignal): Promise<Result> {
    const started = Date.now();
    const { timeout } = this.options.config.budget;
    const over = deadline(timeout && timeout - this.openingMs / 1000, interrupt);
    this.openingMs = 0;
    const run = await this.startRun(over.signal);

    let end: End;
    try {
      this.main = startAgent(run, MAIN_AGENT, this.outfit.registry);
      this.main.inbox.push(message);
      end = await runAgent(this.main);
      await checkWhatWasLeft(run, end);
    } catch (error) {
      end = endByError(error, run, interrupt);
    }
    this.main = undefined;
    over.clear();
    over.stop();
    const result = await finish(run, end, started);
    this.emit(result);
    return redactEvent(result, this.redact) as Result;
  }

  /** Gives the running agent a person's message before its next turn. False when no run is going. */
  steer(message: UserMessage): boolean {
    this.main?.inbox.push(message);
    this.main?.run.rejections.clear();
    return this.main !== undefined;
  }

  /** The messages that the running agent has yet to be given. */
  get unread(): UserMessage[] {
    return [...(this.main?.inbox ?? [])];
  }

  /** Tells the model, with its next turn, of something that the person did. */
  inform(text: string): void {
    this.notices.push(text);
  }

  /** Runs `work`, in which the person writes these files or folders, so that no command gets the blame. */
  async byPerson<Value>(
    paths: string[],
    work: () => Value | Promise<Value>,
    texts?: () => string[],
  ): Promise<Value> {
    return this.main ? this.main.run.workspace.during({ actor: 'person', paths, texts }, work) : work();
  }

  setMode(mode: PermissionMode): void {
    this.plan.set(mode);
  }

  /** Ends the MCP servers and the sandbox. */
  close(): Promise<void> {
    return putAway(this.outfit);
  }

  private get secrets(): string[] {
    const { provider, rescueProvider, fallbackProvider } = this.options;
    const holders = [this.options, this.outfit.servers, provider, rescueProvider, fallbackProvider];
    return holders.flatMap((holder) => holder?.secrets ?? []);
  }

  /** Made again whenever a provider has fetched another key. */
  private get redact(): (text: string) => string {
    const { secrets } = this;
    if (this.redaction?.secretCount !== secrets.length)
      this.redaction = { secretCount: secrets.length, redact: redactor(this.options.env, secrets) };
    return this.redaction.redact;
  }

  private readonly emit = (raw: AgentEvent): void => {
    const event = redactEvent(raw, this.redact);
    this.state.apply(event);
    this.monitor.observe(event);
    this.options.onEvent(event);
  };

  private async startRun(signal: AbortSignal): Promise<Run> {
    const { id, root, config, provider, env, store, person, journalPath, ownFiles } = this.options;
    const { policy, model, rescuer, fallback, servers, sandbox } = this.outfit;
    const { hooks, passEnv } = config;
    this.emit({
      type: 'run_start',
      session_id: id,
      cwd: root,
      surface: person ? 'interactive' : 'headless',
      provider: provider.name,
      model: provider.model,
      permission_mode: this.plan.mode,
      guard_mode: config.guard.mode,
    });
    for (const message of [...policy.warnings.splice(0), ...(servers?.warnings.splice(0) ?? [])])
      this.emit({ type: 'warning', message });
    const defaultTimeout = config.commandTimeout;
    const shell = new Shell({ root, env, passEnv, defaultTimeout, secrets: this.secrets, sandbox });
    const workspace = new Workspace({
      root,
      store,
      protect: config.protect,
      confined: sandbox !== undefined,
      own: [journalPath ?? [], ownFiles ?? []].flat(),
      watched: person !== undefined,
      hasJobs: () => shell.busy,
      onChanges: (changes, call_id) => this.emit({ type: 'changes', changes, call_id }),
    });
    const caveats = workspace
      .idlePatterns()
      .map((pattern) => `The protected pattern ${pattern} matches no file.`);
    for (const message of caveats) this.emit({ type: 'warning', message });
    model.failure = undefined;
    return {
      sessionId: id,
      journalPath,
      config,
      model,
      rescuer,
      fallback,
      person,
      signal,
      policy,
      sandbox,
      monitor: this.monitor,
      workspace,
      shell,
      hooks:
        Object.keys(hooks).length > 0
          ? new (await import('../policy/hooks')).Hooks({ hooks, root, env, passEnv })
          : undefined,
      plan: this.plan,
      state: this.state,
      budget: new Budget(config.budget, model.price !== undefined),
      checks: new Checks(config.checks),
      answerFormat: this.options.answerFormat,
      denials: [],
      rejections: new Map(),
      caveats,
      notices: this.notices,
      emit: this.emit,
    };
  }
}
