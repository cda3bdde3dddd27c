import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../shared/protocol/errors';

export function workspaceAt(path = '.'): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing or out of reach: the same advice holds.
  }
  throw new UsageError(`--cwd must name a folder that exists, not ${JSON.stringify(path)}.`);
}

/** The named files, and those that our output is redirected to where the system tells. Any may be in the workspace. */
export function outputFiles(named: (string | undefined)[]): string[] {
  const redirected =
    process.platform === 'linux'
      ? ['/dev/fd/1', '/dev/fd/2'].filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      : [];
  return [...named.flatMap((path) => (path === undefined ? [] : resolve(path))), ...redirected];
}
