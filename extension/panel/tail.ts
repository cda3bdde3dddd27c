import { statSync } from 'node:fs';
import * as z from 'zod';
import { linesFromEnd, parseLine } from '../../shared/journal/files';
import { readJournal, type StoredJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import { AgentEvent } from '../../shared/protocol/events';
import type { MarkedEntry } from '../../shared/protocol/marked';

const Link = z.object({ id: z.int(), parent: z.int(), at: z.number() });

/** Differs once the file has changed. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size}@${stats.mtimeMs}` : 'missing';
}

/** A journal that may be growing. Throws a `UsageError` for a file that is none. */
export class JournalTail {
  private stamp: string;
  private journal: StoredJournal;

  constructor(readonly path: string) {
    this.stamp = stampOf(path);
    this.journal = readJournal(path);
  }

  get entries(): readonly Entry[] {
    return this.journal.entries;
  }

  /** With what a rewind left behind, which still counts in the figures. */
  get history(): readonly MarkedEntry[] {
    return this.journal.history;
  }

  get problems(): string[] {
    return this.journal.problems;
  }

  /** Reads only the new lines, unless they do not simply continue the old ones. */
  refresh(): void {
    const stamp = stampOf(this.path);
    if (stamp === this.stamp) return;
    // What looked damaged may have been a line half written, so such a journal is read anew.
    const added = stamp === 'missing' || this.problems.length > 0 ? undefined : this.appended();
    if (!added) this.journal = readJournal(this.path);
    for (const entry of added ?? []) {
      this.journal.entries.push(entry);
      this.journal.history.push(entry);
    }
    this.stamp = stamp;
  }

  private appended(): Entry[] | undefined {
    const tip = this.entries.at(-1);
    const added: Entry[] = [];
    let wanted: number | undefined;
    let isLast = true;
    for (const line of linesFromEnd(this.path)) {
      const value = parseLine(line);
      const isBeingWritten = isLast && value === undefined;
      isLast = false;
      if (isBeingWritten) continue;
      const link = Link.safeParse(value).data;
      if (!tip || !link || link.id !== (wanted ?? link.id)) return undefined;
      if (link.id === tip.id) return link.at === tip.at ? added.reverse() : undefined;
      const event = AgentEvent.safeParse(value).data;
      // A rewind, or going on after one, changes which of the old entries count as gone back on.
      if (!event || event.type === 'rewind' || tip.event.type === 'rewind') return undefined;
      added.push({ id: link.id, at: link.at, event });
      wanted = link.parent;
    }
    return undefined;
  }
}
