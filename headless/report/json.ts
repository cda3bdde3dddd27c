// The report for a program: a line for each run.
import type { Run } from '../../shared/runs/read';
import { endingOf } from '../../shared/views/endings';
import { findingCount } from '../../shared/views/summary';
import { jsonLine } from '../output/harmless';
import { spendJson } from '../output/spend-json';

export class JsonReport {
  private readonly lines: string[] = [];

  add({ report: { summary, reason, proof, files } }: Run): void {
    const { session, run, task, ending, spend } = summary;
    this.lines.push(
      jsonLine({
        type: 'run',
        session_id: session,
        run,
        task,
        ending,
        reason,
        num_turns: spend.turns,
        tokens: spend.tokens,
        total_cost_usd: spend.cost,
        num_findings: findingCount(summary),
        proof: proof ?? null,
        files: files ?? null,
        ending_label: endingOf(summary).label,
        file: summary.file ?? null,
        guard_mode: summary.guardMode || null,
        stopped_at: summary.stop?.turn ?? null,
        gone_back: summary.goneBack ?? null,
        spend: spendJson(summary),
      }),
    );
  }

  render(): string {
    return this.lines.join('');
  }
}
