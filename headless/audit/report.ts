// What the audit says of one run.
import type { Config } from '../../shared/config/schema';
import type { Finding } from '../../shared/guard/types';
import { judgeRun } from '../../shared/transcripts/judge';
import type { NamedRun } from '../../shared/transcripts/read';
import { lacksResults } from '../../shared/transcripts/turns';
import { jsonLine } from '../output/harmless';
import { type Amount, type RunSpend, spendOf } from './spend';

export interface RunReport {
  id: string;
  format: string;
  file: string;
  /** The person's latest message before the guard's last finding. */
  task?: string;
  turns: number;
  calls: number;
  /** Turns that an earlier run had, which are no part of `spend`. */
  copied: number;
  /** Turns that were not judged, since their calls have no results. */
  unanswered: number;
  findings: (Finding & { turn: number; agent?: string })[];
  stoppedAt: number | null;
  spend: RunSpend;
}

export function reportOn(run: NamedRun, file: string, { guard, prices }: Config): RunReport {
  const { id, format, turns } = run;
  const judged = judgeRun(run, guard);
  const findings: RunReport['findings'] = [];
  let calls = 0;
  let asked: string | undefined;
  let task: string | undefined;
  turns.forEach(({ steps, user, agent }, index) => {
    calls += steps.length;
    if (user && (agent === undefined || asked === undefined)) asked = user;
    for (const finding of judged.verdicts[index]?.findings ?? []) {
      findings.push({ ...finding, turn: index + 1, agent });
      task = asked;
    }
  });
  return {
    id,
    format,
    file,
    task,
    turns: turns.length,
    calls,
    copied: turns.filter(({ isCopy }) => isCopy).length,
    unanswered: turns.filter((turn) => !turn.isCopy && lacksResults(turn)).length,
    findings,
    stoppedAt: judged.stoppedAt,
    spend: spendOf(turns, judged, prices),
  };
}

const amountJson = ({ turns, tokens, cost, unpriced }: Amount): object => ({
  turns,
  tokens,
  cost_usd: unpriced > 0 ? null : Number(cost.toFixed(6)),
});

export function reportLine(report: RunReport): string {
  const { id, format, file, calls, findings, stoppedAt, spend } = report;
  return jsonLine({
    type: 'audit',
    id,
    format,
    num_turns: report.turns,
    num_calls: calls,
    copied_turns: report.copied,
    turns_without_results: report.unanswered,
    findings: findings.map(({ turn, rule, action, message, turns, agent }) => ({
      turn,
      rule,
      action,
      message,
      turns,
      agent,
    })),
    stopped_at: stoppedAt,
    file,
    spend: {
      estimated: spend.total.estimated > 0,
      total: amountJson(spend.total),
      without_progress: amountJson(spend.idle),
      after_stop: amountJson(spend.afterStop),
    },
  });
}
