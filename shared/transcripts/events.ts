// Another agent's turn as our events.
import type { Counter, Step, Verdict } from '../guard/types';
import type { AgentEvent } from '../protocol/events';
import { NO_USAGE } from '../protocol/stream';
import type { TranscriptTurn } from './format';

interface Place {
  agent: string;
  turn: number;
}

const callId = ({ agent, turn }: Place, index: number): string => `${agent}-${turn}-${index}`;

function callEvents(place: Place, step: Step, index: number): AgentEvent[] {
  const call = { ...place, call_id: callId(place, index), tool: step.tool };
  return [
    { type: 'tool_start', ...call, subject: step.command ?? step.path ?? '' },
    {
      type: 'tool_result',
      ...call,
      kind: step.outcome,
      text: step.output,
      exit_code: step.exitCode,
      refusal: step.refusal,
      changes: [],
      duration_ms: Math.round((step.seconds ?? 0) * 1000),
    },
  ];
}

export function turnEvents(
  place: Place,
  { user, text, steps, usage, tokens, cost }: TranscriptTurn,
): AgentEvent[] {
  const reply: AgentEvent = {
    type: 'reply',
    ...place,
    purpose: 'turn',
    text,
    reasoning: [],
    calls: steps.map(({ tool, args }, index) => ({
      id: callId(place, index),
      name: tool,
      arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
    })),
    stop: 'end',
    usage: usage ?? { ...NO_USAGE, input_tokens: tokens ?? 0 },
    cost_usd: cost ?? null,
  };
  return [
    ...(user === undefined ? [] : [{ type: 'user', agent: place.agent, text: user } as const]),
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
