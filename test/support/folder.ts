import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

type Files = Record<string, string | Uint8Array>;

export function writeFiles(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** A new folder that holds `files`. It goes when the tests end. */
export function folderWith(files: Files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'folder-')));
  writeFiles(root, files);
  return root;
}
