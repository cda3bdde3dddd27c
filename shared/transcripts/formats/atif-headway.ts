// Our own trajectories keep in `extra` what ATIF has no field for: how each call ended, and what it changed.
import * as z from 'zod';
import { Proof } from '../../protocol/proof';
import { MAIN_AGENT } from '../../protocol/stream';
import { Amount, maybe, Text, timeOf } from '../fields';
import type { TranscriptRun } from '../format';
import { headway } from './headway';

const Fields = z.record(z.string(), z.unknown());
const Step = z.object({
  source: z.string(),
  message: z.string(),
  timestamp: Text,
  tool_calls: z
    .array(z.object({ tool_call_id: z.string(), function_name: z.string(), arguments: Fields }))
    .default([]),
  observation: z
    .object({
      results: z.array(z.object({ source_call_id: z.string(), content: z.string(), extra: Fields })),
    })
    .optional(),
  metrics: z
    .object({
      prompt_tokens: Amount,
      completion_tokens: Amount,
      cached_tokens: Amount,
      cost_usd: Amount,
      extra: Fields,
    })
    .optional(),
  extra: Fields.default({}),
});
const Trajectory = z.object({
  session_id: z.string(),
  agent: z.object({ name: z.literal('headway'), model_name: Text }),
  steps: z.array(Step),
  extra: maybe(z.object({ result: z.object({ proof: Proof }) })),
});

function eventsOf({
  source,
  message: text,
  tool_calls,
  observation,
  metrics,
  extra,
}: z.infer<typeof Step>): object[] {
  if (source === 'user') return [{ type: 'user', text }];
  if (!metrics) return extra.context_management ? [{ ...extra, type: 'compaction', text }] : [];
  const calls = tool_calls.map(({ tool_call_id: id, function_name: name, arguments: given }) => ({
    id,
    name,
    arguments: typeof given._raw === 'string' ? given._raw : JSON.stringify(given),
  }));
  const usage = {
    ...metrics.extra,
    input_tokens: metrics.prompt_tokens,
    output_tokens: metrics.completion_tokens,
    cache_read_tokens: metrics.cached_tokens,
  };
  const { turn, progress } = extra;
  return [
    { ...extra, type: 'reply', text, reasoning: [], calls, usage, cost_usd: metrics.cost_usd ?? null },
    ...(observation?.results ?? []).map((result) => ({
      ...result.extra,
      type: 'tool_result',
      turn,
      call_id: result.source_call_id,
      text: result.content,
    })),
    ...(progress ? [{ ...progress, type: 'progress', turn }] : []),
  ];
}

/** The main agent's turns, read as its journal would be. Undefined for another agent's trajectory. */
export function readOwnTrajectory(value: unknown): TranscriptRun | undefined {
  const { data } = Trajectory.safeParse(value);
  if (!data) return undefined;
  const reader = headway.open();
  for (const step of data.steps)
    for (const event of eventsOf(step))
      reader.add({ line: 1, value: { ...event, agent: MAIN_AGENT, at: timeOf(step.timestamp) } });
  const turns = reader.end()?.turns ?? [];
  for (const turn of turns) turn.model ??= data.agent.model_name;
  return { id: data.session_id, turns, ...(data.extra && { proof: data.extra.result.proof }) };
}
