// How the lines of a journal hang together.
import * as z from 'zod';
import type { Entry } from '../protocol/entry';
import type { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';

export const Header = z.object({ type: z.literal('journal'), version: z.int() });
/** The events of a stream have only the type. */
export const Envelope = z.object({
  type: z.string(),
  id: z.int().default(0),
  parent: z.int().optional(),
  at: z.number().default(0),
});

interface Link extends Omit<Entry, 'event'> {
  event?: AgentEvent;
  parent?: Link;
}

export class Chain {
  private readonly links = new Map<number, Link>();
  private readonly lines: Link[] = [];
  private last?: Link;

  get isEmpty(): boolean {
    return !this.last;
  }

  /** A line without an event, being damaged or of a later release, still links the chain. */
  add({ id, parent, at }: z.infer<typeof Envelope>, event: AgentEvent | undefined): void {
    // Only earlier lines can be parents, so there is no cycle. A lost parent is bridged to the line before.
    const before = parent === 0 ? undefined : (this.links.get(parent ?? NaN) ?? this.last);
    this.last = { id, at, event, parent: before };
    this.links.set(id, this.last);
    this.lines.push(this.last);
  }

  /** Those that lead to the last line, oldest first. What a rewind left behind is not among them. */
  entries(): Entry[] {
    const entries: Entry[] = [];
    for (let link = this.last; link; link = link.parent) {
      if (link.event) entries.push({ id: link.id, at: link.at, event: link.event });
    }
    return entries.reverse();
  }

  /** All that happened, in the order of the file. */
  history(): MarkedEntry[] {
    const kept = new Set<Link>();
    const end = this.last?.event;
    const isLeft = end?.type === 'rewind' && end.to_start;
    if (!isLeft) for (let link = this.last; link; link = link.parent) kept.add(link);
    return this.lines.flatMap((link) => {
      const { id, at, event } = link;
      if (!event) return [];
      return kept.has(link) ? { id, at, event } : { id, at, event, isGoneBack: true };
    });
  }
}
