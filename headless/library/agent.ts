import { PassThrough } from 'node:stream';
import { loadRunConfig, openProviders } from '../../shared/host/setup';
import { StoredSession } from '../../shared/host/stored';
import { UsageError } from '../../shared/protocol/errors';
import { workspaceAt } from '../run/workspace';
import type { RunEvent, RunOptions } from './agent-api';

export async function* run(
  task: string,
  options: RunOptions = {},
): AsyncGenerator<RunEvent, void, undefined> {
  const { cwd, env = process.env, trustWorkspace = false, signal } = options;
  if (typeof task !== 'string' || !task.trim()) throw new UsageError('The task is empty.');
  const root = workspaceAt(cwd);
  const { config, warnings } = loadRunConfig({
    root,
    env,
    trusted: trustWorkspace,
    overrides: options.config ?? {},
  });
  const providers = await openProviders({ root, config, env, warnings });

  const events = new PassThrough({ objectMode: true });
  const publish = (event: RunEvent): void => void events.write(event);
  const warn = (message: string): void => publish({ type: 'warning', message });
  const stored = new StoredSession(env, warn);
  const session = await stored.open({
    root,
    config,
    ...providers,
    signal,
    onEvent: (event) => {
      journal.append(event);
      publish(event);
    },
  });
  const journal = stored.startJournal();
  warnings.forEach(warn);

  const left = new AbortController();
  const stop = (): void => left.abort(signal?.reason);
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  const ended = session.run({ text: task }, left.signal).finally(() => stored.close());
  // A failure is thrown below, once the caller has had the events before it.
  void ended.catch(() => undefined).then(() => events.end());
  try {
    yield* events.iterator({ destroyOnReturn: false }) as AsyncIterable<RunEvent>;
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
    await ended;
  }
}
