import { realpathSync, statSync } from 'node:fs';
import { UsageError } from '../../shared/protocol/errors';

export function workspaceAt(path = '.'): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing or out of reach: the same advice holds.
  }
  throw new UsageError(`--cwd must name a folder that exists, not ${JSON.stringify(path)}.`);
}
