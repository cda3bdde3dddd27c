// What is at a path, and the one way to put something else there. No link is ever followed.
import * as fs from 'node:fs';
import { posix, resolve } from 'node:path';
import { FILE_MODE, isFolderMode, isLinkMode, kindOf, LINK_MODE } from '../protocol/changes';
import { blobId } from '../workspace/contents';
import { readWithoutBlocking, tryLstat, writeAtomically } from '../workspace/files';
import { standInHash } from '../workspace/listing';
import { MAX_TRACKED_BYTES } from '../workspace/scanner';

const PERMISSIONS = 0o7777;
const OWNER_WRITES = 0o200;

export interface State {
  /** Null for a folder or nothing. */
  hash: string | null;
  /** Kind and permissions. 0 where nothing is. */
  mode: number;
}

/** A state, with what it takes to bring it about. */
export interface Version extends State {
  /** Unset for a file that is too large to read, or whose content was not kept. */
  content?: Buffer;
  /** The hash that the tracker gives this file if it does not read it. */
  standIn?: string;
  /** The path at which this very file is now. */
  at?: string;
}

export const NOTHING: Version = { hash: null, mode: 0 };

export const isSame = (a: State, b: State): boolean => a.hash === b.hash && a.mode === b.mode;

/** Permissions apart. */
export const holds = (version: Version, { hash, mode }: State): boolean =>
  kindOf(version.mode) === kindOf(mode) && (version.hash === hash || version.standIn === hash);

/** The folders above a path of the record, outermost first. */
export function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return /^(\.|\/|[a-z]:)$/i.test(parent) ? [] : [...foldersAbove(parent), parent];
}

export const isInFolders = (root: string, path: string): boolean =>
  foldersAbove(path).every((folder) => tryLstat(resolve(root, folder))?.isDirectory());

/** As for the tracker, nothing is behind a link. Throws if the path is not ours to touch. */
export function look(root: string, path: string): Version {
  if (path === '' || /(^|[\\/])\.\.?([\\/]|$)/.test(path))
    throw new Error("it lies outside the session's folder");
  if (/(^|[\\/])\.git([\\/]|$)/i.test(path)) throw new Error("it is one of git's own files");
  const absolute = resolve(root, path);
  const stats = isInFolders(root, path) ? fs.lstatSync(absolute, { throwIfNoEntry: false }) : undefined;
  if (!stats) return NOTHING;
  if (stats.isDirectory()) return { hash: null, mode: stats.mode };
  if (stats.isSymbolicLink())
    return { ...versionOf(fs.readlinkSync(absolute, 'buffer'), LINK_MODE), at: path };
  if (!stats.isFile()) throw new Error('a pipe, socket or device is there now');
  const file = { mode: stats.mode, standIn: standInHash(stats), at: path };
  if (stats.size > MAX_TRACKED_BYTES) return { ...file, hash: file.standIn };
  return { ...versionOf(readWithoutBlocking(absolute), stats.mode), ...file };
}

export const versionOf = (content: Buffer, mode: number): Version => ({
  hash: blobId(content),
  mode,
  content,
});

export function remove(absolute: string, { mode }: State): void {
  if (isFolderMode(mode)) fs.rmdirSync(absolute);
  else fs.unlinkSync(absolute);
}

/** Where nothing is. A file is written as `draft` first, so that half of it never has its name. */
export function create(absolute: string, { mode, content }: Version, draft: string): void {
  // A folder gets its own permissions once it is filled.
  if (isFolderMode(mode)) fs.mkdirSync(absolute, { mode: (mode & PERMISSIONS) | 0o700 });
  else if (!content) throw new Error('its content is not at hand');
  else if (isLinkMode(mode)) fs.symlinkSync(content, absolute);
  else createFile(absolute, content, mode, draft);
}

function createFile(absolute: string, content: Buffer, mode: number, draft: string): void {
  try {
    fs.writeFileSync(draft, content, { flag: 'wx', mode: 0o600 });
    setMode(draft, mode);
    moveTo(draft, absolute);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** A plain rename would replace what is there. */
export function moveTo(from: string, to: string): void {
  if (tryLstat(to)) throw new Error('another file is there now');
  fs.renameSync(from, to);
}

/** Of a regular file that stays one. */
export function rewrite(absolute: string, old: Version, next: Version): void {
  let { mode } = old;
  try {
    if (next.content && next.hash !== old.hash) {
      if (!(mode & OWNER_WRITES)) setMode(absolute, mode | OWNER_WRITES);
      writeAtomically(absolute, next.content);
    }
    mode = next.mode;
  } finally {
    setMode(absolute, mode);
  }
}

export function setMode(absolute: string, mode: number): void {
  const stats = fs.lstatSync(absolute);
  if (!stats.isSymbolicLink() && stats.mode !== mode) fs.chmodSync(absolute, mode & PERMISSIONS);
}

export const isFileMode = (mode: number): boolean => kindOf(mode) === FILE_MODE;
