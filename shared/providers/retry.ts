import { setTimeout as delay } from 'node:timers/promises';
import { ProviderError } from './provider';

const MAX_RETRIES = 5;
const FIRST_DELAY_MS = 500;
const MAX_RETRY_AFTER_MS = 5 * 60_000;
/** Runs that failed together should not all come back together. */
const JITTER = 0.2;

interface RetryOptions {
  signal: AbortSignal;
  /** Called before each wait. `attempt` is the one that failed, from 1. */
  onRetry: (retry: { attempt: number; delay_ms: number; reason: string }) => void;
  sleep?: (ms: number, signal: AbortSignal) => Promise<void>;
}

/** Repeats `attempt` while it fails transiently. Rejects with what ended it, or with the signal's reason. */
export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, onRetry, sleep = wait } = options;
  for (let number = 1; ; number++) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError) || error.kind !== 'transient') throw error;
      const delay_ms = delayAfter(error, number);
      onRetry({ attempt: number, delay_ms, reason: error.message });
      await sleep(delay_ms, signal);
    }
  }
}

function delayAfter({ message, retryAfterMs = 0 }: ProviderError, attempt: number): number {
  if (retryAfterMs > MAX_RETRY_AFTER_MS) {
    const asked = `Retry-After is ${Math.ceil(retryAfterMs / 1000)} s`;
    throw new ProviderError(`${message} (${asked}; the limit is ${MAX_RETRY_AFTER_MS / 1000} s)`, 'fatal');
  }
  if (attempt > MAX_RETRIES) throw new ProviderError(`${message} (tried ${attempt} times)`, 'fatal');
  const backOff = FIRST_DELAY_MS * 2 ** (attempt - 1) * (1 - JITTER * Math.random());
  return Math.ceil(Math.max(backOff, retryAfterMs));
}

async function wait(ms: number, signal: AbortSignal): Promise<void> {
  // The timer rejects with an AbortError of its own, which would hide why the run was stopped.
  await delay(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
