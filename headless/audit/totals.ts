import { sumSpends, wastedOf } from '../../shared/views/figures';
import { countNames, type Counts, type Spends, sumCounts } from '../../shared/views/summary';
import type { RunReport } from './report';

const WORST_KEPT = 5;
const STOPS = ['error_stuck', 'error_blocked', 'error_unverified'];

export interface Group extends Spends {
  runs: number;
  stopped: number;
}

const emptyGroup = (): Group => ({ runs: 0, stopped: 0, ...sumSpends([]) });

/** Stopped runs first, then by tokens, which every run has; its cost may be unknown. */
function worseFirst(a: RunReport, b: RunReport): number {
  return (
    Number(b.stoppedAt !== null) - Number(a.stoppedAt !== null) || wastedOf(b).tokens - wastedOf(a).tokens
  );
}

/** Sums over any number of runs, in constant space. */
export class Totals {
  readonly all = emptyGroup();
  readonly byFormat = new Map<string, Group>();
  readonly byRule = new Map<string, { findings: number; runs: number; stops: number }>();
  worst: RunReport[] = [];
  copied = 0;
  unanswered = 0;
  goneBack = 0;
  /** The endings of our own runs that were stopped when they ran, in sessions that the replay does not stop. */
  stoppedLive: Counts = [];

  add(report: RunReport): void {
    const { format, findings, stoppedAt, recorded } = report;
    this.copied += report.copied;
    this.unanswered += report.unanswered;
    this.goneBack += report.goneBack;
    const endings = recorded.map(({ ending }) => ending).filter((ending) => STOPS.includes(ending));
    if (stoppedAt === null) this.stoppedLive = sumCounts([...this.stoppedLive, ...countNames(endings)]);
    const own = this.byFormat.get(format) ?? emptyGroup();
    this.byFormat.set(format, own);
    for (const group of [this.all, own]) {
      group.runs++;
      if (stoppedAt !== null) group.stopped++;
      Object.assign(group, sumSpends([group, report]));
    }
    if (findings.length === 0) return;
    for (const rule of new Set(findings.map((finding) => finding.rule))) {
      const count = this.byRule.get(rule) ?? { findings: 0, runs: 0, stops: 0 };
      this.byRule.set(rule, count);
      count.runs++;
      count.findings += findings.filter((finding) => finding.rule === rule).length;
      if (stoppedAt !== null && findings.at(-1)?.rule === rule) count.stops++;
    }
    this.worst = [...this.worst, report].sort(worseFirst).slice(0, WORST_KEPT);
  }
}
