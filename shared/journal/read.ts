import type { Entry } from '../protocol/entry';
import { causeOf } from '../protocol/causes';
import { UsageError } from '../protocol/errors';
import { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { Chain, Envelope, Header } from './chain';
import { linesOf, parseLine } from './files';
import { JOURNAL_VERSION, NO_TOTALS, type Totals, totalsAfter } from './format';

export const KNOWN_TYPES = new Set<string>(AgentEvent.options.map(({ shape }) => shape.type.value));

export interface StoredJournal {
  /** The chain that ends at the last entry, oldest first. What a rewind left behind is not in it. */
  entries: Entry[];
  /** The events of those entries. */
  events: AgentEvent[];
  /** Every entry in the order of the file, with those that a rewind left behind marked. Figures are made of these. */
  history: MarkedEntry[];
  /** A sentence for each line that could not be read. */
  problems: string[];
  /** The id of the last entry, the highest id, and the spend: all over the whole file. */
  end: { tip: number; lastId: number; totals: Totals };
}

function checkHeader(path: string, value: unknown): void {
  const header = Header.safeParse(value);
  if (!header.success) throw new UsageError(`${path} is not a Headway journal.`);
  if (header.data.version > JOURNAL_VERSION) {
    throw new UsageError(`${path} has journal format ${header.data.version}; upgrade Headway to open it.`);
  }
}

/** The value of each line after the header that is not blank. */
function* valuesOf(path: string, lines: Iterable<Buffer>): Generator<[line: number, value: unknown]> {
  let number = 0;
  let hasHeader = false;
  try {
    for (const line of lines) {
      number++;
      const value = parseLine(line);
      if (value === undefined && !line.toString().trim()) continue;
      if (hasHeader) yield [number, value];
      else checkHeader(path, value);
      hasHeader = true;
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Cannot read the journal ${path}: ${causeOf(error)}.`);
  }
  if (!hasHeader) throw new UsageError(`The journal ${path} is empty.`);
}

/** `lines` stand in for the file's, if it has been read already. */
export function readJournal(path: string, lines = linesOf(path)): StoredJournal {
  const chain = new Chain();
  const problems: string[] = [];
  const end = { tip: 0, lastId: 0, totals: NO_TOTALS };
  for (const [line, value] of valuesOf(path, lines)) {
    const envelope = Envelope.safeParse(value).data;
    const isKnown = !envelope || KNOWN_TYPES.has(envelope.type);
    const event = isKnown ? AgentEvent.safeParse(value).data : undefined;
    if (!envelope || (isKnown && !event)) problems.push(`${path}: line ${line} is damaged and was skipped.`);
    if (!envelope) continue;
    chain.add(envelope, event);
    end.tip = envelope.id;
    end.lastId = Math.max(end.lastId, envelope.id);
    if (event) end.totals = totalsAfter(end.totals, event);
  }
  const entries = chain.entries();
  return { entries, events: entries.map(({ event }) => event), history: chain.history(), problems, end };
}
