import { setTimeout as delay } from 'node:timers/promises';
import { ProviderError } from './provider';

const MAX_RETRIES = 5;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;
/** Runs that failed together should not all come back together. */
const JITTER = 0.2;

/** How long a request is kept up. */
export const PATIENCE = {
  /** Nobody would start the run again, so an outage is ridden out. */
  unattended: { retries: MAX_RETRIES, outageMs: 10 * 60_000, maxNamedWaitMs: 10 * 60_000 },
  watched: { retries: MAX_RETRIES, outageMs: 0, maxNamedWaitMs: 5 * 60_000 },
  /** Another model is at hand. */
  brief: { retries: 2, outageMs: 0, maxNamedWaitMs: 60_000 },
};
export type Patience = (typeof PATIENCE)['brief'];

/** The model stayed unavailable for as long as we would wait. */
export class Unavailable extends ProviderError {
  constructor({ message, fault }: ProviderError, why: string) {
    super(`${message} (${why})`, 'fatal', { fault });
  }
}

interface RetryOptions {
  signal: AbortSignal;
  patience: Patience;
  /** The server has answered before, so its address is right. */
  hasAnswered: boolean;
  /** Called before each wait. `attempt` is the one that failed, from 1. */
  onRetry: (retry: { attempt: number; delay_ms: number; reason: string }) => void;
  sleep?: (ms: number, signal: AbortSignal) => Promise<void>;
}

/** An overload or a rate limit. */
export function isBusy({ status, words = '' }: Pick<ProviderError, 'status' | 'words'>): boolean {
  return [429, 503, 529].includes(status ?? 0) || /overloaded/i.test(words);
}

/** A failure that time is likely to mend. Others, such as a 500 or a cut stream, may come from the request itself. */
function isOutage(error: ProviderError, hasAnswered: boolean): boolean {
  const isDown = error.fault === 'unreachable' || error.status === 502 || error.status === 504;
  return isBusy(error) || (isDown && hasAnswered);
}

/** Repeats `attempt` while it fails transiently. Rejects with what ended it, or with the signal's reason. */
export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, patience, hasAnswered, onRetry, sleep = wait } = options;
  let waitedMs = 0;
  let retries = 0;
  for (let number = 1; ; number++) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError) || error.kind !== 'transient') throw error;
      const { message, retryAfterMs = 0 } = error;
      if (retryAfterMs > patience.maxNamedWaitMs) {
        const limit = `the limit is ${patience.maxNamedWaitMs / 1000} s`;
        throw new Unavailable(error, `Retry-After is ${Math.ceil(retryAfterMs / 1000)} s; ${limit}`);
      }
      const ridesOut = patience.outageMs > 0 && isOutage(error, hasAnswered);
      if (ridesOut ? waitedMs >= patience.outageMs : ++retries > patience.retries) {
        const span = ridesOut ? ` in ${Math.round(waitedMs / 60_000)} minutes` : '';
        throw new Unavailable(error, `tried ${number} times${span}`);
      }
      const backOff = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** (number - 1));
      const delay_ms = Math.ceil(Math.max(backOff * (1 - JITTER * Math.random()), retryAfterMs));
      onRetry({ attempt: number, delay_ms, reason: message });
      await sleep(delay_ms, signal);
      waitedMs += delay_ms;
    }
  }
}

async function wait(ms: number, signal: AbortSignal): Promise<void> {
  // The timer rejects with an AbortError of its own, which would hide why the run was stopped.
  await delay(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
