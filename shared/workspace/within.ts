/** Settles with the first of `work`, the timeout (in seconds) and the signals, and leaves no listener. */
export async function within<T>(
  work: Promise<T>,
  timeout: number | undefined,
  signals: AbortSignal[],
): Promise<T | 'timeout' | 'cancelled'> {
  let interrupt: (why: 'timeout' | 'cancelled') => void;
  const interrupted = new Promise<'timeout' | 'cancelled'>((resolve) => (interrupt = resolve));
  const cancel = (): void => interrupt('cancelled');
  const timer = timeout === undefined ? undefined : setTimeout(() => interrupt('timeout'), timeout * 1000);
  for (const signal of signals) signal.addEventListener('abort', cancel);
  if (signals.some(({ aborted }) => aborted)) cancel();
  try {
    return await Promise.race([work, interrupted]);
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener('abort', cancel);
  }
}
