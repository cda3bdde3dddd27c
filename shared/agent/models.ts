// The models of a run: what each can take, which of them is asked, and what may be spent on them.
import type { Config, Price } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
import { hostOf, type Provider, ProviderError } from '../providers/provider';
import { isBusy, PATIENCE, type Patience, Unavailable, withRetries } from '../providers/retry';
import { Budget } from './budget';

/** On the safe side for code, which takes more tokens than prose. */
export const CHARACTERS_PER_TOKEN = 3.5;

const MAX_OUTPUT = 30_000;
const MIN_OUTPUT = 600;
/** The shares of the window that one result, and all the results of one turn, may take. */
const RESULT_SHARE = 0.15;
const BATCH_SHARE = 0.4;

export interface Model {
  provider: Provider;
  limits: ModelLimits;
  price: Price | undefined;
  hasAnswered: boolean;
  /** Why its latest request is being retried. */
  failure?: string;
}

export interface ModelSet {
  first: Model;
  /** Takes over at a fresh start, or from the second attempt on. */
  rescuer: Model | undefined;
  /** Takes over when the first stays unavailable. */
  fallback: Model | undefined;
}

export class Models {
  current: Model;
  readonly rescuer: Model | undefined;
  readonly budget: Budget;
  private fallback: Model | undefined;

  constructor(
    { first, rescuer, fallback }: ModelSet,
    limits: Config['budget'],
    private readonly options: { watched: boolean; signal: AbortSignal; emit: (event: AgentEvent) => void },
  ) {
    first.failure = undefined;
    this.current = first;
    this.rescuer = rescuer;
    this.fallback = fallback;
    this.budget = new Budget(limits, first.price !== undefined);
  }

  /** Gets `attempt` through an outage, by waiting or by moving the run to its fallback model. */
  async whenAvailable<T>(agent: string, attempt: (model: Model) => Promise<T>): Promise<T> {
    const { current: first, fallback } = this;
    const { watched, signal, emit } = this.options;
    const full = watched ? PATIENCE.watched : PATIENCE.unattended;

    async function ask(model: Model, patience: Patience): Promise<T> {
      const answer = await withRetries(() => attempt(model), {
        signal,
        patience,
        hasAnswered: first.hasAnswered || model.hasAnswered,
        onRetry: (retry) => {
          model.failure = retry.reason;
          emit({ type: 'retry', agent, ...retry });
        },
      });
      Object.assign(model, { hasAnswered: true, failure: undefined });
      return answer;
    }

    if (!fallback || fallback === first) return ask(first, full);
    try {
      return await ask(first, PATIENCE.brief);
    } catch (error) {
      if (!(error instanceof Unavailable || (error instanceof ProviderError && isBusy(error)))) throw error;
      this.moveTo(fallback, error);
    }
    try {
      return await ask(fallback, full);
    } catch (error) {
      // A misspelt fallback must not end a run that could have waited for its first model.
      if (!(error instanceof ProviderError) || error.kind !== 'fatal' || error instanceof Unavailable)
        throw error;
      this.fallback = undefined;
      this.moveTo(first, error);
      return ask(first, full);
    }
  }

  private moveTo(model: Model, { message }: ProviderError): void {
    const { signal, emit } = this.options;
    // Subagents meet the same outage side by side.
    if (this.current === model) return;
    this.current = model;
    emit({ type: 'model_change', model: model.provider.model, host: hostOf(model.provider) });
    emit({ type: 'warning', message: `Going on with ${model.provider.model}, since ${message}` });
    void model.limits.discover(signal);
  }
}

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
