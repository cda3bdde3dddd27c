// Another agent's turn as our events.
import { asJson } from '../guard/keys';
import { MAIN, type Monitor } from '../guard/monitor';
import { callOf } from '../guard/roles';
import type { Counter, Verdict } from '../guard/types';
import type { AgentEvent } from '../protocol/events';
import { NO_USAGE } from '../protocol/stream';
import type { RecordedCall, TranscriptTurn } from './format';

interface Place {
  agent: string;
  turn: number;
}

const callId = ({ agent, turn }: Place, index: number): string => `${agent}-${turn}-${index}`;

function callEvents(place: Place, step: RecordedCall, index: number): AgentEvent[] {
  const { agent, turn } = place;
  const { tool, role, path } = step;
  const call_id = callId(place, index);
  const named = callOf(tool, step.args);
  return [
    { type: 'tool_start', agent, turn, call_id, tool, subject: named.command ?? path ?? named.path ?? '' },
    {
      type: 'tool_result',
      agent,
      turn,
      call_id,
      tool,
      kind: step.outcome,
      text: step.output,
      exit_code: step.exitCode,
      refusal: step.refusal,
      role,
      path,
      changes: (step.changed ?? []).map((changed) => ({ path: changed, before: null, after: null })),
      duration_ms: Math.round((step.seconds ?? 0) * 1000),
    },
  ];
}

/** Gives the monitor one turn of an agent that has it to itself. */
export function verdictOn(monitor: Monitor, turn: number, recorded: TranscriptTurn): Verdict | undefined {
  return turnEvents({ agent: MAIN, turn }, recorded)
    .map((event) => monitor.observe(event))
    .at(-1);
}

export function turnEvents(
  place: Place,
  { user, afterMessage, afterCompaction, text, steps, usage, tokens, cost }: TranscriptTurn,
): AgentEvent[] {
  const { agent } = place;
  const reply: AgentEvent = {
    type: 'reply',
    ...place,
    purpose: 'turn',
    text,
    reasoning: [],
    calls: steps.map(({ tool, args }, index) => ({
      id: callId(place, index),
      name: tool,
      arguments: typeof args === 'string' ? args : asJson(args ?? {}),
    })),
    stop: 'end',
    usage: usage ?? { ...NO_USAGE, input_tokens: tokens ?? 0 },
    cost_usd: cost ?? null,
  };
  return [
    ...(user !== undefined || afterMessage ? [{ type: 'user', agent, text: user ?? '' } as const] : []),
    ...(afterCompaction
      ? [{ type: 'compaction', agent, text: '', keep: 0, tokens_before: 0, tokens_after: 0 } as const]
      : []),
    reply,
    ...steps.flatMap((step, index) => callEvents(place, step, index)),
  ];
}

export function verdictEvents(
  place: Place,
  { progress, onlyBookkeeping, failingTests, findings }: Verdict,
  counters: Counter[] = [],
): AgentEvent[] {
  return [
    {
      type: 'progress',
      ...place,
      progress,
      only_bookkeeping: onlyBookkeeping || undefined,
      failing_tests: failingTests,
      counters,
    },
    ...findings.map((finding): AgentEvent => ({ type: 'guard', ...place, ...finding })),
  ];
}
