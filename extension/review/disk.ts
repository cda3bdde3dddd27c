import { chmodSync, rmSync, statSync, symlinkSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { MAX_FILE_BYTES, readRegular, tryLstat, writeAtomically } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';

/** The file that a journal's path names. Throws if that is not plainly one of the session's own. */
export function placeOf(root: string, path: string): string {
  const { absolute, relative, inside } = locate(root, path);
  if (!inside) throw new Error("it lies outside the session's folder");
  if (relative !== path) throw new Error('its path leads through a link');
  if (/(^|\/)\.git(\/|$)/i.test(path)) throw new Error("it is one of git's own files");
  return absolute;
}

/** Null if nothing is there. */
export function readPlace(absolute: string): Buffer | null {
  const stats = tryLstat(absolute);
  if (stats && !stats.isFile()) throw new Error('something other than a file is there now');
  if (stats && stats.size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES / 2 ** 20} MiB`);
  return readRegular(absolute, absolute) ?? null;
}

export const isSame = (a: Buffer | null, b: Buffer | null): boolean => (a && b ? a.equals(b) : a === b);

/** Puts `content` in place of `expected`. `gitMode` says what kind of file a deleted one was. */
export function replacePlace(
  absolute: string,
  expected: Buffer | null,
  content: Buffer | null,
  gitMode?: string,
): void {
  if (!isSame(readPlace(absolute), expected)) throw new Error('it changed just now; try again');
  if (!content) rmSync(absolute);
  else if (gitMode === '120000') {
    mkdirSync(dirname(absolute), { recursive: true });
    symlinkSync(content, absolute);
  } else {
    writeAtomically(absolute, content);
    if (gitMode !== '100755') return;
    // Whoever may read it may run it, as after a checkout.
    const { mode } = statSync(absolute);
    chmodSync(absolute, mode | ((mode & 0o444) >> 2));
  }
}
