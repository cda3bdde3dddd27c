import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { messageOf, UsageError } from '../protocol/errors';
import { AgentEvent } from '../protocol/events';
import { JOURNAL_VERSION } from './format';

const Header = z.object({ type: z.literal('journal'), version: z.int() });

export interface StoredJournal {
  events: AgentEvent[];
  /** A sentence for each line that could not be read. */
  problems: string[];
}

export function readJournal(path: string): StoredJournal {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    throw new UsageError(`Cannot read the journal ${path}: ${messageOf(error)}`);
  }
  const lines = text.split('\n').map((line) => line.trim());
  const first = lines.findIndex(Boolean);
  const header = Header.safeParse(parseJson(lines[first] ?? ''));
  if (!header.success) throw new UsageError(`${path} is not a Headway journal.`);
  if (header.data.version > JOURNAL_VERSION) {
    throw new UsageError(`${path} has journal format ${header.data.version}; upgrade Headway to open it.`);
  }
  const journal: StoredJournal = { events: [], problems: [] };
  lines.forEach((line, index) => {
    if (index <= first || !line) return;
    const event = AgentEvent.safeParse(parseJson(line));
    if (event.success) journal.events.push(event.data);
    else journal.problems.push(`${path}: line ${index + 1} is damaged and was skipped.`);
  });
  return journal;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
