// A recording as it would have gone under the guard, as entries for the figures.
import type { Config } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { entriesOf, verdictEntries } from '../transcripts/entries';
import type { JudgedRun } from '../transcripts/judge';
import type { NamedRun } from '../transcripts/read';
import { listCost, metered } from './metering';

/** Answers are judged by the checks, which a replay cannot run again. */
const isVerdict = (event: AgentEvent): boolean =>
  event.type === 'progress' || (event.type === 'guard' && event.rule !== 'readiness');

/** Our own history with the new verdicts in place of the old. A turn that has no new one keeps its progress. */
function rejudged(
  { turns, history = [] }: NamedRun,
  judged: JudgedRun,
  prices: Config['prices'],
): MarkedEntry[] {
  const places = new Map(turns.map(({ reply }, place) => [reply, place]));
  const isJudged = new Map<string, boolean>();
  let model: string | undefined;
  return history.flatMap((entry): MarkedEntry | MarkedEntry[] => {
    const { event } = entry;
    if (event.type === 'run_start' || event.type === 'model_change') model = event.model;
    if (event.type === 'compaction') model = event.rescue ?? model;
    if (event.type === 'run_start') return { ...entry, event: { ...event, surface: 'replay' } };
    if ('agent' in event && isVerdict(event) && isJudged.get(event.agent)) return [];
    if (event.type !== 'reply') return entry;
    const { agent, turn, usage, purpose } = event;
    const hasTokens = usage.input_tokens + usage.output_tokens > 0;
    const cost_usd = event.cost_usd ?? (hasTokens ? listCost({ model, usage }, prices) : null) ?? null;
    const place = places.get(event) ?? -1;
    if (purpose === 'turn') isJudged.set(agent, judged.verdicts[place] !== undefined);
    return [
      { ...entry, event: { ...event, cost_usd } },
      ...verdictEntries({ agent, turn }, judged, place).map((verdict) => ({ ...entry, ...verdict })),
    ];
  });
}

export function replayOf(run: NamedRun, judged: JudgedRun, prices: Config['prices']): MarkedEntry[] {
  if (run.history) return rejudged(run, judged, prices);
  return entriesOf({ ...run, turns: metered(run.turns, prices) }, judged);
}
