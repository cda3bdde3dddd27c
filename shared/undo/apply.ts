// Carries a plan out: first store all that will go, then write down what is about to happen, and only then touch files.
import { randomBytes } from 'node:crypto';
import { dirname, join, resolve } from 'node:path';
import { isFolderMode } from '../protocol/changes';
import { messageOf } from '../protocol/errors';
import { Contents } from '../workspace/contents';
import { tryLstat } from '../workspace/files';
import { create, isFileMode, isInFolders, isSame, look, moveTo, remove, rewrite, setMode } from './disk';
import { type Buffers, type Item, refuse, renameOf, type Write } from './items';
import type { Ledger, Swap } from './ledger';
import { missingFolders } from './plan';

const CHANGED_JUST_NOW = 'it changed just now; try again';

export interface Setting {
  root: string;
  store: string;
  ledger: Ledger;
  buffers?: Buffers;
  /** A path's last change in the journal. */
  entryOf: (path: string) => number;
}

/** A write, with the item that stands or falls with it. */
interface Task extends Write {
  item?: Item;
  /** Where its present file waits on its way to another path. */
  parked?: string;
}

/** Gives the items as they turned out. `of` names the undo that this redoes. Throws only before any file is touched. */
export async function carryOut(
  planned: Item[],
  setting: Setting,
  about: { of?: string; note?: unknown; withinRunAt?: number },
): Promise<Item[]> {
  const { root, ledger } = setting;
  const id = randomBytes(6).toString('hex');
  const items = planned.map((item) => ({ ...item }));
  const unsaved = new Map<string, Swap['unsaved']>();
  const contents = new Contents(setting.store);
  for (const item of items) {
    try {
      for (const write of item.writes) unsaved.set(write.path, secure(write, contents, setting));
    } catch (error) {
      refuse(item, messageOf(error));
    }
  }
  const tasks: Task[] = items.flatMap((item) =>
    item.writes.map((write) => ({
      ...write,
      item,
      parked: renameOf(write, item.writes) && `.headway-${id}-${randomBytes(4).toString('hex')}.moving`,
    })),
  );
  tasks.push(...missingFolders(tasks, root));
  if (tasks.length === 0 && (about.of ?? about.note) === undefined) return items;

  const swaps = tasks.map(({ path, now, target, from, marks, settles, parked }) => ({
    ...{
      path,
      before: now.hash,
      after: target.hash,
      before_mode: now.mode || undefined,
      after_mode: target.mode || undefined,
    },
    ...{ moved_from: from, entry: setting.entryOf(path), marks, settles, parked, unsaved: unsaved.get(path) },
  }));
  ledger.add({ type: 'begin', id, root, ...about, swaps });
  await editBuffers(tasks, setting);
  editFiles(tasks, root, id);
  const failed = tasks.flatMap(({ path, item }) => (item?.outcome === 'cannot' ? path : []));
  const left = items.flatMap(({ outcome, paths }) => (outcome === 'undo' ? [] : paths));
  try {
    // A file that is still parked is found again through an operation without an end.
    if (!tasks.some(({ parked }) => parked && tryLstat(join(root, parked))))
      ledger.add({ type: 'end', id, failed, left });
  } catch {
    // Without this line it counts as cut short, and can be redone all the same.
  }
  return items;
}

/** Stores both sides of a write, and reads them back. Gives the hashes of its unsaved text. */
function secure(
  { path, now, target, unsaved }: Write,
  contents: Contents,
  { root, store, buffers }: Setting,
): Swap['unsaved'] {
  const keep = (content: Buffer, base?: string | null): string => {
    const hash = contents.keep(content, base);
    if (!new Contents(store).get(hash) && !contents.mend(content))
      throw new Error(`it could not be stored first in ${store}`);
    return hash;
  };
  if (!isSame(look(root, path), now) || (unsaved && buffers?.unsaved(resolve(root, path)) !== unsaved.before))
    throw new Error(CHANGED_JUST_NOW);
  if (now.hash !== target.hash) for (const { content } of [now, target]) if (content) keep(content, now.hash);
  return unsaved && { before: keep(Buffer.from(unsaved.before)), after: keep(Buffer.from(unsaved.after)) };
}

/** Before the files: an editor that refuses leaves the change on disk, and so listed. */
async function editBuffers(tasks: Task[], { root, buffers }: Setting): Promise<void> {
  for (const { path, unsaved, item } of tasks) {
    if (!unsaved || !item) continue;
    await buffers
      ?.replace(resolve(root, path), unsaved.before, unsaved.after)
      .catch((error: unknown) => refuse(item, messageOf(error)));
  }
}

/** Takes away from the inside out, and then builds from the outside in. An item that fails is put back as it was. */
function editFiles(tasks: Task[], root: string, id: string): void {
  const inward = tasks.toSorted((a, b) => a.path.length - b.path.length);
  const parking = new Map(tasks.map(({ path, parked }) => [path, parked]));
  const waysBack = new Map<Item | undefined, (() => void)[]>();
  const draftBy = (absolute: string): string => join(dirname(absolute), `.headway-${id}.tmp`);
  const arrives = ({ path, target }: Task): boolean => (target.at ?? path) !== path;
  const staysPut = (task: Task): boolean => {
    const { now, target, parked } = task;
    return (
      !parked &&
      !arrives(task) &&
      (isSame(now, target) || [isFileMode, isFolderMode].some((is) => is(now.mode) && is(target.mode)))
    );
  };
  const each = (
    order: Task[],
    act: (task: Task, absolute: string, onFailure: (wayBack: () => void) => void) => void,
  ): void => {
    for (const task of order) {
      const { item, path } = task;
      if (item?.outcome === 'cannot') continue;
      const ways = waysBack.get(item) ?? [];
      waysBack.set(item, ways);
      try {
        act(task, resolve(root, path), (wayBack) => ways.unshift(wayBack));
      } catch (error) {
        if (!item) continue;
        refuse(item, messageOf(error));
        try {
          for (const wayBack of ways) wayBack();
        } catch (second) {
          Object.assign(item, {
            outcome: 'partly',
            reason: `${messageOf(error)}, and then ${messageOf(second)}`,
          });
          for (const other of tasks)
            if (other.item === item) Object.assign(other, { item: { ...item, outcome: 'cannot' } });
        }
      }
    }
  };

  each(inward.toReversed(), (task, absolute, onFailure) => {
    const { path, now, parked } = task;
    if (now.mode === 0 || staysPut(task)) return;
    if (!isSame(look(root, path), now)) throw new Error(CHANGED_JUST_NOW);
    if (parked) moveTo(absolute, join(root, parked));
    else remove(absolute, now);
    onFailure(() =>
      parked ? moveTo(join(root, parked), absolute) : create(absolute, now, draftBy(absolute)),
    );
  });
  each(inward, (task, absolute, onFailure) => {
    const { path, now, target } = task;
    if (target.mode === 0 || (staysPut(task) && (isSame(now, target) || isFolderMode(now.mode)))) return;
    if (!isInFolders(root, path)) throw new Error('its folder is not there');
    if (arrives(task)) {
      const parked = join(root, parking.get(target.at ?? '') ?? '');
      moveTo(parked, absolute);
      onFailure(() => moveTo(absolute, parked));
      setMode(absolute, target.mode);
    } else if (staysPut(task)) {
      const found = look(root, path);
      // Another name of the same file may have been written already.
      if (found.hash !== now.hash && found.hash !== target.hash) throw new Error(CHANGED_JUST_NOW);
      rewrite(absolute, found, target);
      onFailure(() => rewrite(absolute, target, now));
    } else {
      create(absolute, target, draftBy(absolute));
      onFailure(() => remove(absolute, target));
    }
  });
  each(inward.toReversed(), ({ path, target }, absolute) => {
    if (isFolderMode(target.mode) && isInFolders(root, path)) setMode(absolute, target.mode);
  });
}
