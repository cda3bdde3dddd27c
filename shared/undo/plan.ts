// Chooses the items of a plan, and sees that they fit together: a file needs its folders, and a folder goes only if empty.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { FOLDER_MODE, isFolderMode, touchesFile } from '../protocol/changes';
import { tryLstat } from '../workspace/files';
import { foldersAbove, isInFolders, isSame, NOTHING } from './disk';
import { type Item, itemOf, refuse, type Scene, type Write } from './items';
import { tiedTo } from './moves';
import { filtered, isMove, type Step, type Steps } from './steps';

const MAY_BE_YOURS = 'it may be your own change';
const PART_MAY_BE_YOURS = 'some of its changes may be your own';
const NEW_FOLDER_MODE = FOLDER_MODE | 0o755;

export interface Choice {
  paths?: string[];
  includeUnknown?: boolean;
}

export async function itemsOf(
  steps: Steps,
  { paths, includeUnknown }: Choice,
  scene: Scene,
): Promise<Item[]> {
  const items: Item[] = [];
  const seen = new Set<string>();
  for (const path of paths ? withNeeded(paths, steps) : steps.keys()) {
    if (seen.has(path)) continue;
    const tied = tiedTo(path, steps);
    for (const member of tied) seen.add(member);
    const own: Steps = new Map(tied.map((member) => [member, steps.get(member) ?? []]));
    const item = await (includeUnknown ? itemOf(own, scene) : surePart(own, scene));
    if (item) items.push(item);
  }
  return fitted(items, scene.root).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Adds what the paths cannot be undone without, and the folders that were made or removed with them. */
function withNeeded(paths: string[], steps: Steps): Set<string> {
  const wanted = new Set(paths.filter((path) => steps.has(path)));
  const has = (path: string, test: (step: Step) => boolean): boolean => steps.get(path)?.some(test) ?? false;
  for (const path of wanted) {
    for (const member of tiedTo(path, steps)) wanted.add(member);
    for (const folder of foldersAbove(path)) {
      const wasRemoved = has(
        folder,
        (step) => isFolderMode(step.before_mode) && !isFolderMode(step.after_mode),
      );
      if (wasRemoved || (has(folder, (step) => !step.before_mode) && !has(folder, touchesFile)))
        wanted.add(folder);
    }
    const hasChangedKind =
      has(path, touchesFile) &&
      has(path, (step) => isFolderMode(step.before_mode) || isFolderMode(step.after_mode));
    if (hasChangedKind) for (const other of steps.keys()) if (other.startsWith(`${path}/`)) wanted.add(other);
  }
  return wanted;
}

/** Changes of an unknown actor are treated as the user's, and pointed out. */
async function surePart(steps: Steps, scene: Scene): Promise<Item | undefined> {
  const unknown = [...steps.values()].flat().filter(({ actor }) => actor === 'unknown');
  if (unknown.length === 0) return itemOf(steps, scene);
  const all = await itemOf(steps, scene);
  const sure = unknown.some(isMove)
    ? undefined
    : await itemOf(
        filtered(steps, (step) => !unknown.includes(step)),
        scene,
      );
  if (!sure || sure.outcome === 'cannot')
    return all?.outcome === 'cannot' ? all : all && refuse(all, MAY_BE_YOURS, 'unsure');
  return { ...sure, outcome: 'partly', reason: sure.reason ?? PART_MAY_BE_YOURS, mayBeUsers: true };
}

function fitted(items: Item[], root: string): Item[] {
  const dropped = new Set<Item>();
  for (let isStable = false; !isStable;) {
    isStable = true;
    const writes = new Map(items.flatMap((item) => item.writes.map((write) => [write.path, write])));
    for (const item of items) {
      const reason = item.writes.map((write) => obstacleTo(write, writes, root)).find(Boolean);
      if (reason === undefined) continue;
      // A new folder that holds something is no change of its own.
      if (item.writes.every(({ now, target }) => isFolderMode(now.mode) && target.mode === 0))
        dropped.add(item);
      refuse(item, reason);
      isStable = false;
    }
  }
  return items.filter((item) => !dropped.has(item));
}

function obstacleTo(
  { path, now, target }: Write,
  writes: Map<string, Write>,
  root: string,
): string | undefined {
  if (isFolderMode(now.mode) && !isFolderMode(target.mode)) {
    const stays = (name: string): boolean => writes.get(`${path}/${name}`)?.target.mode !== 0;
    if (namesIn(resolve(root, path))?.some(stays) ?? true) return `the folder ${path} is not empty`;
  }
  if (target.mode === 0 || isSame(now, target)) return undefined;
  for (const folder of foldersAbove(path)) {
    const planned = writes.get(folder);
    const mode = planned?.target.mode ?? modeAt(root, folder);
    // A folder that was to go stays for what comes back into it.
    if (mode === 0 && planned && isFolderMode(planned.now.mode)) planned.target = planned.now;
    else if (mode !== 0 && !isFolderMode(mode)) return `${folder} is no longer a folder`;
  }
  return undefined;
}

const modeAt = (root: string, path: string): number =>
  (isInFolders(root, path) && tryLstat(resolve(root, path))?.mode) || 0;

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

/** The folders that the writes need and nothing brings back. They are recorded, so that a redo takes them away. */
export function missingFolders(writes: Write[], root: string): Write[] {
  const planned = new Map(writes.map((write) => [write.path, write]));
  const target = { hash: null, mode: NEW_FOLDER_MODE };
  const missing: Write[] = [];
  for (const path of new Set(
    writes.flatMap((write) => (write.target.mode === 0 ? [] : foldersAbove(write.path))),
  )) {
    const write = planned.get(path);
    if (write?.target.mode === 0) write.target = target;
    else if (!write && modeAt(root, path) === 0)
      missing.push({ path, now: NOTHING, target, marks: [], settles: [] });
  }
  return missing;
}
