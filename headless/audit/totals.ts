import type { RunReport } from './report';
import { addTo, noSpend, type RunSpend } from './spend';

const WORST_KEPT = 5;

export interface Group {
  runs: number;
  stopped: number;
  spend: RunSpend;
}

const emptyGroup = (): Group => ({ runs: 0, stopped: 0, spend: noSpend() });

/** Stopped runs first, then by tokens, which every run has; its cost may be unknown. */
function worseFirst(a: RunReport, b: RunReport): number {
  const wasted = ({ spend }: RunReport): number => spend.idle.tokens + spend.afterStop.tokens;
  return Number(b.stoppedAt !== null) - Number(a.stoppedAt !== null) || wasted(b) - wasted(a);
}

/** Sums over any number of runs, in constant space. */
export class Totals {
  readonly all = emptyGroup();
  readonly byFormat = new Map<string, Group>();
  readonly byRule = new Map<string, { findings: number; runs: number; stops: number }>();
  worst: RunReport[] = [];
  copied = 0;
  unanswered = 0;

  add(report: RunReport): void {
    const { format, findings, stoppedAt, spend } = report;
    this.copied += report.copied;
    this.unanswered += report.unanswered;
    const own = this.byFormat.get(format) ?? emptyGroup();
    this.byFormat.set(format, own);
    for (const group of [this.all, own]) {
      group.runs++;
      if (stoppedAt !== null) group.stopped++;
      for (const part of ['total', 'idle', 'afterStop'] as const) addTo(group.spend[part], spend[part]);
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
