// The runs that a report shows, one at a time, so that memory holds only one file.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Config } from '../../shared/config/schema';
import { isJournal } from '../../shared/journal/files';
import { JOURNAL_EXTENSION, journalPath, sessionsFolder } from '../../shared/journal/format';
import { findSession, isActive } from '../../shared/journal/list';
import { readJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { entriesOf } from '../../shared/transcripts/entries';
import { judgeRun } from '../../shared/transcripts/judge';
import { NotATranscript, readRuns } from '../../shared/transcripts/read';
import { reportOf, type RunReport, summarise, whileLive } from '../../shared/views/summary';
import { type Timeline, Timelines } from '../../shared/views/timeline';
import { findSources, type Source } from '../audit/sources';
import { withCosts } from '../audit/spend';

export interface Run {
  report: RunReport;
  timeline: Timeline;
}

export class Collection {
  /** Files in folders that are no transcripts. */
  skipped = 0;
  /** Something that the user named could not be read. */
  hasFailed = false;
  /** Files and lines that could not be read. */
  unread = 0;
  private config?: Config;
  private readonly seen = new Map<string, number>();

  constructor(
    private readonly home: string,
    /** Only a transcript needs it. */
    private readonly loadConfig: () => Config,
    private readonly onProblem: (message: string) => void,
  ) {}

  async *runs(names: string[]): AsyncGenerator<Run> {
    const paths =
      names.length > 0
        ? names.flatMap((name) => this.pathOf(name))
        : [sessionsFolder(this.home)].filter(existsSync);
    for (const source of paths.length > 0 ? findSources(paths, this.fail) : []) {
      try {
        yield* this.read(source);
      } catch (error) {
        if (!(error instanceof UsageError || error instanceof RangeError)) throw error;
        const message =
          error instanceof UsageError ? error.message : `Cannot judge ${source.path}: ${messageOf(error)}.`;
        if (source.isNamed) this.fail(message);
        else if (error instanceof NotATranscript) this.skipped++;
        else this.complain(message);
      }
    }
  }

  private readonly complain = (message: string): void => {
    this.unread++;
    this.onProblem(message);
  };

  private readonly fail = (message: string): void => {
    this.complain(message);
    this.hasFailed = true;
  };

  private pathOf(name: string): string[] {
    if (name === '-' || /[/\\]/.test(name) || existsSync(name)) return [name];
    try {
      return [journalPath(this.home, findSession(this.home, name.trim()))];
    } catch (error) {
      this.fail(`There is no file ${JSON.stringify(name)}. ${messageOf(error)}`);
      return [];
    }
  }

  private async *read({ path, bytes }: Source): AsyncGenerator<Run> {
    // A pipe, which has no size, can be read only once.
    if (bytes !== undefined && isJournal(path)) {
      const { entries, problems } = readJournal(path);
      for (const problem of problems) this.complain(problem);
      const id = basename(path, JOURNAL_EXTENSION);
      yield* this.fold(id, entries, isActive(this.home, id));
      return;
    }
    for await (const run of readRuns(path, { onProblem: this.complain })) {
      const { guard, prices } = (this.config ??= this.loadConfig());
      const priced = { ...run, turns: withCosts(run.turns, prices) };
      yield* this.fold(run.id, entriesOf(priced, judgeRun(run, guard)), false);
    }
  }

  private *fold(id: string, entries: Entry[], isRunning: boolean): Generator<Run> {
    // Files from several CI jobs often have one name.
    const copy = (this.seen.get(id) ?? 0) + 1;
    this.seen.set(id, copy);
    const { runs } = new Timelines().follow(entries);
    for (const [place, timeline] of runs.entries()) {
      const summary = summarise(timeline, copy > 1 ? `${id} (${copy})` : id, place);
      const isLive = isRunning && timeline === runs.at(-1);
      yield { timeline, report: reportOf(timeline, isLive ? whileLive(summary) : summary) };
    }
  }
}
