import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import { isLiveOnly } from '../protocol/stream';
import { JOURNAL_VERSION, journalPath } from './format';

/** Sorts by time of creation, and is short enough to type. */
export function newSessionId(): string {
  const time = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${time}-${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
}

/** Where earlier contents of files are kept. */
export const contentStore = (home: string): string => join(home, 'contents');

export interface JournalOptions {
  home: string;
  id: string;
  /** A second file that gets every line. */
  copyTo?: string;
  /** Told once for each file that can no longer be written. The run goes on. */
  onFailure: (message: string) => void;
}

/** Writes each event as it happens, so that a crash loses nothing that had finished. */
export class Journal {
  private readonly files = new Map<string, number>();
  private lastId = 0;

  private constructor(
    readonly path: string,
    private readonly onFailure: (message: string) => void,
  ) {}

  static create({ home, id, copyTo, onFailure }: JournalOptions): Journal {
    const journal = new Journal(journalPath(home, id), onFailure);
    try {
      if (copyTo !== undefined) journal.open(copyTo, 'w', 0o777);
    } catch (error) {
      throw new UsageError(`Cannot write the journal to ${String(copyTo)}: ${messageOf(error)}`);
    }
    try {
      journal.open(journal.path, 'ax', 0o700);
    } catch (error) {
      onFailure(
        `This session will not be stored; set HEADWAY_HOME to a writable folder. ${messageOf(error)}`,
      );
    }
    journal.write({ type: 'journal', version: JOURNAL_VERSION });
    return journal;
  }

  append(event: AgentEvent): void {
    if (isLiveOnly(event)) return;
    const parent = this.lastId++;
    this.write({ ...event, id: this.lastId, parent, at: Date.now() });
  }

  close(): void {
    for (const file of this.files.values()) closeSync(file);
    this.files.clear();
  }

  private open(path: string, flags: string, folderMode: number): void {
    mkdirSync(dirname(path), { recursive: true, mode: folderMode });
    this.files.set(path, openSync(path, flags, 0o600));
  }

  private write(entry: object): void {
    const line = `${JSON.stringify(entry)}\n`;
    for (const [path, file] of this.files) {
      try {
        writeFileSync(file, line);
      } catch (error) {
        // Lines after a gap would make a history that never happened.
        this.files.delete(path);
        closeSync(file);
        this.onFailure(`The journal ${path} ends here: ${messageOf(error)}`);
      }
    }
  }
}
