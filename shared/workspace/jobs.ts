import { OutputFilter } from './output';
import { Clip, type Keep, KEPT_CHARACTERS } from './output-clip';
import type { CommandEnding, StartedCommand } from './process-command';
import type { Secrets } from './secrets';
import { within } from './within';

export interface JobReport {
  /** The job has `ended`; or it still runs, and the wait `matched`, timed out or was cancelled. */
  state: 'ended' | 'matched' | 'timeout' | 'cancelled';
  /** Set once the job has ended. */
  ending: CommandEnding | undefined;
  /** What it printed since the last report. */
  output: string;
}

export interface WaitOptions {
  signal: AbortSignal;
  /** In seconds. */
  timeout?: number;
  /** Return as soon as unread output contains this. */
  until?: string;
  outputLimit: number;
  onOutput?: (text: string) => void;
}

/** A command in the background, and the output that nobody has read yet. */
export class Job {
  private readonly stopper = new AbortController();
  private readonly listeners = new Set<(text: string) => void>();
  private readonly filter: OutputFilter;
  private unread = new Clip(KEPT_CHARACTERS);
  private ending: CommandEnding | undefined;
  private endReported = false;
  readonly started: Promise<StartedCommand>;

  constructor(
    readonly command: string,
    secrets: Secrets,
    private readonly keep: Keep | undefined,
    start: (output: OutputFilter, stop: AbortSignal) => Promise<StartedCommand>,
  ) {
    const receive = (text: string): void => {
      this.unread.add(text);
      for (const listener of this.listeners) listener(text);
    };
    // The awaited text may be in a line that never ends, such as a prompt.
    this.filter = new OutputFilter(secrets, receive, () => receive(''));
    this.started = start(this.filter, this.stopper.signal);
    // Whoever started the job is told if that fails.
    this.finished().catch(() => undefined);
  }

  get running(): boolean {
    return this.ending === undefined;
  }

  /** Its ending, once only, if it came by itself (or by its timeout) and no report has told of it. */
  takeEnding(): CommandEnding | undefined {
    if (!this.ending || this.endReported || this.stopper.signal.aborted) return undefined;
    this.endReported = true;
    return this.ending;
  }

  async wait({ signal, timeout, until, outputLimit, onOutput }: WaitOptions): Promise<JobReport> {
    let match = (): void => undefined;
    const matched = new Promise<'matched'>((resolve) => (match = () => resolve('matched')));
    let recent = '';
    const search = (text: string): void => {
      if (!until) return;
      recent += text;
      if ((recent + this.filter.unfinished).includes(until)) match();
      recent = recent.slice(-until.length);
    };
    const listener = (text: string): void => {
      if (text) onOutput?.(text);
      search(text);
    };
    this.listeners.add(listener);
    search(this.unread.kept);
    const state = await within(Promise.race([this.finished(), matched]), timeout, [signal]);
    this.listeners.delete(listener);
    return this.report(state, outputLimit);
  }

  async stop(outputLimit: number): Promise<JobReport> {
    this.stopper.abort();
    await this.finished();
    await (await this.started).endLeftovers();
    return this.report('ended', outputLimit);
  }

  private async finished(): Promise<'ended'> {
    this.ending = await (await this.started).ending;
    return 'ended';
  }

  private report(state: JobReport['state'], outputLimit: number): JobReport {
    this.endReported = !this.running;
    this.filter.flush();
    const output = this.unread.text(outputLimit, this.keep);
    this.unread = new Clip(KEPT_CHARACTERS);
    return { state: this.ending ? 'ended' : state, ending: this.ending, output };
  }
}
