// What `sandbox.hide` names, for commands and the file tools alike.
import { homedir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { UsageError } from '../protocol/errors';
import { tryLocate } from './path-pattern';

export const isUnder = (folders: string[], path: string): boolean =>
  folders.some((folder) => `${path}${sep}`.startsWith(join(folder, sep)));

export const withHome = (path: string, env: NodeJS.ProcessEnv): string =>
  path.replace(/^~(?=\/|$)/, () => env.HOME ?? homedir());

/** Where the entries lead now, so that removing a link later uncovers nothing. They need not exist. */
export function hiddenPaths(entries: string[], root: string, env: NodeJS.ProcessEnv): string[] {
  return entries.flatMap((entry) => {
    const bad = (problem: string): UsageError => new UsageError(`sandbox.hide names "${entry}", ${problem}.`);
    // Taken as a missing file, these would hide nothing without a word.
    if (/\*|^\$|^~[^/]/.test(entry))
      throw bad('but takes no patterns or variables. Name a folder or a file, as in ~/.ssh');
    const path = tryLocate(root, withHome(entry, env))?.absolute;
    if (path !== undefined && isUnder([path], root))
      throw bad('which holds the workspace. Name the folders beside it instead');
    return path ?? [];
  });
}

/** The writable folders above hidden paths, outermost first. Renaming one would take a path out from under its cover. */
export function ancestorsIn(writable: string[], hidden: string[]): string[] {
  const above = (path: string): string[] => {
    const parent = dirname(path);
    return parent !== path && isUnder(writable, parent) ? [...above(parent), parent] : [];
  };
  return [...new Set(hidden.flatMap(above))];
}
