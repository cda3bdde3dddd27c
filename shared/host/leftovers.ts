// What checks have written into a working tree that was only to be judged.
// A person may have written it just as well, so nothing is deleted or overwritten.
import { cpSync, mkdirSync, mkdtempSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listed } from '../proof/verifiers';
import type { FileChange } from '../protocol/outcome';
import type { Contents } from '../workspace/contents';
import { foldersAbove } from '../workspace/path-state';
import { flush } from '../workspace/replace-file';
import { BYTECODE } from './swap/plan';
import { isSavedName } from './swap/swapper';

interface Scene {
  root: string;
  /** A private folder outside the workspace. */
  folder: string;
  /** Holds what the files of `before` held. */
  contents: Contents;
  /** How the tree differed from one commit before the checks, and how it does now. */
  before: FileChange[];
  now: FileChange[];
}

/** Moves new files out of the tree, and names those that were rewritten. Gives what the user should know. */
export function tidyAfterChecks({ root, folder, contents, before, now }: Scene): string[] {
  const [was, is] = [before, now].map((changes) => new Map(changes.map((change) => [change.path, change])));
  let kept: string | undefined;
  const placeFor = (path: string): string => {
    const place = join((kept ??= mkdtempSync(join(folder, 'kept-'))), path);
    mkdirSync(dirname(place), { recursive: true });
    return place;
  };
  const [moved, rewritten, copied]: [string[], string[], string[]] = [[], [], []];
  for (const path of new Set([...before, ...now].map((change) => change.path))) {
    const [first, last] = [was?.get(path), is?.get(path)];
    if ((first?.after === last?.after && first?.after_mode === last?.after_mode) || isSavedName(path))
      continue;
    if (!first && last?.before === null && last.after) {
      if (!path.split('/').includes(BYTECODE)) {
        const place = placeFor(path);
        cpSync(join(root, path), place, { verbatimSymlinks: true });
        flush(place);
        moved.push(path);
      }
      removeWithEmptyFolders(root, path);
      continue;
    }
    rewritten.push(path);
    const content = first?.after && contents.get(first.after);
    if (!content) continue;
    writeFileSync(placeFor(path), content);
    copied.push(path);
  }
  const where = kept ?? '';
  return [
    moved.length > 0 && `New files that appeared while the checks ran are now in ${where}: ${listed(moved)}.`,
    rewritten.length > 0 && `These files changed while the checks ran, and stay so: ${listed(rewritten)}.`,
    copied.length > 0 && `What they held before, uncommitted, is in ${where}: ${listed(copied)}.`,
  ].filter((message) => message !== false);
}

function removeWithEmptyFolders(root: string, path: string): void {
  try {
    rmSync(join(root, path));
    for (const folder of foldersAbove(path).reverse()) rmdirSync(join(root, folder));
  } catch {
    // The first folder that holds something else stays.
  }
}
