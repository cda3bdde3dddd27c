import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import { isLiveOnly } from '../protocol/stream';
import { chunksOf, linesFromEnd, parseLine } from './files';
import { entryLine, HEADER_LINE, journalPath, NO_TOTALS, totalsAfter } from './format';
import { lockSession } from './lock';
import type { StoredJournal } from './read';

/** Sorts by time of creation, and is short enough to type. */
export function newSessionId(): string {
  const time = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${time}-${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
}

/** Where earlier contents of files are kept. */
export const contentStore = (home: string): string => join(home, 'contents');

interface Copy {
  append(data: string | Buffer): void;
}

export interface JournalOptions {
  home: string;
  id: string;
  /** Gets every line as well. */
  copy?: Copy;
  /** Told once if the file can no longer be written. The run goes on. */
  onFailure: (message: string) => void;
}

/** Ends the file with a line feed, so that the next entry is not glued to half of another. */
function mendTail(path: string): void {
  const [tail] = linesFromEnd(path);
  if (!tail?.length) return;
  if (parseLine(tail) === undefined) truncateSync(path, statSync(path).size - tail.length);
  else appendFileSync(path, '\n');
}

/** Writes each event as it happens, so that a crash loses nothing that had finished. Holds the session's lock. */
export class Journal {
  private file: number | undefined;
  private copy: Copy | undefined;
  private end: StoredJournal['end'] = { tip: 0, lastId: 0, totals: NO_TOTALS };
  private unlock?: () => void;

  private constructor(
    readonly path: string,
    private readonly onFailure: (message: string) => void,
  ) {}

  static create({ home, id, copy, onFailure }: JournalOptions): Journal {
    const journal = new Journal(journalPath(home, id), onFailure);
    journal.copy = copy;
    try {
      journal.unlock = lockSession(home, id);
      journal.open('ax');
    } catch (error) {
      onFailure(
        `This session will not be stored; set HEADWAY_HOME to a writable folder. ${messageOf(error)}`,
      );
    }
    journal.write(HEADER_LINE);
    return journal;
  }

  /** Opens a stored session to go on with it. Throws a `UsageError` if it is in use or holds no message. */
  static async resume({
    home,
    id,
    onFailure,
  }: Omit<JournalOptions, 'copy'>): Promise<StoredJournal & { journal: Journal }> {
    const { readJournal } = await import('./read');
    const journal = new Journal(journalPath(home, id), onFailure);
    try {
      journal.unlock = lockSession(home, id);
      const stored = readJournal(journal.path);
      if (!stored.events.some(({ type }) => type === 'user')) {
        throw new UsageError(
          `Session ${id} ended before its task was stored, so there is nothing to resume.`,
        );
      }
      mendTail(journal.path);
      journal.open('a');
      journal.end = { ...stored.end };
      return { ...stored, journal };
    } catch (error) {
      journal.close();
      if (error instanceof UsageError) throw error;
      throw new UsageError(`Cannot resume session ${id}: ${messageOf(error)}`);
    }
  }

  /** Gives `copy` the session so far, and from now on each new line. */
  copyTo(copy: Copy): void {
    this.copy = copy;
    for (const chunk of chunksOf(this.path)) copy.append(chunk);
  }

  /** Returns the entry's id, unless the event is of a kind that is not stored. */
  append(event: AgentEvent): number | undefined {
    if (isLiveOnly(event)) return undefined;
    const parent = this.end.tip;
    const id = this.end.lastId + 1;
    const totals = totalsAfter(this.end.totals, event);
    this.end = { tip: id, lastId: id, totals };
    this.write(entryLine(event, id, parent, totals));
    return id;
  }

  /** The next entry follows that one; 0 is the start. Later entries stay in the file, outside the chain. */
  rewindTo(entryId: number): void {
    if (!Number.isInteger(entryId) || entryId < 0 || entryId > this.end.lastId) {
      throw new RangeError(`The journal has no entry ${entryId}.`);
    }
    this.end.tip = entryId;
  }

  close(): void {
    this.closeFile();
    this.unlock?.();
    this.unlock = undefined;
  }

  private open(flags: string): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    this.file = openSync(this.path, flags, 0o600);
  }

  private closeFile(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private write(line: string): void {
    this.copy?.append(line);
    try {
      if (this.file !== undefined) writeFileSync(this.file, line);
    } catch (error) {
      // Lines after a gap would make a history that never happened.
      this.closeFile();
      this.onFailure(`The journal ${this.path} ends here: ${messageOf(error)}`);
    }
  }
}
