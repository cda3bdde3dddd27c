import type { Proof } from '../protocol/proof';
import { MAIN_AGENT } from '../protocol/stream';
import type { Attempts } from './attempt-words';
import { type ChangedFile, changedFilesOf } from './proof-words';
import { type Spend, sumSpend } from './spend';
import type { Counts, RunSummary } from './summary-schema';
import type { Finding, Step, Timeline } from './timeline';
import { counted, folderName, spoken, uncoloured } from './words';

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
  /** Only for a replay: its summary's `afterStop`. */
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

export type Spends = Pick<RunSummary, 'spend' | 'withoutProgress' | 'afterStop'>;

export function spendsOf(steps: Step[]): Spends {
  const total = (some: Step[]): Spend => sumSpend(some.map(({ spend }) => spend));
  return {
    spend: total(steps),
    withoutProgress: total(steps.filter(({ progress, avoidable }) => progress === false && !avoidable)),
    afterStop: total(steps.filter(({ avoidable }) => avoidable)),
  };
}

/** What to call a run. Some transcripts do not hold the task. */
export const nameOf = ({ task, file, session }: RunSummary): string => task || folderName(file ?? session);

function goneBackOf({ entries }: Timeline): RunSummary['goneBack'] {
  const said = entries.filter(({ event }) => event.type === 'user' || event.type === 'reply');
  if (!said.some(({ isGoneBack }) => isGoneBack)) return undefined;
  return said.every(({ isGoneBack }) => isGoneBack) ? 'all' : 'part';
}

export function summarise(timeline: Timeline, session: string, run: number): RunSummary {
  const { start, result, steps, findings, task, firstAt, lastAt } = timeline;
  const stop = timeline.stops.get(MAIN_AGENT);
  const goneBack = goneBackOf(timeline);
  // Rules that trip in one turn share one note, so they are one reminder.
  const reminders = (applies: (finding: Finding) => boolean): number =>
    new Set(findings.filter(applies).map(({ step }) => step)).size;
  return {
    session,
    run,
    task,
    ending:
      result?.subtype ??
      (timeline.isReplay ? 'replay' : start?.surface === 'hooked' ? 'idle' : 'interrupted'),
    ...(!result && !timeline.isReplay && timeline.paused.size > 0 && { atPause: true }),
    ...(stop && { stop: { turn: stop.turn, rule: stop.rule } }),
    ...(goneBack && { goneBack }),
    guardMode: start?.guard_mode ?? '',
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
    ...spendsOf(steps),
    byRule: countNames(findings.map(({ rule }) => rule)),
    byTool: countNames(findings.flatMap(({ tools }) => tools)),
    reminders: reminders(({ recovered }) => recovered !== undefined),
    recoveries: reminders(({ recovered }) => recovered === true),
  };
}

/** The summary of the last run of a session that a process still holds. */
export function whileLive(summary: RunSummary): RunSummary {
  const { ending, atPause, startedAt } = summary;
  if (ending !== 'interrupted' && ending !== 'idle') return summary;
  const durationMs = startedAt === null ? null : Math.max(0, Date.now() - startedAt);
  return { ...summary, ending: atPause ? 'paused' : 'running', durationMs };
}

/** Of one session's runs. `isLive` says that a process still holds it. */
export function summariesOf(
  runs: Timeline[],
  { session, file, isLive }: { session: string; file?: string; isLive?: boolean },
): RunSummary[] {
  return runs.map((timeline, place) => {
    const summary = { ...summarise(timeline, session, place), ...(file !== undefined && { file }) };
    return isLive && place === runs.length - 1 ? whileLive(summary) : summary;
  });
}

function openReason({ start, findings }: Timeline, { ending, session }: RunSummary): string {
  if (ending === 'paused') return `The guard has paused it. ${findings.at(-1)?.message ?? ''}`;
  if (ending !== 'interrupted') return '';
  const resume = `headless-runner --resume ${start?.session_id ?? session} "Go on"`;
  return `It left no result: its process was killed, or the record ends early. To go on with it: ${resume}`;
}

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
    const avoidable = summary.afterStop;
    return { summary, reason: replayReason(timeline), checks: [], steps, findings, avoidable };
  }
  return {
    summary,
    reason: result ? uncoloured(result.reason) : openReason(timeline, summary),
    checks: result?.checks ?? [],
    ...(result?.proof && { proof: result.proof, files: changedFilesOf(result) }),
    ...(result?.attempts && { attempts: result.attempts }),
    steps,
    findings,
  };
}
