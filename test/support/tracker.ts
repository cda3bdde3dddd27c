import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { Contents } from '../../shared/workspace/contents';
import { writeAtomically } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';
import { Workspace } from '../../shared/workspace/workspace';
import { folderWith } from './folder';

export const GIT = 'git -c user.name=test -c user.email=test@example.invalid -c gc.auto=0';
export const COMMIT = `git add -A && ${GIT} commit -qm change`;
export const sh = (cwd: string, command: string) => execSync(command, { cwd, stdio: 'pipe' }).toString();

/** A tracker on `root`, and its actors. Each act gives the changes that were recorded meanwhile. */
export function track(root: string, options = {}) {
  const store = join(folderWith(), 'store');
  const record = [];
  const workspace = new Workspace({
    root,
    store,
    protect: [],
    onChanges: (found) => record.push(...found),
    ...options,
  });
  async function act(work, run) {
    const known = record.length;
    await workspace.during(work, run);
    return record.slice(known);
  }
  return {
    workspace,
    store,
    record,
    act,
    stored: (hash: string) => new Contents(store).get(hash)?.toString(),
    write(path: string, text: string | Buffer) {
      const file = locate(root, path).absolute;
      return act({ actor: 'model', file }, () => writeAtomically(file, Buffer.from(text)));
    },
    command: (command: string) => act({ actor: 'model', command }, () => sh(root, command)),
    check: (command: string) => act({ actor: 'check', command }, () => sh(root, command)),
  };
}
