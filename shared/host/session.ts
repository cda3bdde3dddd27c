import { type Agent, type End, startAgent, type UserMessage } from '../agent/agent';
import { PlanMode } from '../agent/plan';
import { SessionState } from '../agent/state';
import { Baseline } from '../proof/baseline';
import type { AgentEvent } from '../protocol/events';
import type { PermissionMode } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import { MAIN_AGENT } from '../protocol/stream';
import { redactor } from '../workspace/secrets';
import { attemptsSetAside } from './attempts';
import { lostChecks, movedFiles } from './drift';
import { redactEvent } from './redact';
import { closeResources, openResources, type Resources } from './resources';
import { endByError, type RunOptions, startRun } from './run';

export interface SessionOptions extends RunOptions {
  /** The events of a stored session to go on from. */
  history?: readonly AgentEvent[];
  /** Values to redact besides those in `env`. */
  secrets?: string[];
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
  private readonly state: SessionState;
  private readonly plan: PlanMode;
  private readonly baseline = new Baseline();
  private redaction?: { secretCount: number; redact: (text: string) => string };
  private readonly notices: string[] = [];
  private readonly warned = new Set<string>();
  private main?: Agent;
  /** The main agent's, from the moment that its run is asked for. */
  private inbox?: UserMessage[];
  /** Until the first run of a stored session, with nobody there who knows what has happened since. */
  private isResuming: boolean;

  /** Throws a `UsageError` for a configuration that cannot work, before any request. */
  static async open(options: SessionOptions): Promise<Session> {
    const began = Date.now();
    const over = deadline(options.config.budget.timeout, options.signal);
    try {
      const resources = await openResources(options, options.person !== undefined, over.signal);
      return new Session(options, resources, Date.now() - began);
    } finally {
      over.clear();
    }
  }

  /** `openingMs` counts against the time budget of the first run. */
  private constructor(
    private readonly options: SessionOptions,
    private readonly resources: Resources,
    private openingMs: number,
  ) {
    const { config, history = [] } = options;
    this.state = new SessionState(config.guard, history);
    this.plan = new PlanMode(
      config.permissions.mode,
      resources.registry.find('exit_plan_mode') !== undefined,
      this.emit,
    );
    this.plan.recall(history);
    for (const event of history) this.baseline.observe(event);
    this.isResuming = history.length > 0 && !options.person;
  }

  /**
   * Never rejects: however the run ends, its last event is the one result, and no command is left.
   * Without a message, it goes on where the last run ended. `approvedPlan` is one that was reviewed in between.
   */
  async run(
    message: UserMessage | undefined,
    interrupt: AbortSignal,
    approvedPlan?: string,
  ): Promise<Result> {
    const inbox = (this.inbox = message ? [message] : []);
    const started = Date.now();
    const { timeout } = this.options.config.budget;
    const over = deadline(timeout && timeout - this.openingMs / 1000, interrupt);
    this.openingMs = 0;
    const { resources, plan, secrets, state, emit, baseline, warned } = this;
    const { run, proof, attempts, finish } = await startRun(
      this.options,
      { resources, plan, secrets, state, emit, baseline, warned, inform: (text) => this.inform(text) },
      over.signal,
    );

    const main = {
      ...startAgent(run, MAIN_AGENT, resources.registry),
      inbox,
      notices: this.notices,
    };
    let end: End;
    try {
      this.main = main;
      if (approvedPlan !== undefined) plan.approve(approvedPlan);
      // As after a pause, the guard counts afresh.
      if (!message) emit({ type: 'feedback', agent: MAIN_AGENT, on: 'pause' });
      // A model cannot be asked to reply to itself.
      if (!message && main.state.conversation.messages.at(-1)?.role === 'assistant')
        this.inform('The user asks you to try again.');
      if (this.isResuming) this.tellOfDrift();
      if (!run.person) await proof.takeBaseline();
      end = await attempts.run(main);
    } catch (error) {
      end = endByError(error, run, interrupt);
    }
    this.main = this.inbox = undefined;
    over.clear();
    over.stop();
    const result = await finish(await attempts.conclude(main, end), started);
    this.emit(result);
    return redactEvent(result, this.redact) as Result;
  }

  /** Gives the running agent a person's message before its next turn. False when no run is going. */
  steer(message: UserMessage): boolean {
    this.inbox?.push(message);
    this.main?.run.permissions.rejections.clear();
    return this.inbox !== undefined;
  }

  /** Takes back a message given to `steer`. False if the agent has it already. */
  withdraw(message: UserMessage): boolean {
    const at = this.inbox?.indexOf(message);
    if (at === -1) return false;
    if (at !== undefined) this.inbox?.splice(at, 1);
    return true;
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
    return closeResources(this.resources);
  }

  private tellOfDrift(): void {
    const { history = [], config, root } = this.options;
    for (const message of [lostChecks(history, config.checks), attemptsSetAside(history)])
      if (message) this.emit({ type: 'warning', message });
    const moved = movedFiles(history, root);
    if (moved) this.notices.push(moved);
    this.isResuming = false;
  }

  private get secrets(): string[] {
    const { provider, rescueProvider, fallbackProvider } = this.options;
    const holders = [this.options, this.resources.servers, provider, rescueProvider, fallbackProvider];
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
    this.state.observe(event);
    this.baseline.observe(event);
    this.options.onEvent(event);
  };
}
