import * as z from 'zod';
import type { Entry } from '../protocol/entry';
import { messageOf, UsageError } from '../protocol/errors';
import { AgentEvent } from '../protocol/events';
import { linesOf, parseLine } from './files';
import { JOURNAL_VERSION, NO_TOTALS, type Totals, totalsAfter } from './format';

const Header = z.object({ type: z.literal('journal'), version: z.int() });
const Envelope = z.object({
  type: z.string(),
  id: z.int().default(0),
  parent: z.int().optional(),
  at: z.number().default(0),
});
const KNOWN_TYPES = new Set<string>(AgentEvent.options.map(({ shape }) => shape.type.value));

export interface StoredJournal {
  /** The chain that ends at the last entry, oldest first. What a rewind left behind is not in it. */
  entries: Entry[];
  /** The events of those entries. */
  events: AgentEvent[];
  /** A sentence for each line that could not be read. */
  problems: string[];
  /** The id of the last entry, the highest id, and the spend: all over the whole file. */
  end: { tip: number; lastId: number; totals: Totals };
}

/** A line without an event, being damaged or of a later release, still links the chain. */
interface Link extends Omit<Entry, 'event'> {
  event?: AgentEvent;
  parent?: Link;
}

function checkHeader(path: string, value: unknown): void {
  const header = Header.safeParse(value);
  if (!header.success) throw new UsageError(`${path} is not a Headway journal.`);
  if (header.data.version > JOURNAL_VERSION) {
    throw new UsageError(`${path} has journal format ${header.data.version}; upgrade Headway to open it.`);
  }
}

/** The value of each line after the header that is not blank. */
function* valuesOf(path: string): Generator<[line: number, value: unknown]> {
  let number = 0;
  let hasHeader = false;
  try {
    for (const line of linesOf(path)) {
      number++;
      const value = parseLine(line);
      if (value === undefined && !line.toString().trim()) continue;
      if (hasHeader) yield [number, value];
      else checkHeader(path, value);
      hasHeader = true;
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Cannot read the journal ${path}: ${messageOf(error)}`);
  }
  if (!hasHeader) throw new UsageError(`The journal ${path} is empty.`);
}

export function readJournal(path: string): StoredJournal {
  const links = new Map<number, Link>();
  const problems: string[] = [];
  const end = { tip: 0, lastId: 0, totals: NO_TOTALS };
  let last: Link | undefined;
  for (const [line, value] of valuesOf(path)) {
    const envelope = Envelope.safeParse(value).data;
    const isKnown = !envelope || KNOWN_TYPES.has(envelope.type);
    const event = isKnown ? AgentEvent.safeParse(value).data : undefined;
    if (!envelope || (isKnown && !event)) problems.push(`${path}: line ${line} is damaged and was skipped.`);
    if (!envelope) continue;
    const { id, parent, at } = envelope;
    // Only earlier lines can be parents, so there is no cycle. A lost parent is bridged to the line before.
    last = { id, at, event, parent: parent === 0 ? undefined : (links.get(parent ?? NaN) ?? last) };
    links.set(id, last);
    end.tip = id;
    end.lastId = Math.max(end.lastId, id);
    if (event) end.totals = totalsAfter(end.totals, event);
  }
  const entries: Entry[] = [];
  for (let link = last; link; link = link.parent) {
    if (link.event) entries.push({ id: link.id, at: link.at, event: link.event });
  }
  entries.reverse();
  return { entries, events: entries.map(({ event }) => event), problems, end };
}
