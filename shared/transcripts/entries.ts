import type { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { MAIN_AGENT } from '../protocol/stream';
import { turnEvents, verdictEvents } from './events';
import type { TranscriptRun } from './format';
import { isNeutral, type JudgedRun } from './judge';

/** What the guard made of the turn at `index`. */
export function verdictEntries(
  place: { agent: string; turn: number },
  { verdicts, stops }: JudgedRun,
  index: number,
): Pick<MarkedEntry, 'event' | 'isStop'>[] {
  const verdict = verdicts[index];
  if (!verdict || isNeutral(verdict)) return [];
  const events = verdictEvents(place, verdict);
  const stop = stops.get(place.agent) === index + 1 ? events.at(-1) : undefined;
  return events.map((event) => (event === stop ? { event, isStop: true } : { event }));
}

/**
 * A judged transcript as entries, for the views. It has no `note`, since the agent was told nothing,
 * and no `result`, since a transcript does not say whether the work was good.
 */
export function entriesOf(
  { id = '', cwd = '', format, turns }: TranscriptRun & { format: string },
  judged: JudgedRun,
): MarkedEntry[] {
  const start: AgentEvent = {
    type: 'run_start',
    session_id: id,
    cwd,
    surface: 'replay',
    provider: format,
    model: turns.find(({ model }) => model)?.model ?? '',
    permission_mode: 'default',
    guard_mode: 'enforce',
  };
  const entries: MarkedEntry[] = [{ id: 1, at: turns[0]?.at ?? 0, event: start }];
  for (const [index, turn] of turns.entries()) {
    // Numbered through the whole run, as the verdicts' messages are.
    const place = { agent: turn.agent ?? MAIN_AGENT, turn: index + 1 };
    const at = turn.at ?? 0;
    const metering = turn.isCopy ? 'copy' : turn.metering;
    // A transcript says too little of a compaction to show it.
    for (const event of turnEvents(place, { ...turn, afterCompaction: false }))
      entries.push({ id: entries.length + 1, at, event, metering });
    for (const verdict of verdictEntries(place, judged, index))
      entries.push({ id: entries.length + 1, at, ...verdict });
  }
  return entries;
}
