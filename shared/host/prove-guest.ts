// Proof for another agent's session. No process lasts as long as that, so each step starts from what the last one saved.
import { join } from 'node:path';
import type { Config } from '../config/schema';
import { contentStore } from '../journal/journal';
import { Baseline } from '../proof/baseline';
import { type Judgement, Readiness } from '../proof/readiness';
import { protectedFiles, type Verification } from '../proof/verifiers';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import { MAIN_AGENT } from '../protocol/stream';
import { blobId } from '../workspace/contents';
import { diffstat } from '../workspace/diffstat';
import { pathMatcher } from '../workspace/path-pattern';
import { processesIn } from '../workspace/process-table';
import type { SavedScan } from '../workspace/scanner';
import type { Shell } from '../workspace/shell';
import { Workspace } from '../workspace/workspace';
import { withCheckShell } from './check-shell';
import { startProof } from './proof';

/** Claude Code shows its model no more than 10,000 characters of a hook's words. */
const OUTPUT_LIMIT = 8000;
const STILL_WRITING = 'The agent still had work running, so no file was moved for an experiment.';

export interface GuestState {
  /** The files as we last saw them. */
  scan?: SavedScan;
  /** What changes now is the agent's work. Otherwise it is the person's. */
  isWorking: boolean;
  /** The baseline's checks, and the changes since, that no accepted answer has covered. */
  events: AgentEvent[];
  /** Processes in the workspace: those that the agent's work found there, and those that it left. */
  strangers: number[];
  jobs: number[];
  /** Of the answers to the latest message. `states` are hashes of the changes that they were given on. */
  answers?: { counts: SendBacks; states: string[]; failed: string[] };
}

type SendBacks = Pick<ReturnType<Readiness['of']>, 'sentBack' | 'sentBackSinceProgress' | 'sentBackForMinor'>;

export const freshGuest = (): GuestState => ({ isWorking: false, events: [], strangers: [], jobs: [] });

export interface GuestOptions {
  /** The workspace's real path. */
  root: string;
  home: string;
  config: Config;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
}

/** What the agent's events have shown by the time of an answer. */
export interface Circumstances {
  /** No answer was given since the person last spoke. */
  isFirst: boolean;
  /** Since the last answer, a program ran that was no check. */
  ranProgram: boolean;
  /** The agent says that a subagent or a job is running. */
  isBusy: boolean;
  /** A command asked to go on in the background. It counts where the system lists no processes. */
  mayHaveJobs: boolean;
}

export interface Judged {
  judgement: Judgement;
  result: Required<Pick<Result, 'proof' | 'checks' | 'files_changed' | 'diffstat'>>;
}

/** Changes `state` as it goes. The caller saves it however a step ends. */
export class GuestProof {
  private baseline = new Baseline();
  private readonly store: string;

  constructor(
    private readonly state: GuestState,
    private readonly options: GuestOptions,
  ) {
    this.store = contentStore(options.home);
    for (const event of state.events) this.baseline.observe(event);
  }

  /** Before the first write or command since the last answer. Work that is still unproven keeps its baseline. */
  async begin(): Promise<void> {
    const { state, options } = this;
    const { root, config } = options;
    // One that was interrupted is finished now, if the files still allow it.
    if (state.isWorking && config.checks.every((command) => this.baseline.runs.has(command))) return;
    if (!state.isWorking) {
      if (!this.baseline.isOpen) this.forget();
      state.strangers = processesIn(root)?.filter((pid) => !state.jobs.includes(pid)) ?? [];
    }
    await this.withFiles(async (workspace, shell) => {
      const { checks } = this.proving(workspace, shell);
      if (!config.skipBaseline && !this.baseline.isOpen) await checks.baseline();
    });
    state.isWorking = true;
  }

  /** Undefined if the agent has changed nothing that is still to be proven. */
  async judge(circumstances: Circumstances): Promise<Judged | undefined> {
    const { state } = this;
    if (circumstances.isFirst) state.answers = undefined;
    if (!state.scan) return undefined;
    const judged = await this.withFiles(async (workspace, shell) =>
      this.baseline.isOpen ? this.verify(workspace, shell, circumstances) : undefined,
    );
    const verdict = judged?.judgement.verdict ?? 'accept';
    state.isWorking = verdict === 'send_back';
    if (verdict !== 'send_back') state.answers = undefined;
    if (verdict === 'accept') this.forget();
    return judged;
  }

  private forget(): void {
    this.baseline = new Baseline();
    this.state.events = [];
    this.state.scan = undefined;
  }

  private readonly emit = (event: AgentEvent): void => {
    this.baseline.observe(event);
    if (event.type === 'changes' || (event.type === 'check' && event.baseline)) this.state.events.push(event);
    this.options.emit(event);
  };

  private withFiles<Value>(work: (workspace: Workspace, shell: Shell) => Promise<Value>): Promise<Value> {
    const { state, store } = this;
    const { root, home, config } = this.options;
    const workspace = new Workspace({
      ...{ root, store, protect: [], own: [home], watched: true, confined: config.sandbox.enabled },
      onChanges: (changes) => this.emit({ type: 'changes', changes }),
    });
    return withCheckShell(this.options, async (shell) => {
      await (state.scan
        ? workspace.resume(state.scan, state.isWorking ? { actor: 'model' } : undefined)
        : workspace.look());
      try {
        return await work(workspace, shell);
      } finally {
        await shell.close();
        await workspace.look();
        state.scan = workspace.saved();
      }
    });
  }

  private tampered(): string[] {
    const { root, config } = this.options;
    const matchers = config.protect.map((pattern) => pathMatcher(root, pattern, 'deny'));
    const paths = this.baseline.changes().map(({ path }) => path);
    return paths.filter((path) => matchers.some((matches) => matches(join(root, path))));
  }

  private proving(workspace: Workspace, shell: Shell, isOpen?: () => boolean): ReturnType<typeof startProof> {
    const { config, signal } = this.options;
    const { store, emit, baseline } = this;
    return startProof({
      ...{ config, workspace, shell, store, signal, emit, baseline, isOpen, required: config.require },
      outputLimit: () => OUTPUT_LIMIT,
      changes: () => baseline.changes(),
      isTampered: () => this.tampered().length > 0,
      wayOut: 'say so',
    });
  }

  private async verify(workspace: Workspace, shell: Shell, circumstances: Circumstances): Promise<Judged> {
    const { state, store } = this;
    const { root } = this.options;
    const notes = new Set<string>();
    const { checks, prover } = this.proving(workspace, shell, () => {
      if (isBusy) notes.add(STILL_WRITING);
      return isBusy;
    });
    const changes = this.baseline.changes();
    const failures = await checks.verify();
    // What a check left running is not to be taken for the agent's.
    await shell.close();
    const jobs = processesIn(root)?.filter((pid) => !state.strangers.includes(pid));
    state.jobs = jobs ?? [];
    const isBusy = circumstances.isBusy || (jobs ? jobs.length > 0 : circumstances.mayHaveJobs);

    const { answers } = state;
    if (answers?.states.at(-1) === hashOf(changes) && !circumstances.ranProgram && !isBusy)
      for (const command of answers.failed) if (checks.reading(command)?.passed) checks.flaky.add(command);
    const guarded = protectedFiles({ tampered: () => Promise.resolve(this.tampered()) });
    const objections = [...(await guarded.verify()), ...failures, ...(await prover.verify())];
    const proof = prover.proof();
    const results = checks.results();
    const failed = results.flatMap(({ command, passed }) => (passed ? [] : command));
    return {
      judgement: this.decide({ objections, passed: { checks: failures.length === 0 } }, changes, failed),
      result: {
        proof: { ...proof, notes: [...proof.notes, ...notes] },
        checks: results,
        files_changed: changes.map(({ path }) => path),
        diffstat: await diffstat(changes, { root, store }),
      },
    };
  }

  /** Files in a state that no earlier answer had count as progress. */
  private decide(verification: Verification, changes: FileChange[], failed: string[]): Judgement {
    const { counts, states = [] } = this.state.answers ?? {};
    const readiness = new Readiness();
    const own = Object.assign(readiness.of(MAIN_AGENT), counts);
    if (!states.includes(hashOf(changes))) own.sentBackSinceProgress = 0;
    const judgement = readiness.judge(MAIN_AGENT, verification);
    const { sentBack, sentBackSinceProgress, sentBackForMinor } = own;
    this.state.answers = {
      counts: { sentBack, sentBackSinceProgress, sentBackForMinor },
      states: [...states, hashOf(changes)],
      failed,
    };
    return judgement;
  }
}

const hashOf = (changes: FileChange[]): string => blobId(Buffer.from(JSON.stringify(changes)));
