import type { Step, Verdict } from '../guard/types';
import type { Entry } from '../protocol/entry';
import type { AgentEvent } from '../protocol/events';
import { MAIN_AGENT, NO_USAGE } from '../protocol/stream';
import type { TranscriptRun, TranscriptTurn } from './format';
import { isNeutral, type JudgedRun } from './judge';

interface Place {
  agent: string;
  turn: number;
}

function callEvents(place: Place, step: Step, index: number): AgentEvent[] {
  const call = { ...place, call_id: String(index), tool: step.tool };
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
      duration_ms: (step.seconds ?? 0) * 1000,
    },
  ];
}

function turnEvents(place: Place, { user, text, steps, usage, tokens, cost }: TranscriptTurn): AgentEvent[] {
  const reply: AgentEvent = {
    type: 'reply',
    ...place,
    purpose: 'turn',
    text,
    reasoning: [],
    calls: steps.map(({ tool, args }, index) => ({
      id: String(index),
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

function verdictEvents(place: Place, { progress, failingTests, findings }: Verdict): AgentEvent[] {
  return [
    { type: 'progress', ...place, progress, failing_tests: failingTests, counters: [] },
    ...findings.map((finding): AgentEvent => ({ type: 'guard', ...place, ...finding })),
  ];
}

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
      ...turnEvents(place, turn),
      ...(verdict && !isNeutral(turn, verdict) ? verdictEvents(place, verdict) : []),
    ])
      entries.push({ id: entries.length + 1, at: turn.at ?? 0, event });
  }
  return entries;
}
