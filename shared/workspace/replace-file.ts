import { renameSync, rmSync, writeFileSync } from 'node:fs';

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
