import { Monitor } from '../guard/monitor';
import type { Limits } from '../guard/presets';
import type { GuardSettings } from '../guard/settings';
import type { Verdict } from '../guard/types';
import { MAIN_AGENT } from '../protocol/stream';
import { turnEvents } from './events';
import type { TranscriptRun } from './format';
import { lacksResults } from './turns';

export interface JudgedRun {
  /** One a turn. None once the turn's agent, or the whole run, would have been stopped. */
  verdicts: (Verdict | undefined)[];
  /** The turn after whose results the run would have been ended. A stuck subagent does not end it. */
  stoppedAt: number | null;
  /** Likewise for each agent that would have been ended. */
  stops: Map<string, number>;
}

/** For a turn that the guard does not judge: a final answer, a copy, or one without results. */
const UNJUDGED: Verdict = { progress: false, flaw: 'text', onlyBookkeeping: false, findings: [] };

/** An answer, talk or a to-do update is not meant to bring anything new, so it is no waste unless the guard objects. */
export function isNeutral({ progress, flaw, onlyBookkeeping, findings }: Verdict): boolean {
  return !progress && findings.length === 0 && (flaw === 'text' || onlyBookkeeping);
}

/** Judges a recording as if the model had ignored all advice. Turns are numbered through the whole run, subagents included. */
export function judgeRun({ turns }: TranscriptRun, settings: GuardSettings, limits?: Limits): JudgedRun {
  const monitor = new Monitor(settings, { replays: true, limits });
  const stops = new Map<string, number>();
  const verdicts = turns.map((turn, index) => {
    const agent = turn.agent ?? MAIN_AGENT;
    if (stops.has(MAIN_AGENT) || stops.has(agent)) return undefined;
    let verdict = UNJUDGED;
    if (turn.isCopy) return verdict;
    for (const event of turn.events ?? turnEvents({ agent, turn: index + 1 }, turn)) {
      // Calls without results say nothing about the model, but a message before them still counts.
      if (event.type === 'reply' && lacksResults(turn)) break;
      verdict = monitor.observe(event.type === 'reply' ? { ...event, turn: index + 1 } : event) ?? verdict;
    }
    // A person or a fresh start may have taken the run past its halt.
    const mayGoOn = verdict.halt?.action === 'pause' || verdict.halt?.action === 'rescue';
    if (verdict.halt && !(mayGoOn && index + 1 < turns.length)) stops.set(agent, index + 1);
    return verdict;
  });
  return { verdicts, stoppedAt: stops.get(MAIN_AGENT) ?? null, stops };
}
