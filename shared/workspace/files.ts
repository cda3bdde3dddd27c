import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf } from '../protocol/errors';
import { replaceFile } from './replace-file';

/** The largest file that is read whole: to show, search or edit it. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** A regular file's bytes, or undefined if nothing is there. Anything else is an error that says `name`. */
export function readRegular(absolute: string, name: string): Buffer | undefined {
  let stats: fs.Stats;
  try {
    stats = fs.statSync(absolute);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
  if (stats.isDirectory()) throw new Error(`${name} is a folder, not a file. List it with glob.`);
  if (!stats.isFile()) throw new Error(`${name} is a pipe, socket or device, not a regular file.`);
  if (stats.size > MAX_FILE_BYTES) {
    throw new Error(
      `${name} has ${stats.size} bytes, over the limit of ${MAX_FILE_BYTES}. Use a command such as head or grep.`,
    );
  }
  return readWithoutBlocking(absolute);
}

/** A pipe may have just taken the file's place. */
export function readWithoutBlocking(absolute: string): Buffer {
  const descriptor = fs.openSync(absolute, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** For scans, which pass over whatever they cannot read. */
export function tryRead(absolute: string): Buffer | undefined {
  try {
    return readRegular(absolute, absolute);
  } catch {
    return undefined;
  }
}

export function tryLstat(absolute: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(absolute, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Replaces a file, in one step unless it has other names, keeping its mode and owner. A failure loses nothing. */
export function writeAtomically(absolute: string, content: Buffer): void {
  const old = tryLstat(absolute);
  // A rename would get around a read-only file.
  if (old) fs.accessSync(absolute, fs.constants.W_OK);
  else fs.mkdirSync(dirname(absolute), { recursive: true });
  const draft = join(dirname(absolute), `.headway-${randomBytes(6).toString('hex')}.tmp`);
  if (!old) replaceFile(absolute, content, { draft, mode: 0o666 });
  else if (old.isFile() && old.nlink > 1) writeInPlace(absolute, content, draft);
  else replaceFile(absolute, content, { draft, prepare: () => inherit(draft, old) });
}

/** A rename would part the file from its hard links. `backup` holds the old content until the file is whole again. */
function writeInPlace(absolute: string, content: Buffer, backup: string): void {
  const old = readWithoutBlocking(absolute);
  // Cut to length last, so that the old content still has its room on a full disk.
  const overwrite = (bytes: Buffer): void => {
    fs.writeFileSync(absolute, bytes, { flag: 'r+' });
    fs.truncateSync(absolute, bytes.length);
  };
  const restore = (): void => {
    try {
      if (!tryRead(absolute)?.equals(old)) overwrite(old);
    } catch (error) {
      throw new Error(`${messageOf(error)}. The old content is in ${backup}.`, { cause: error });
    }
  };
  try {
    fs.writeFileSync(backup, old, { flag: 'wx', mode: 0o600, flush: true });
    overwrite(content);
  } catch (error) {
    restore();
    fs.rmSync(backup, { force: true });
    throw error;
  }
  fs.rmSync(backup, { force: true });
}

function inherit(path: string, { uid, gid, mode }: fs.Stats): void {
  try {
    fs.chownSync(path, uid, gid);
  } catch {
    // Only root may give a file away.
  }
  fs.chmodSync(path, mode);
}
