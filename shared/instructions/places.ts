// Where instructions and skills are looked for, and how one of their files is read.
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readStart, textOf } from '../config/text';
import { causeOf } from '../protocol/causes';
import { tryLocate } from '../workspace/path-pattern';
import { locate } from '../workspace/paths';

export interface Problem {
  path: string;
  message: string;
  /** Nothing is lost by it, so a run does not warn of it. */
  harmless?: boolean;
}

export interface Search {
  /** The real paths of the workspace, and of `HEADWAY_HOME`. */
  root: string;
  home: string;
  /** False for a file that a deny rule hides. */
  mayRead: (path: string) => boolean;
  problems: Problem[];
}

/** From the repository's top down to the workspace. Outside a repository, the workspace alone. */
export function foldersDownTo(root: string): string[] {
  const folders = [root];
  for (let folder = root; !existsSync(join(folder, '.git')); folders.unshift(folder)) {
    if (dirname(folder) === folder) return [root];
    folder = dirname(folder);
  }
  return folders;
}

export const isInside = (folder: string, path: string): boolean => tryLocate(folder, path)?.inside ?? false;

export const realPathOf = (path: string): string => tryLocate(dirname(path), path)?.absolute ?? path;

/** The path as the model's tools take it. */
export function shownPath(root: string, path: string): string {
  const { inside, relative, absolute } = locate(root, path);
  return inside ? relative : absolute;
}

export const markedAsCut = (start: string): string =>
  `${start}\n[Cut here. The file goes on at about line ${start.split('\n').length}.]`;

export function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) return 'file';
    return stats?.isDirectory() ? 'folder' : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The first `limit` bytes of a file as text, or undefined with a problem noted. A checkout must not be able to send
 * the model a private file by linking to it, so the file has to lie in `bound`. The user's own files have none.
 */
export function readWithin(
  search: Search,
  path: string,
  bound: string | undefined,
  limit: number,
): string | undefined {
  const note = (message: string): void => void search.problems.push({ path, message });
  try {
    if (bound !== undefined && !isInside(bound, path)) note(`is left out: it leads outside ${bound}.`);
    else if (!search.mayRead(path)) note('is left out: a deny rule covers it.');
    else {
      const bytes = readStart(path, limit + 1);
      const text = textOf(bytes.subarray(0, limit)).trim();
      if (text.includes('\0')) note('is left out: it is not UTF-8, or UTF-16 with a byte order mark.');
      else if (bytes.length <= limit) return text;
      else {
        note(`is too long: only its first ${limit} bytes reach the model.`);
        return markedAsCut(text);
      }
    }
  } catch (error) {
    note(`cannot be read: ${causeOf(error)}.`);
  }
  return undefined;
}
