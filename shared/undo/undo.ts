/**
 * Undo and redo of one session's changes to files. Plan first, then apply:
 *
 *   const undo = new Undo({ home, sessionId, root, buffers });
 *   const items = await undo.plan(entries, { from });   // touches nothing; an item is a path or a whole move
 *   const done = await undo.apply(entries, items);      // the same items, with the outcomes that they had
 *   undo.redoable();                                    // what `redo` would take up, if anything
 *   await undo.redo(entries);
 *   undo.keep(items);
 *
 * The model's, checks' and hooks' changes are undone. A person's stay, and so does whatever the record does not
 * explain. All that `apply` or `redo` removes or overwrites is stored first, and what cannot be stored is left alone.
 * The caller holds the session's lock around `apply`, `redo` and `recover`; the others need none. Every call reads the
 * ledger (`file`) afresh, so an instance holds no state and two windows agree.
 */
import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ledgerPath } from '../journal/ledger-path';
import { contentStore } from '../journal/journal';
import type { Entry } from '../protocol/entry';
import { Contents } from '../workspace/contents';
import { tryLstat } from '../workspace/files';
import { committedContent, committedMode } from '../workspace/git';
import { locate } from '../workspace/paths';
import { carryOut, type Setting } from './apply';
import { foldersAbove, moveTo } from './disk';
import type { Hunk } from './hunks';
import type { Buffers, Item, Scene } from './items';
import { Ledger, type Operation, undecided } from './ledger';
import { itemsOf } from './plan';
import { afterOperations, filtered, linked, type Step, stepsByPath } from './steps';

export type { Buffers, Hunk, Item };

export interface UndoOptions {
  home: string;
  sessionId: string;
  /** The session's workspace. */
  root: string;
  /** Of contents. By default the one in `home`. */
  store?: string;
  buffers?: Buffers;
  /** The folder in which the editor of an earlier release kept its decisions. */
  releasedLedgers?: string;
}

export interface Scope {
  /** All changes from this entry on, kept or not. Without it, all that are not kept. */
  from?: number;
  /** Only these, as the record names them, with the rest of their moves and the folders that come or go with them. */
  paths?: string[];
  /** Only the hunk that has this mark, of the one file in `paths`. */
  mark?: string;
  /** Also undoes the changes that may be the user's own. */
  includeUnknown?: boolean;
}

export interface Redoable {
  paths: string[];
  /** What `apply` was given. Unset on a retry. */
  note?: unknown;
  /** A redo has been tried, and these are the paths that it had to leave. */
  isRetry: boolean;
}

export class Undo {
  /** The ledger. It grows with each decision, in any window. */
  readonly file: string;
  private readonly root: string;
  private readonly store: string;

  constructor(private readonly options: UndoOptions) {
    this.file = ledgerPath(options.home, options.sessionId);
    this.root = locate(options.root, '').absolute;
    this.store = options.store ?? contentStore(options.home);
  }

  /** What undoing would do, sorted by path. Changes that are gone already are not listed. */
  async plan(entries: readonly Entry[], scope: Scope = {}): Promise<Item[]> {
    const { from, mark } = scope;
    const ledger = this.ledger();
    const isOpen = ({ path, entry }: Step): boolean =>
      from === undefined ? entry > ledger.of(path).keptThrough : entry >= from;
    const steps = filtered(afterOperations(stepsByPath(entries), ledger.operations), isOpen);
    const scene = this.scene((path) =>
      from === undefined ? ledger.of(path) : { ...ledger.of(path), keptThrough: 0, kept: [] },
    );
    const items = await itemsOf(steps, scope, scene);
    if (mark === undefined) return items;
    // The file and its unsaved text may cut the same lines into different hunks.
    const marks = items.flatMap(({ hunks }) => hunks).find((hunk) => hunk.marks.includes(mark))?.marks;
    return marks
      ? itemsOf(
          filtered(steps, ({ path }) => scope.paths?.includes(path) ?? true),
          scope,
          { ...scene, marks },
        )
      : [];
  }

  /** Carries out the items of a plan, except those whose files have changed since. `note` is JSON, for `redoable`. */
  apply(entries: readonly Entry[], items: Item[], note?: unknown): Promise<Item[]> {
    this.recover();
    return carryOut(items, this.setting(entries), { note });
  }

  /** For a run that takes back its own changes, whatever was decided about them. */
  planWithinRun(entries: readonly Entry[]): Promise<Item[]> {
    return itemsOf(stepsByPath(entries), {}, this.scene(undecided));
  }

  applyWithinRun(items: Item[]): Promise<Item[]> {
    return carryOut(items, this.setting([]), { withinRunAt: Date.now() });
  }

  /** Adds what a run was taking back after its latest attempt, if it was killed before it could record that. */
  withUnrecorded(entries: Entry[]): Entry[] {
    const last = entries.findLast(({ event }) => event.type === 'attempt' || event.type === 'changes');
    if (last?.event.type !== 'attempt') return entries;
    const begun = this.ledger().operations.find(({ withinRunAt = 0 }) => withinRunAt >= last.at);
    const id = (entries.at(-1)?.id ?? 0) + 1;
    return begun
      ? [...entries, { id, at: last.at, event: { type: 'changes', changes: begun.swaps } }]
      : entries;
  }

  /** Takes items, or one hunk of one, off the list. A change that has come in since they were planned stays on it. */
  keep(items: Item[], hunk?: Hunk): void {
    const lines = items.flatMap(({ paths, entry, hunks }) =>
      paths.map((path) => ({
        type: 'keep' as const,
        path,
        entry,
        marks: hunks.length > 1 ? hunk?.marks : undefined,
      })),
    );
    if (lines.length > 0) this.ledger().add(...lines);
  }

  redoable(): Redoable | undefined {
    const undo = nextToRedo(this.ledger(), this.root);
    return (
      undo && {
        paths: undo.standing.map(({ path }) => path),
        note: undo.wasRedone ? undefined : undo.note,
        isRetry: undo.wasRedone,
      }
    );
  }

  /** What `redo` would do. The items describe the undo's changes, which it takes back. */
  async planRedo(): Promise<Item[]> {
    const swaps = nextToRedo(this.ledger(), this.root)?.standing ?? [];
    const steps = linked(swaps.map((swap) => ({ ...swap, entry: 1 })));
    const texts = new Map(
      swaps.map(({ path, unsaved }) => [path, unsaved && [{ path, entry: 1, ...unsaved }]]),
    );
    return itemsOf(
      steps,
      {},
      { ...this.scene(undecided), isRedo: true, unsavedSteps: (path) => texts.get(path) },
    );
  }

  /** Takes back the latest undo that is not redone yet. Edits made since stay; what they block can be tried again. */
  async redo(entries: readonly Entry[]): Promise<Item[]> {
    this.recover();
    const undo = nextToRedo(this.ledger(), this.root);
    return undo ? carryOut(await this.planRedo(), this.setting(entries), { of: undo.id }) : [];
  }

  /** Gives their names back to files that a killed undo or redo was moving. Throws if both names are taken. */
  recover(): void {
    const { root } = this;
    const isFree = (path: string): boolean =>
      !tryLstat(resolve(root, path)) &&
      foldersAbove(path).every((folder) => tryLstat(resolve(root, folder))?.isDirectory() ?? true);
    for (const { swaps } of this.ledger().operations.filter((it) => !it.hasEnded && it.root === root)) {
      const waiting = swaps.flatMap(({ path, parked }) =>
        parked && tryLstat(join(root, parked)) ? { path, parked } : [],
      );
      // Once one has arrived, the others must follow.
      const goesBack = waiting.every(({ path }) => isFree(path));
      for (const { path, parked } of waiting) {
        const goal = swaps.find(({ moved_from }) => moved_from === path)?.path ?? path;
        const place = (goesBack ? [path] : [goal, path]).find(isFree);
        if (place === undefined)
          throw new Error(
            `An interrupted undo left ${path} as ${join(root, parked)}. Move it where you want it.`,
          );
        mkdirSync(dirname(resolve(root, place)), { recursive: true });
        moveTo(join(root, parked), resolve(root, place));
      }
    }
  }

  private ledger(): Ledger {
    const { home, sessionId, releasedLedgers } = this.options;
    return new Ledger(home, sessionId, releasedLedgers);
  }

  private scene(decisionsOf: Scene['decisionsOf']): Scene {
    const { root, options } = this;
    const contents = new Contents(this.store);
    return {
      root,
      buffers: options.buffers,
      isRedo: false,
      decisionsOf,
      contentOf: (path) => async (hash) => contents.get(hash) ?? committedContent(root, path, hash),
      committedMode: (path) => committedMode(root, path),
    };
  }

  private setting(entries: readonly Entry[]): Setting {
    const { buffers } = this.options;
    const steps = stepsByPath(entries);
    const entryOf = (path: string): number => steps.get(path)?.at(-1)?.entry ?? 0;
    return { root: this.root, store: this.store, ledger: this.ledger(), buffers, entryOf };
  }
}

/** What a redo had to leave does not stand in the way of earlier undos. */
function nextToRedo({ operations }: Ledger, root: string): Operation | undefined {
  const undos = operations.filter((it) => it.of === undefined && it.root === root);
  return (
    undos.findLast(
      ({ wasRedone, standing, note }) => !wasRedone && (standing.length > 0 || note !== undefined),
    ) ?? undos.findLast(({ standing }) => standing.length > 0)
  );
}
