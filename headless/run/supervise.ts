// Whatever happens to the process, a run ends once, with one result.
import { messageOf } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { Tally } from '../output/tally';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long a run that was told to stop may take to end its commands and report. */
const GRACE_MS = 8000;

/** Waits for tidying up, but not for ever. */
export function withinGrace(work: Promise<void> | undefined): Promise<unknown> {
  return Promise.race([work, new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
}

export class Supervisor {
  /** The signal that interrupted the run, if one did. */
  signal?: NodeJS.Signals;
  private fault?: string;
  private ended = false;
  private settle?: (result: Result) => void;
  private readonly controller = new AbortController();
  private readonly tally = new Tally();

  constructor(
    private readonly about: { sessionId: string; checks: string[]; redact: (text: string) => string },
    private readonly publish: (event: AgentEvent) => void,
  ) {}

  /** Takes the run's events. Those after the result are dropped. */
  readonly onEvent = (event: AgentEvent): void => {
    if (this.ended) return;
    if (event.type === 'result') {
      this.end(event);
      return;
    }
    this.tally.add(event);
    this.publish(event);
  };

  /** For one run in a process: the handlers stay, so that a late signal cannot cut the output short. */
  watch(run: (signal: AbortSignal) => Promise<unknown>): Promise<Result> {
    for (const signal of SIGNALS) process.on(signal, () => this.interrupt(signal));
    process.on('uncaughtException', (error) => this.fail(error));
    process.on('unhandledRejection', (error) => this.fail(error));
    process.once('beforeExit', () => this.fail('The run was left waiting for nothing.'));
    return new Promise((resolve) => {
      this.settle = resolve;
      run(this.controller.signal).catch((error: unknown) => {
        this.fail(error);
        this.end(this.resultSoFar());
      });
    });
  }

  interrupt(signal: NodeJS.Signals): void {
    this.signal ??= signal;
    this.stop(signal);
  }

  private fail(error: unknown): void {
    this.fault ??= this.about.redact(messageOf(error));
    this.stop(this.fault);
  }

  /** A repeat changes nothing: npm and a terminal both pass on the same Ctrl-C. */
  private stop(reason: string): void {
    if (this.ended || this.controller.signal.aborted) return;
    setTimeout(() => this.end(this.resultSoFar()), GRACE_MS);
    this.controller.abort(new Error(reason));
  }

  private end(reported: Result): void {
    if (this.ended) return;
    this.ended = true;
    const result: Result =
      this.fault === undefined
        ? reported
        : { ...reported, subtype: 'error_internal', is_error: true, reason: this.fault };
    try {
      this.publish(result);
    } finally {
      this.settle?.(result);
    }
  }

  /** For a run that cannot report itself. */
  private resultSoFar(): Result {
    return {
      type: 'result',
      subtype: 'error_interrupted',
      is_error: true,
      result: '',
      reason: `Interrupted by ${this.signal ?? 'a fault'}. The run did not stop in time, so a command may still be running.`,
      session_id: this.about.sessionId,
      num_turns: this.tally.turns,
      duration_ms: this.tally.elapsedMs(),
      usage: this.tally.usage,
      total_cost_usd: this.tally.cost,
      files_changed: [...this.tally.filesTouched].sort(),
      checks: this.about.checks.map((command) => ({ command, passed: false })),
      permission_denials: [],
    };
  }
}
