// The runs of any file, with the figures that every surface shows.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Config } from '../config/schema';
import { isJournal } from '../journal/files';
import { JOURNAL_EXTENSION } from '../journal/format';
import { isBeingWritten } from '../journal/list';
import { readJournal } from '../journal/read';
import type { MarkedEntry } from '../protocol/marked';
import { judgeRun } from '../transcripts/judge';
import { readRuns } from '../transcripts/read';
import { reportOf, type RunReport, summariesOf } from '../views/summary';
import { type Timeline, Timelines } from '../views/timeline';
import { Copies } from './copies';
import { replayOf } from './replay';

export interface Run {
  report: RunReport;
  timeline: Timeline;
}

export interface Reading {
  /** Where a live session holds its lock. */
  home: string;
  /** Asked only for another agent's transcript, which is judged whatever the guard's mode. */
  config: () => Pick<Config, 'guard' | 'prices'>;
  /** Something was damaged and left out. */
  onProblem: (message: string) => void;
  /** Share one among files, so that what a fork repeats counts once. */
  copies?: Copies;
  /** Makes a session's name unique among those of several files. */
  rename?: (session: string) => string;
}

/** A pipe can be read only once. What is wrong with a path is told when it is read. */
function isPlainJournal(path: string): boolean {
  try {
    return statSync(path).isFile() && isJournal(path);
  } catch {
    return false;
  }
}

/**
 * Our own runs come as they were recorded, in whatever form, and other agents' as the guard judges them.
 * `path` and `parts` are as for `readRuns`, and so are the errors.
 */
export async function* runsIn(path: string, reading: Reading, parts?: string[]): AsyncGenerator<Run> {
  const { home, config, onProblem, copies = new Copies(), rename = String } = reading;
  function* fold(session: string, entries: MarkedEntry[], file?: string): Generator<Run> {
    const { runs } = new Timelines().follow(entries);
    const last = runs.at(-1);
    const isOpen = last && !last.result && !last.isReplay;
    const isLive = isOpen && isBeingWritten(home, path, last.start?.session_id);
    const summaries = summariesOf(runs, { session: rename(session), file, isLive });
    for (const [place, summary] of summaries.entries()) {
      const timeline = runs[place];
      if (timeline) yield { timeline, report: reportOf(timeline, summary) };
    }
  }

  if (path !== '-' && !parts && isPlainJournal(path)) {
    const { history, problems } = readJournal(path);
    problems.forEach(onProblem);
    yield* fold(basename(path, JOURNAL_EXTENSION), history);
    return;
  }
  const file = path === '-' ? undefined : path;
  for await (const run of readRuns(path, { onProblem }, parts)) {
    if (run.history) {
      yield* fold(run.id, run.history, file);
      continue;
    }
    const { guard, prices } = config();
    copies.mark(run);
    yield* fold(run.id, replayOf(run, judgeRun(run, { ...guard, mode: 'enforce' }), prices), file);
  }
}
