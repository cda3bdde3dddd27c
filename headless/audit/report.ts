// What the audit says of one run.
import type { Config } from '../../shared/config/schema';
import type { Finding } from '../../shared/guard/types';
import { isBeingWritten } from '../../shared/journal/list';
import { replayOf } from '../../shared/runs/replay';
import { judgeRun } from '../../shared/transcripts/judge';
import type { NamedRun } from '../../shared/transcripts/read';
import { lacksResults } from '../../shared/transcripts/turns';
import { type RunSummary, type Spends, spendsOf, summariesOf } from '../../shared/views/summary';
import { Timelines } from '../../shared/views/timeline';
import { titleOf } from '../../shared/views/words';
import { jsonLine } from '../output/harmless';
import { spendJson } from '../output/spend-json';

export interface RunReport extends Spends {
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
  /** Turns that a rewind left behind. They are paid for, but not judged again. */
  goneBack: number;
  /** For a session of our own: its runs as they happened. */
  recorded: RunSummary[];
}

export function reportOn(run: NamedRun, file: string, { guard, prices }: Config, home: string): RunReport {
  const { id, format, turns, history = [] } = run;
  const judged = judgeRun(run, guard);
  const findings: RunReport['findings'] = [];
  const isLive =
    history.length > 0 && history.at(-1)?.event.type !== 'result' && isBeingWritten(home, file, id);
  const left = history.flatMap(({ event, isGoneBack }) =>
    isGoneBack && event.type === 'reply' && event.purpose === 'turn' ? event : [],
  );
  let calls = left.reduce((sum, reply) => sum + reply.calls.length, 0);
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
    task: task && titleOf(task),
    turns: turns.length + left.length,
    calls,
    copied: turns.filter(({ isCopy }) => isCopy).length,
    unanswered: turns.filter((turn) => !turn.isCopy && lacksResults(turn)).length,
    findings,
    stoppedAt: judged.stoppedAt,
    goneBack: left.length,
    recorded: summariesOf(new Timelines().follow(history).runs, { session: id, isLive }),
    ...spendsOf(new Timelines().follow(replayOf(run, judged, prices)).runs.flatMap(({ steps }) => steps)),
  };
}

export function reportLine(report: RunReport): string {
  const { id, format, file, calls, findings, stoppedAt, recorded } = report;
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
    spend: spendJson(report),
    gone_back_turns: report.goneBack,
    recorded: recorded.map(({ run, ending, byRule }) => ({
      run,
      ending,
      findings: Object.fromEntries(byRule),
    })),
  });
}
