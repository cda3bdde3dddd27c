// The runs that a report shows, one at a time, so that memory holds only one file.
import { basename } from 'node:path';
import type { Config } from '../../shared/config/schema';
import { isJournal } from '../../shared/journal/files';
import { JOURNAL_EXTENSION } from '../../shared/journal/format';
import { isActive } from '../../shared/journal/list';
import { readJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Proof } from '../../shared/protocol/proof';
import { entriesOf } from '../../shared/transcripts/entries';
import { judgeRun } from '../../shared/transcripts/judge';
import { readRuns } from '../../shared/transcripts/read';
import { reportOf, type RunReport, summarise, whileLive } from '../../shared/views/summary';
import { type Timeline, Timelines } from '../../shared/views/timeline';
import type { Inputs } from '../audit/inputs';
import type { Source } from '../audit/sources';
import { withCosts } from '../audit/spend';

export interface Run {
  report: RunReport;
  timeline: Timeline;
  events: AgentEvent[];
}

/** The events of each run, by its `run_start`. Those before the first have none. */
function eventsByStart(entries: Entry[]): Map<AgentEvent | undefined, AgentEvent[]> {
  let events: AgentEvent[] = [];
  const runs = new Map<AgentEvent | undefined, AgentEvent[]>([[undefined, events]]);
  for (const { event } of entries) {
    if (event.type === 'run_start') runs.set(event, (events = []));
    events.push(event);
  }
  return runs;
}

export class Collection {
  private readonly seen = new Map<string, number>();

  constructor(
    private readonly inputs: Inputs,
    private readonly home: string,
    /** Only a transcript needs it. */
    private readonly config: () => Config,
  ) {}

  runs(): AsyncGenerator<Run> {
    return this.inputs.read((source) => this.read(source));
  }

  private async *read({ path, parts, bytes }: Source): AsyncGenerator<Run> {
    const onProblem = (message: string): void => this.inputs.complain(message);
    // A pipe, which has no size, can be read only once.
    if (bytes !== undefined && !parts && isJournal(path)) {
      const { entries, problems } = readJournal(path);
      problems.forEach(onProblem);
      const id = basename(path, JOURNAL_EXTENSION);
      yield* this.fold(id, entries, isActive(this.home, id));
      return;
    }
    for await (const run of readRuns(path, { onProblem }, parts)) {
      const { guard, prices } = this.config();
      const priced = { ...run, turns: withCosts(run.turns, prices) };
      yield* this.fold(run.id, entriesOf(priced, judgeRun(run, guard)), false, run.proof);
    }
  }

  /** A transcript's entries hold no result, so its `proof` comes beside them. */
  private *fold(id: string, entries: Entry[], isRunning: boolean, proof?: Proof): Generator<Run> {
    // Files from several CI jobs often have one name.
    const copy = (this.seen.get(id) ?? 0) + 1;
    this.seen.set(id, copy);
    const { runs } = new Timelines().follow(entries);
    const events = eventsByStart(entries);
    for (const [place, timeline] of runs.entries()) {
      const summary = summarise(timeline, copy > 1 ? `${id} (${copy})` : id, place);
      const isLive = isRunning && timeline === runs.at(-1);
      const report = reportOf(timeline, isLive ? whileLive(summary) : summary);
      yield {
        timeline,
        events: events.get(timeline.start) ?? [],
        report:
          proof && timeline === runs.at(-1)
            ? { ...report, proof, summary: { ...report.summary, level: proof.level } }
            : report,
      };
    }
  }
}
