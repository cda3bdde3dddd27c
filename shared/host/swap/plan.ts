// Which files, links and folders an experiment must exchange to take some changes back.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { FILE_MODE, FOLDER_MODE, isFolderMode, isOutside } from '../../protocol/changes';
import type { FileChange } from '../../protocol/outcome';
import { blobId } from '../../workspace/contents';
import { tryLstat } from '../../workspace/files';
import { ignoredAmong } from '../../workspace/git';
import { foldersAbove, NOTHING, stateIn } from '../../workspace/path-state';

const State = z.object({ mode: z.number(), hash: z.string().nullable() });
const Path = z.string().refine((path) => !path.split('/').includes('..'));

/** `ours` is what must be there again, and `tried` what is there meanwhile. */
const Swap = z.object({ path: Path, ours: State, tried: State });
export type Swap = z.infer<typeof Swap>;

export const Plan = z.object({
  /** A folder comes before what it holds. */
  swaps: z.array(Swap),
  /** The folders that must be made writable for a moment. */
  readOnly: z.array(z.object({ path: Path, mode: z.number() })),
});
export type Plan = z.infer<typeof Plan>;

/** Python writes this beside whatever it imports, whether or not the project ignores it. */
export const BYTECODE = '__pycache__';
export const OWNER_ALL = 0o700;

/** Undefined if the files are not as `changes` say, or something that must stay is in the way. */
export async function planSwaps(
  root: string,
  changes: FileChange[],
  olds: (Buffer | null | undefined)[],
): Promise<Plan | undefined> {
  const swaps = new Map<string, Swap>();
  for (const [index, change] of changes.entries()) {
    const { path, after, before_mode } = change;
    const old = olds[index];
    if (old === undefined || isOutside(change)) return undefined;
    const ours = stateIn(root, path);
    if (ours.hash !== after || (ours.mode && !ours.hash && !isFolderMode(ours.mode))) return undefined;
    const tried = old
      ? { mode: before_mode ?? FILE_MODE | 0o644, hash: blobId(old) }
      : { mode: before_mode && isFolderMode(before_mode) ? before_mode : 0, hash: null };
    if (!isFolderMode(ours.mode) || !isFolderMode(tried.mode)) swaps.set(path, { path, ours, tried });
  }

  const needed = new Set(
    [...swaps.values()].flatMap(({ path, tried }) => (tried.mode ? foldersAbove(path) : [])),
  );
  for (const path of needed) {
    const ours = stateIn(root, path);
    const swap = swaps.get(path);
    if (swap ? swap.tried.hash : ours.mode && !isFolderMode(ours.mode)) return undefined;
    if (isFolderMode(ours.mode)) swaps.delete(path);
    else if (!swap?.tried.mode)
      swaps.set(path, { path, ours, tried: { mode: FOLDER_MODE | 0o755, hash: null } });
  }

  const above = new Set([...swaps.keys()].flatMap(foldersAbove));
  const isFolder = (path: string): boolean => isFolderMode(stateIn(root, path).mode);
  const folders = [...new Set([...above, ...swaps.keys()])].filter(isFolder).sort();
  const added = await addedFolders(
    root,
    folders.filter((path) => !needed.has(path)),
    swaps,
  );
  for (const path of folders) {
    const swap = swaps.get(path);
    if (!added.has(path) && swap?.tried.hash) return undefined;
    if (!added.has(path) || foldersAbove(path).some((outer) => added.has(outer))) swaps.delete(path);
    else swaps.set(path, { path, ours: stateIn(root, path), tried: swap?.tried ?? NOTHING });
  }

  const readOnly = ['', ...folders].flatMap((path) => {
    const mode = tryLstat(join(root, path))?.mode ?? OWNER_ALL;
    return (mode & OWNER_ALL) === OWNER_ALL ? [] : { path, mode };
  });
  return { swaps: [...swaps.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), readOnly };
}

/** Those of `folders` that hold nothing but what the swaps take away, and what git ignores. */
async function addedFolders(root: string, folders: string[], swaps: Map<string, Swap>): Promise<Set<string>> {
  const entries = new Map(
    folders.map((folder) => [
      folder,
      readdirSync(join(root, folder)).flatMap((name) => (name === BYTECODE ? [] : `${folder}/${name}`)),
    ]),
  );
  const others = [...entries.values()].flat().filter((path) => !swaps.has(path));
  const ignored = others.length > 0 ? await ignoredAmong(root, others) : new Set();
  const ignoredFolders = ignored.size > 0 ? await ignoredAmong(root, folders, true) : ignored;
  const added = new Set<string>();
  for (const [folder, paths] of [...entries].reverse()) {
    // In an ignored folder, such as that of the dependencies, being ignored says nothing.
    const goes = (path: string): boolean =>
      entries.has(path)
        ? added.has(path)
        : swaps.has(path) || (ignored.has(path) && !ignoredFolders.has(folder));
    if (paths.every(goes)) added.add(folder);
  }
  return added;
}
