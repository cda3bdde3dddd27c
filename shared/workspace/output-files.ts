import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Keep } from './output-clip';

const MAX_SESSION_BYTES = 128 * 2 ** 20;

/** Where a session keeps the output that was cut from its results. It is made on first use. */
export const outputFolder = (store: string, sessionId: string): string => join(store, 'output', sessionId);

/**
 * The same text gets the same name. It has the shape of a UUID, which the guard takes for noise, so that
 * output which differs only in a time or in its unseen middle does not look like news.
 */
function nameOf(text: string): string {
  const hash = createHash('sha256').update(text).digest('hex');
  return `${hash.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5')}.out`;
}

/** Keeps texts in `folder`, and drops the oldest when they take more than `maxBytes`. */
export function keepIn(folder: string, maxBytes = MAX_SESSION_BYTES): Keep {
  return (text) => {
    const path = join(folder, nameOf(text));
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      rmSync(path, { force: true });
      makeRoom(folder, maxBytes - Buffer.byteLength(text));
      writeFileSync(path, text, { mode: 0o600, flag: 'wx' });
      return path;
    } catch {
      // A full disk must not cost the result too. It then names no file.
      return undefined;
    }
  };
}

function makeRoom(folder: string, room: number): void {
  const newestFirst = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  let bytes = 0;
  for (const { path, stats } of newestFirst) if ((bytes += stats.size) > room) rmSync(path);
}
