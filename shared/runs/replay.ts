// A recording as it would have gone under the guard, as entries for the figures.
import type { Config } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { entriesOf, verdictEntries } from '../transcripts/entries';
import type { JudgedRun } from '../transcripts/judge';
import type { NamedRun } from '../transcripts/read';
import { listCost, metered } from './metering';

const AFTER_TURN = new Set(['progress', 'reply', 'user', 'compaction']);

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
  const entries: MarkedEntry[] = [];
  /** A verdict waits for its turn's end, since the subagents of that turn come before it. */
  const waiting = new Map<string, MarkedEntry[]>();
  function release(agents: string[]): void {
    for (const agent of agents) {
      entries.push(...(waiting.get(agent) ?? []));
      waiting.delete(agent);
    }
  }
  let model: string | undefined;
  for (const entry of history) {
    let { event } = entry;
    if (event.type === 'model_change') model = event.model;
    if (event.type === 'compaction') model = event.rescue ?? model;
    if (event.type === 'run_start') {
      release([...waiting.keys()]);
      model = event.model;
      event = { ...event, surface: 'replay' };
    }
    if ('agent' in event && AFTER_TURN.has(event.type)) release([event.agent]);
    if ('agent' in event && isVerdict(event) && isJudged.get(event.agent)) continue;
    if (event.type === 'reply') {
      const { agent, turn, usage, purpose, cost_usd } = event;
      const place = places.get(event) ?? -1;
      if (purpose === 'turn') isJudged.set(agent, judged.verdicts[place] !== undefined);
      waiting.set(
        agent,
        verdictEntries({ agent, turn }, judged, place).map((verdict) => ({ ...entry, ...verdict })),
      );
      if (cost_usd === null && usage.input_tokens + usage.output_tokens > 0)
        event = { ...event, cost_usd: listCost({ model, usage }, prices) ?? null };
    }
    entries.push({ ...entry, event });
  }
  release([...waiting.keys()]);
  return entries;
}

export function replayOf(run: NamedRun, judged: JudgedRun, prices: Config['prices']): MarkedEntry[] {
  if (run.history) return rejudged(run, judged, prices);
  return entriesOf({ ...run, turns: metered(run.turns, prices) }, judged);
}
