import type { Entry } from '../protocol/entry';
import type { AgentEvent } from '../protocol/events';
import { MAIN_AGENT } from '../protocol/stream';
import { turnEvents, verdictEvents } from './events';
import type { TranscriptRun } from './format';
import { isNeutral, type JudgedRun } from './judge';

/**
 * A judged transcript as entries, for the views. It has no `note`, since the agent was told nothing,
 * and no `result`, since a transcript does not say whether the work was good.
 */
export function entriesOf(
  { id = '', cwd = '', format, turns }: TranscriptRun & { format: string },
  { verdicts }: JudgedRun,
): Entry[] {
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
  const entries: Entry[] = [{ id: 1, at: turns[0]?.at ?? 0, event: start }];
  for (const [index, turn] of turns.entries()) {
    // Numbered through the whole run, as the verdicts' messages are.
    const place = { agent: turn.agent ?? MAIN_AGENT, turn: index + 1 };
    const verdict = verdicts[index];
    for (const event of [
      // A transcript says too little of a compaction, or of a message without words, to show either.
      ...turnEvents(place, { ...turn, afterMessage: false, afterCompaction: false }),
      ...(verdict && !isNeutral(verdict) ? verdictEvents(place, verdict) : []),
    ])
      entries.push({ id: entries.length + 1, at: turn.at ?? 0, event });
  }
  return entries;
}
