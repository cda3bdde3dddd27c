import * as z from 'zod';
import type { RecordedCall } from '../format';
import { paired, spendOf } from '../chat';
import { Amount, Anything, maybe, Text, timeOf } from '../fields';
import { type Format, runPerRecord, type TranscriptRun, type TranscriptTurn } from '../format';
import { isNudge, unwrapped } from '../harness';
import { recordedCall, textOf, turnOf } from '../turns';
import { readOwnTrajectory } from './atif-headway';

const Mark = z.object({ schema_version: z.string().startsWith('ATIF-') });
const Entry = z.object({
  source: z.string(),
  message: Anything,
  timestamp: Text,
  model_name: Text,
  tool_calls: z
    .array(z.object({ tool_call_id: Text, function_name: z.string(), arguments: Anything }))
    .nullish(),
  observation: maybe(z.object({ results: z.array(z.object({ source_call_id: Text, content: Anything })) })),
  metrics: maybe(
    z.object({ prompt_tokens: Amount, completion_tokens: Amount, cached_tokens: Amount, cost_usd: Amount }),
  ),
  extra: maybe(z.object({ context_management: maybe(z.object({})) })),
});
type Entry = z.infer<typeof Entry>;
const Trajectory = z.object({
  session_id: Text,
  agent: maybe(z.object({ model_name: Text })),
  steps: z.array(Entry),
});

const SUMMARY = /^.{0,40}\b(?:summari[sz]|compact|condens)/i;
const SCREEN_TITLE = /^(?:New Terminal Output|Current Terminal Screen):\s*/;
const PROMPT_LINE = /^[\w-]+@[\w.-]+:[^\n#$]*[#$](?: .*)?$\n?/gm;

export const atif: Format = {
  name: 'atif',
  title: 'ATIF',
  recognises: (value) => Mark.safeParse(value).success,
  open: runPerRecord((value) => readOwnTrajectory(value) ?? read(value)),
};

function read(value: unknown): TranscriptRun {
  const { session_id, agent, steps } = Trajectory.parse(value);
  const turns: TranscriptTurn[] = [];
  let before: Partial<TranscriptTurn> = {};
  let handoff = false;
  for (const entry of steps) {
    const text = textOf(entry.message);
    if (entry.source === 'agent') {
      const model = entry.model_name ?? agent?.model_name;
      turns.push(
        turnOf(text, stepsOf(entry), { ...before, ...spent(entry), model, at: timeOf(entry.timestamp) }),
      );
      before = {};
      handoff = false;
    } else if (entry.source === 'user') {
      // The message that follows a summary hands it over.
      if (!handoff && !isNudge(text)) before.user = text;
      handoff = false;
    } else if (entry.extra?.context_management || (turns.length > 0 && SUMMARY.test(text))) {
      before.afterCompaction = handoff = true;
    }
  }
  return { id: session_id, turns };
}

function stepsOf({ tool_calls, observation }: Entry): RecordedCall[] {
  const calls = (tool_calls ?? []).map((call) => ({ id: call.tool_call_id, call }));
  const results = (observation?.results ?? []).map(({ source_call_id, content }) => ({
    id: source_call_id,
    text: withoutPrompts(textOf(content)),
  }));
  // A terminal agent sees one screen after all its calls.
  const shared = results.findLast(({ id }) => id === undefined);
  const own = paired(calls, results);
  return calls.map(({ call }, index) => {
    const result = own[index] ?? shared;
    return recordedCall(call.function_name, call.arguments, result && unwrapped(result.text));
  });
}

function withoutPrompts(text: string): string {
  return SCREEN_TITLE.test(text) ? text.replace(SCREEN_TITLE, '').replace(PROMPT_LINE, '').trimEnd() : text;
}

function spent({ metrics }: Entry): Partial<TranscriptTurn> {
  const { prompt_tokens, completion_tokens, cached_tokens, cost_usd: cost } = metrics ?? {};
  if (prompt_tokens === undefined) return { cost };
  return { cost, ...spendOf({ prompt_tokens, completion_tokens, cache_read_input_tokens: cached_tokens }) };
}
