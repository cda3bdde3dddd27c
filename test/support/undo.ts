import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Undo } from '../../shared/undo/undo';
import { folderWith } from './folder';
import { track } from './tracker';

/** Every path under `root` but git's own, each with its mode and content. */
export function treeOf(root: string, folder = '', tree: Record<string, string> = {}) {
  for (const name of readdirSync(join(root, folder)).sort()) {
    if (name === '.git') continue;
    const path = folder + name;
    const stats = lstatSync(join(root, path));
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) tree[path] = `link ${readlinkSync(join(root, path))}`;
    else if (stats.isFile()) tree[path] = `${mode} ${readFileSync(join(root, path), 'latin1')}`;
    else treeOf(root, `${path}/`, Object.assign(tree, { [path]: `folder ${mode}` }));
  }
  return tree;
}

/** A session on `root`: the real tracker, its record as a journal's entries, and its undo. */
export function session(root: string, { buffers = undefined, home = folderWith(), ...options } = {}) {
  const entries = [];
  let lastId = 0;
  const store = join(home, 'contents');
  const onChanges = (changes) => entries.push({ id: ++lastId, at: 0, event: { type: 'changes', changes } });
  const undo = new Undo({ home, sessionId: 'one', root, buffers });
  return {
    ...track(root, { store, onChanges, ...options }),
    home,
    store,
    entries,
    undo,
    plan: (scope = {}) => undo.plan(entries, scope),
    revert: async (scope = {}) => undo.apply(entries, await undo.plan(entries, scope)),
    redo: () => undo.redo(entries),
  };
}
