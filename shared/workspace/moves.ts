// Tells which changes are moves, since undoing only the arrival would delete the one copy of a file.
import type { FileChange } from '../protocol/outcome';
import { type Metadata, stoodInFor } from './listing';

/** File times lag behind the clock by a tick. */
const CLOCK_SLACK_MS = 50;

export interface Found {
  change: FileChange;
  old: Metadata;
  now: Metadata;
}

/** A number is used again as soon as its file is deleted, so it names a file only together with a time. */
const identityOf = ({ ino, birthtimeMs }: Metadata): string => `${ino} ${birthtimeMs}`;

/**
 * Sets `moved_from` on each file that arrived from elsewhere. `startedAt` is when watching began: a file that is
 * older came from a place that is not watched. `mayMove` says that the work included moving files.
 */
export function markMoves(found: Found[], startedAt: number, mayMove: boolean): void {
  const replaced = found.filter(({ old, now }) => identityOf(old) !== identityOf(now));
  const left = replaced.filter(({ change }) => change.before !== null);
  const byIdentity = new Map(left.map((it) => [identityOf(it.old), it]));
  const sameFileAs = (now: Metadata): Found | undefined => {
    const same = byIdentity.get(identityOf(now));
    return same && (now.birthtimeMs > 0 || same.old.mtimeMs === now.mtimeMs) ? same : undefined;
  };
  const followed = new Set(replaced.map(({ now }) => sameFileAs(now)));
  // Between file systems, or by cp and rm, only the content stays the same.
  const deleted = left.filter((it) => it.change.after === null && it.old.size > 0 && !followed.has(it));
  const byContent = new Map(deleted.map((it) => [it.change.before, it]));
  const isOld = (time: number): boolean => time > 0 && time < startedAt - CLOCK_SLACK_MS;

  for (const { change, now } of replaced) {
    if (change.after === null) continue;
    const source = sameFileAs(now) ?? byContent.get(change.after);
    if (source) {
      change.moved_from = source.change.path;
      if (!followed.has(source)) byContent.delete(source.change.before);
      if (stoodInFor(source.change.before, source.old, now)) source.change.before = change.after;
    } else if (isOld(now.birthtimeMs) || (mayMove && isOld(now.mtimeMs))) change.moved_from = null;
  }
}
