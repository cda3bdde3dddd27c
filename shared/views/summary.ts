import type { Proof } from '../protocol/proof';
import { MAIN_AGENT } from '../protocol/stream';
import type { Attempts } from './attempt-words';
import { type ChangedFile, changedFilesOf } from './proof-words';
import { addSpend, NO_SPEND, type Spend } from './spend';
import type { Counts, RunSummary } from './summary-schema';
import type { Finding, Step, Timeline } from './timeline';
import { counted, spoken } from './words';

export type { Counts, RunSummary };

/** All that the page of one run draws. */
export interface RunReport {
  summary: RunSummary;
  reason: string;
  checks: { command: string; passed: boolean }[];
  proof?: Proof;
  files?: ChangedFile[];
  attempts?: Attempts;
  steps: Step[];
  findings: Finding[];
  /** For a replay: the spend after the guard would have stepped in for good. */
  avoidable?: Spend;
}

/** Largest first. */
export function sumCounts(pairs: Counts): Counts {
  const sums = new Map<string, number>();
  for (const [name, count] of pairs) sums.set(name, (sums.get(name) ?? 0) + count);
  return [...sums].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
}

export const countNames = (names: string[]): Counts => sumCounts(names.map((name) => [name, 1]));
export const findingCount = ({ byRule }: { byRule: Counts }): number =>
  byRule.reduce((sum, [, count]) => sum + count, 0);

const total = (steps: Step[]): Spend => steps.reduce((sum, { spend }) => addSpend(sum, spend), NO_SPEND);

export function summarise(timeline: Timeline, session: string, run: number): RunSummary {
  const { start, result, steps, findings, task, firstAt, lastAt } = timeline;
  // Rules that trip in one turn share one note, so they are one reminder.
  const reminders = (applies: (finding: Finding) => boolean): number =>
    new Set(findings.filter(applies).map(({ step }) => step)).size;
  return {
    session,
    run,
    task,
    ending:
      result?.subtype ?? (timeline.isReplay ? 'replay' : start?.surface === 'hooked' ? 'idle' : 'unfinished'),
    ...(result?.proof && { level: result.proof.level }),
    surface: start
      ? {
          interactive: 'editor',
          headless: 'headless',
          replay: start.provider,
          hooked: `${start.provider} (hooked)`,
        }[start.surface]
      : '',
    model: start?.model ?? '',
    cwd: start?.cwd ?? '',
    startedAt: firstAt || null,
    durationMs: result?.duration_ms || (firstAt ? lastAt - firstAt : null),
    spend: total(steps),
    withoutProgress: total(steps.filter(({ progress }) => progress === false)),
    byRule: countNames(findings.map(({ rule }) => rule)),
    byTool: countNames(findings.flatMap(({ tools }) => tools)),
    reminders: reminders(({ recovered }) => recovered !== undefined),
    recoveries: reminders(({ recovered }) => recovered === true),
  };
}

/** The summary of the last run of a session that a process still holds. */
export const whileLive = (summary: RunSummary): RunSummary =>
  ['unfinished', 'idle'].includes(summary.ending) ? { ...summary, ending: 'running' } : summary;

function replayReason({ stops }: Timeline): string {
  const stop = stops.get(MAIN_AGENT);
  const subagents = stops.size > 0 ? `, but ${counted(stops.size, 'subagent')} would have been` : '';
  const verdict = stop
    ? `would have been stopped at turn ${stop.turn} (${spoken(stop.rule)})`
    : `would not have been stopped${subagents}`;
  return `This run ${verdict}. It was judged afterwards: the agent was told none of these findings.`;
}

export function reportOf(timeline: Timeline, summary: RunSummary): RunReport {
  const { result, steps, findings } = timeline;
  if (timeline.isReplay) {
    const avoidable = total(steps.filter((step) => step.avoidable));
    return { summary, reason: replayReason(timeline), checks: [], steps, findings, avoidable };
  }
  return {
    summary,
    reason: result?.reason ?? '',
    checks: result?.checks ?? [],
    ...(result?.proof && { proof: result.proof, files: changedFilesOf(result) }),
    ...(result?.attempts && { attempts: result.attempts }),
    steps,
    findings,
  };
}
