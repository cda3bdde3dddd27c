// The files that outlast one call. All are private, and replaced whole.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../shared/guard/keys';
import { ageOf, lock, remove } from '../../shared/journal/lock';
import { codeOf } from '../../shared/protocol/errors';

export { replaceFile as replaceText } from '../../shared/workspace/replace-file';
export { remove };

const LOCK = { waitMs: 4000, lifeMs: 3000 };
const KEPT_MS = 7 * 86_400_000;

export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };
export const PRIVATE_FILE = { encoding: 'utf8', mode: 0o600 } as const;

/** Any id as part of a file's name. Different ids keep different names. */
export const safeName = (id: string): string =>
  /^[\w-]{1,80}$/.test(id) ? id : `${id.slice(-40).replace(/[^\w-]/g, '_')}-${hash(id)}`;

export function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  }
}

export function withLock<Value>(folder: string, name: string, work: () => Value): Value {
  const unlock = lock(folder, name, LOCK);
  try {
    return work();
  } finally {
    unlock();
  }
}

export function prune(folder: string): void {
  for (const name of readdirSync(folder)) if (ageOf(join(folder, name)) > KEPT_MS) remove(join(folder, name));
}
