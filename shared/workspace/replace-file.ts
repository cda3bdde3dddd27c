import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../protocol/errors';

interface ReplaceOptions {
  /** Where the content is written first, in the same folder. */
  draft?: string;
  mode?: number;
  /** Runs once the draft is written, before it takes the file's place. */
  prepare?: () => void;
}

/** Readers get the old content or the new, never half. By default the file is private. */
export function replaceFile(path: string, content: string | Buffer, options: ReplaceOptions = {}): void {
  const { draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`, mode = 0o600, prepare } = options;
  try {
    writeFileSync(draft, content, { encoding: 'utf8', flag: 'wx', mode });
    prepare?.();
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Waits until a file's content, or a folder's names, would outlast a power cut. */
export function flush(path: string): void {
  try {
    const descriptor = openSync(path, process.platform === 'win32' ? 'r+' : 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    // Windows and some network drives cannot flush a folder or a read-only file. Only lost data is a fault.
    if (['EIO', 'ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) throw error;
  }
}
