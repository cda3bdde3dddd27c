// What is at a path of the workspace, never read through a link.
import { createHash } from 'node:crypto';
import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isFolderMode } from '../protocol/changes';
import { blobId } from './contents';
import { tryLstat } from './files';

const CHUNK_BYTES = 1024 * 1024;

export interface PathState {
  /** Kind and permissions, or 0 for nothing. */
  mode: number;
  /** Of a file's content or a link's target. */
  hash: string | null;
}

export const NOTHING: PathState = { mode: 0, hash: null };

/** Outermost first. */
export function foldersAbove(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  return names.map((_, index) => names.slice(0, index + 1).join('/'));
}

/** As `blobId`, without holding the file in memory. */
function hashOf(file: string, size: number): string {
  const hash = createHash('sha1').update(`blob ${size}\0`);
  const chunk = Buffer.allocUnsafe(Math.min(size + 1, CHUNK_BYTES));
  const descriptor = openSync(file, 'r');
  try {
    for (let count; (count = readSync(descriptor, chunk)) > 0;) hash.update(chunk.subarray(0, count));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}

export function stateOf(absolute: string): PathState {
  const stats = tryLstat(absolute);
  if (!stats) return NOTHING;
  if (stats.isSymbolicLink()) return { mode: stats.mode, hash: blobId(readlinkSync(absolute, 'buffer')) };
  return { mode: stats.mode, hash: stats.isFile() ? hashOf(absolute, stats.size) : null };
}

/** False below a link, a file or nothing. */
export const isInRealFolder = (root: string, path: string): boolean =>
  foldersAbove(path).every((folder) => isFolderMode(tryLstat(join(root, folder))?.mode));

export const stateIn = (root: string, path: string): PathState =>
  isInRealFolder(root, path) ? stateOf(join(root, path)) : NOTHING;
