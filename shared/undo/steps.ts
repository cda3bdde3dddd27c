// The record of changes by path, as undo reads it.
import { changesIn, FILE_MODE } from '../protocol/changes';
import type { Entry } from '../protocol/entry';
import type { Actor, FileChange } from '../protocol/outcome';
import type { State } from './disk';
import type { Operation } from './ledger';

/** In journals without modes, a file's permissions are not known. */
export const SOME_FILE = FILE_MODE;

export interface Step extends FileChange {
  entry: number;
  /** The other ends of the moves that it is part of: where its file came from, and where the one before went. */
  source?: Step;
  destination?: Step;
}

export type Steps = Map<string, Step[]>;

const stateOf = (hash: string | null, mode?: number): State => ({
  hash,
  mode: mode ?? (hash === null ? 0 : SOME_FILE),
});
export const stateBefore = ({ before, before_mode }: FileChange): State => stateOf(before, before_mode);
export const stateAfter = ({ after, after_mode }: FileChange): State => stateOf(after, after_mode);

export const isMove = ({ source, destination }: Step): boolean => (source ?? destination) !== undefined;

/** The changes that are not a person's, oldest first. */
export function stepsByPath(entries: readonly Entry[]): Steps {
  const all = entries.flatMap(({ id, event }) =>
    changesIn(event).map((change) => ({ ...change, entry: id })),
  );
  return filtered(linked(all), ({ actor }) => actor !== 'person');
}

export function filtered(steps: Steps, isWanted: (step: Step) => boolean): Steps {
  const kept = [...steps].map(([path, ofPath]): [string, Step[]] => [path, ofPath.filter(isWanted)]);
  return new Map(kept.filter(([, ofPath]) => ofPath.length > 0));
}

/** Sorts steps by path, and joins the two ends of each move. */
export function linked(all: Step[]): Steps {
  const steps: Steps = new Map();
  for (const step of all)
    steps
      .set(step.path, steps.get(step.path) ?? [])
      .get(step.path)
      ?.push(step);
  for (const step of all) {
    if (typeof step.moved_from !== 'string') continue;
    // The ends of one move are in neighbouring entries if they were put down to different work.
    const away = ({ entry }: Step): number => Math.abs(entry - step.entry);
    const [source] = (steps.get(step.moved_from) ?? [])
      .filter(({ before, destination }) => before !== null && !destination)
      .sort((a, b) => away(a) - away(b));
    if (source) [step.source, source.destination] = [source, step];
    else step.moved_from = null;
  }
  const seen = new Set<Step>();
  for (const step of all.filter(isMove)) {
    if (seen.has(step)) continue;
    const chain = new Set([step]);
    for (const { source, destination } of chain)
      for (const end of [source, destination]) if (end) chain.add(end);
    const ends = [...chain];
    const entry = ends.reduce((first, end) => Math.min(first, end.entry), Infinity);
    const doubt = (['person', 'unknown'] satisfies Actor[]).find((actor) =>
      ends.some((end) => end.actor === actor),
    );
    for (const end of ends) seen.add(Object.assign(end, { entry, actor: doubt ?? end.actor }));
  }
  return steps;
}

/** The steps as undos and redos have left them, so that neither passes for an edit of the user's. */
export function afterOperations(steps: Steps, operations: Operation[]): Steps {
  const result = new Map(steps);
  for (const { id, of, hasEnded, standing, swaps } of operations) {
    if (!hasEnded || of !== undefined) continue;
    for (const { path, settles } of standing)
      result.set(path, result.get(path)?.filter(({ entry }) => !settles.includes(entry)) ?? []);
    for (const swap of operations.flatMap((redo) => (redo.of === id && redo.hasEnded ? redo.standing : []))) {
      const { path, entry, before, after } = swap;
      const ofPath = result.get(path) ?? [];
      const at = ofPath.findLastIndex((step) => step.entry === entry);
      const undone = swaps.find((it) => it.path === path);
      // Lines that come back on top of later work are no longer those of their first step.
      if (at >= 0 && before !== null && after !== null && undone?.marks.length && undone.entry < entry)
        result.set(
          path,
          ofPath.toSpliced(at + 1, 0, {
            path,
            entry,
            before,
            after,
            before_mode: swap.before_mode,
            after_mode: swap.after_mode,
          }),
        );
    }
  }
  return result;
}
