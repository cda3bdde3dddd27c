import type { Config } from '../config/schema';
import type { Provider } from '../providers/provider';

/** On the safe side for code, which takes more tokens than prose. */
export const CHARACTERS_PER_TOKEN = 3.5;

const MAX_OUTPUT = 30_000;
const MIN_OUTPUT = 600;
/** The shares of the window that one result, and all the results of one turn, may take. */
const RESULT_SHARE = 0.15;
const BATCH_SHARE = 0.4;

/** What the model can take: as configured, as its server says, and as its errors show. */
export class ModelLimits {
  /** In tokens. While it is unknown, only an overflow error leads to compaction. */
  window: number | undefined;
  images: boolean | undefined;
  dropsCalls = false;
  private asking?: Promise<void>;

  constructor(
    private readonly provider: Provider,
    private readonly config: Config,
  ) {
    this.window = config.contextWindow;
    this.images = config.images;
  }

  /** Asks the server, once. */
  discover(signal: AbortSignal): Promise<void> {
    return (this.asking ??= this.ask(signal));
  }

  /** The most characters in each result of a turn with this many calls. */
  outputLimit(calls = 1): number {
    const characters = (this.window ?? Infinity) * CHARACTERS_PER_TOKEN;
    const share = characters * Math.min(RESULT_SHARE, BATCH_SHARE / calls);
    return Math.floor(Math.max(MIN_OUTPUT, Math.min(MAX_OUTPUT, share)));
  }

  /** A request was answered although it passed the window, so a table was wrong about that. */
  accepted(tokens: number): void {
    if (this.config.contextWindow === undefined && tokens > (this.window ?? Infinity))
      this.window = undefined;
  }

  /** A request of about `tokens` was too large. `named` is the window, if the server gave it. */
  overflowed(tokens: number, named: number | undefined): void {
    const current = this.window ?? Infinity;
    this.window =
      named !== undefined && named < current ? named : Math.min(current, Math.floor(tokens * 0.8));
  }

  private async ask(signal: AbortSignal): Promise<void> {
    const found = await this.provider.capabilities?.(signal);
    this.window ??= found?.contextWindow;
    this.images ??= found?.images;
    this.dropsCalls = found?.dropsCalls ?? false;
    if (signal.aborted) this.asking = undefined;
  }
}
