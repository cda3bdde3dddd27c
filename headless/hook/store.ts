// The files that outlast one call. All are private, and replaced whole.
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../shared/guard/keys';
import { codeOf } from '../../shared/protocol/errors';
import { pause } from './stdio';

const LOCK_WAIT_MS = 4000;
/** No holder takes this long, so its pid must have gone to another process. */
const LOCK_LIFE_MS = 3000;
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

export function replaceText(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text, PRIVATE_FILE);
  renameSync(draft, path);
}

export function remove(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // Another call was first.
  }
}

const ageOf = (path: string): number =>
  Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());

function isAbandoned(lock: string): boolean {
  if (Math.abs(ageOf(lock)) > LOCK_LIFE_MS) return true;
  const holder = readText(lock);
  try {
    if (Number(holder) > 0) process.kill(Number(holder), 0);
    return false;
  } catch (error) {
    // It may just have finished, and another taken its place.
    return codeOf(error) === 'ESRCH' && readText(lock) === holder;
  }
}

export function withLock<Value>(folder: string, name: string, work: () => Value): Value {
  const lock = join(folder, `${name}.lock`);
  for (const deadline = Date.now() + LOCK_WAIT_MS; ;) {
    try {
      writeFileSync(lock, String(process.pid), { ...PRIVATE_FILE, flag: 'wx' });
      break;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      if (codeOf(error) === 'ENOENT') mkdirSync(folder, PRIVATE_FOLDER);
      else if (codeOf(error) !== 'EEXIST') throw error;
      else if (isAbandoned(lock)) remove(lock);
      else pause(1 + Math.random() * 4);
    }
  }
  try {
    return work();
  } finally {
    remove(lock);
  }
}

export function prune(folder: string): void {
  for (const name of readdirSync(folder)) if (ageOf(join(folder, name)) > KEPT_MS) remove(join(folder, name));
}
