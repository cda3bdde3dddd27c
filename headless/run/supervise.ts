// Whatever happens to the process, a run ends once, with one result.
import { messageOf } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { exitCodeOf } from '../exit-codes';
import { stopWaitingForReaders } from '../output/streams';
import { Tally } from '../output/tally';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long a run that was told to stop may take to end its commands and report. */
const GRACE_MS = 8000;

/** Waits for tidying up, but not for ever. */
export function withinGrace(work: Promise<void> | undefined): Promise<unknown> {
  return Promise.race([work, new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
}

interface Reporter {
  publish: (event: AgentEvent) => void;
  /** Gives the result to publish in place of the run's own. */
  conclude: (result: Result) => Promise<Result>;
}

/** For one run in a process. Its handlers stay, so that a late signal cannot cut the output short. */
export class Supervisor {
  /** The signal that interrupted the run, if one did. */
  signal?: NodeJS.Signals;
  private fault?: string;
  private ended = false;
  private reporter?: Reporter;
  private settle?: (result: Promise<Result>) => void;
  private readonly controller = new AbortController();
  private readonly tally = new Tally();

  /** From here on a signal fires `stopped`, also while the session is still being opened. */
  constructor(
    private readonly about: { sessionId: string; checks: string[]; redact: (text: string) => string },
  ) {
    for (const signal of SIGNALS) process.on(signal, () => this.interrupt(signal));
  }

  get stopped(): AbortSignal {
    return this.controller.signal;
  }

  /** Takes the run's events. Those after the result are dropped. */
  readonly onEvent = (event: AgentEvent): void => {
    if (this.ended) return;
    if (event.type === 'result') {
      this.end(event);
      return;
    }
    this.tally.add(event);
    this.reporter?.publish(event);
  };

  watch(reporter: Reporter, run: () => Promise<unknown>): Promise<Result> {
    this.reporter = reporter;
    const allowGrace = (): void => void setTimeout(() => this.end(this.resultSoFar()), GRACE_MS);
    if (this.stopped.aborted) allowGrace();
    else this.stopped.addEventListener('abort', allowGrace);
    process.on('uncaughtException', (error) => this.fail(error));
    process.on('unhandledRejection', (error) => this.fail(error));
    process.once('beforeExit', () => this.fail('The run was left waiting for nothing.'));
    return new Promise((resolve) => {
      this.settle = resolve;
      run().catch((error: unknown) => {
        this.fail(error);
        this.end(this.resultSoFar());
      });
    });
  }

  interrupt(signal: NodeJS.Signals): void {
    this.signal ??= signal;
    stopWaitingForReaders(exitCodeOf('error_interrupted', false, this.signal));
    this.stop(signal);
  }

  private fail(error: unknown): void {
    this.fault ??= this.about.redact(messageOf(error));
    this.stop(this.fault);
  }

  /** A repeat changes nothing: npm and a terminal both pass on the same Ctrl-C. */
  private stop(reason: string): void {
    if (!this.ended) this.controller.abort(new Error(reason));
  }

  private end(reported: Result): void {
    if (this.ended) return;
    this.ended = true;
    const result: Result =
      this.fault === undefined
        ? reported
        : { ...reported, subtype: 'error_internal', is_error: true, reason: this.fault };
    this.settle?.(this.report(result));
  }

  private async report(reported: Result): Promise<Result> {
    const result = (await this.reporter?.conclude(reported)) ?? reported;
    this.reporter?.publish(result);
    return result;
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
      proof: {
        level: 'unchecked',
        checks: this.about.checks.map((command) => ({ command, before: null, after: null })),
        concerns: [],
        notes: [],
      },
      permission_denials: [],
    };
  }
}
