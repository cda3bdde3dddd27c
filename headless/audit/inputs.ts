// What `audit` and `report` were asked to read, and what became of it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { journalPath } from '../../shared/journal/format';
import { findSession } from '../../shared/journal/list';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { NotATranscript } from '../../shared/transcripts/read';
import { findSources, type Source } from './sources';

export interface InputSetting {
  /** Files, folders, ids of stored sessions, or `-`. */
  names: string[];
  /** Read if there are no names. They need not exist. */
  usualFolders: string[];
  home: string;
  onProblem: (message: string) => void;
}

export class Inputs {
  readonly sources: Source[];
  /** What was passed over in folders, under words that follow "Skipped 2 files". */
  readonly skipped = new Map<string, string[]>();
  /** Files and lines that could not be read. */
  unread = 0;
  /** Something that the user named could not be read. */
  hasFailed = false;

  constructor(private readonly setting: InputSetting) {
    const { names, usualFolders } = setting;
    const isNamed = names.length > 0;
    const paths = isNamed ? names.flatMap((name) => this.pathOf(name)) : usualFolders.filter(existsSync);
    this.sources = findSources(paths, {
      onUnreadable: (message) => this.complain(message, isNamed),
      // The agents' own folders are full of other things.
      onSkipped: (path, reason) => {
        if (isNamed && !names.some((name) => resolve(name) === resolve(path))) this.skip(path, reason);
      },
    });
  }

  complain(message: string, isNamed = false): void {
    this.unread++;
    this.hasFailed ||= isNamed;
    this.setting.onProblem(message);
  }

  /** All that `open` gives for each source. One that cannot be read does not keep the others from it. */
  async *read<Item>(open: (source: Source) => AsyncIterable<Item>): AsyncGenerator<Item> {
    for (const source of this.sources) {
      const { path, isNamed } = source;
      try {
        yield* open(source);
      } catch (error) {
        if (error instanceof NotATranscript && !isNamed)
          this.skip(error.detail ? `${path} (${error.detail})` : path, 'in no known transcript format');
        else if (error instanceof NotATranscript)
          this.complain(`${error.message} audit --help lists the formats.`, true);
        else if (error instanceof UsageError) this.complain(error.message, isNamed);
        // Arguments that are nested thousands deep overflow the stack.
        else if (error instanceof RangeError)
          this.complain(`Cannot judge ${path}: ${error.message}.`, isNamed);
        else throw error;
      }
    }
  }

  private skip(name: string, reason: string): void {
    const names = this.skipped.get(reason) ?? [];
    names.push(name);
    this.skipped.set(reason, names);
  }

  private pathOf(name: string): string[] {
    if (name === '-' || /[./\\]/.test(name) || existsSync(name)) return [name];
    const { home } = this.setting;
    try {
      return [journalPath(home, findSession(home, name.trim()))];
    } catch (error) {
      this.complain(`There is no file ${JSON.stringify(name)}. ${messageOf(error)}`, true);
      return [];
    }
  }
}
