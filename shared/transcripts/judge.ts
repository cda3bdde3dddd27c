import { Replay } from '../guard/replay';
import type { GuardSettings } from '../guard/settings';
import type { Verdict } from '../guard/types';
import type { TranscriptRun, TranscriptTurn } from './format';

export interface JudgedRun {
  /** One a turn. None once the turn's agent, or the whole run, would have been stopped. */
  verdicts: (Verdict | undefined)[];
  /** The turn after whose results the run would have been ended. A stuck subagent does not end it. */
  stoppedAt: number | null;
}

/** An answer, talk or a to-do update is not meant to bring anything new, so it is no waste unless the guard objects. */
export function isNeutral(
  { steps, reply = 'text' }: TranscriptTurn,
  { progress, onlyBookkeeping, findings }: Verdict,
): boolean {
  if (progress || findings.length > 0) return false;
  return steps.length === 0 ? reply === 'text' : onlyBookkeeping;
}

/** Replays a run with a guard for each agent. Turns are numbered from 1 through the whole run, subagents included. */
export function judgeRun({ turns }: TranscriptRun, settings: GuardSettings): JudgedRun {
  const replays = new Map<string | undefined, Replay>();
  const main = new Replay(settings);
  replays.set(undefined, main);
  const verdicts = turns.map((turn, index) => {
    if (main.stoppedAt !== undefined) return undefined;
    const replay = replays.get(turn.agent) ?? new Replay(settings);
    replays.set(turn.agent, replay);
    // So that the guard's own messages name turns as the whole run counts them.
    replay.turn = index;
    return replay.next(turn);
  });
  return { verdicts, stoppedAt: main.stoppedAt ?? null };
}
