// Our own trajectories keep in `extra` what ATIF has no field for: how each call ended, and what it changed.
import * as z from 'zod';
import { Result } from '../../protocol/result';
import { MAIN_AGENT, NO_USAGE } from '../../protocol/stream';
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
      results: z.array(
        z.object({
          source_call_id: z.string(),
          content: z.string(),
          subagent_trajectory_ref: z.array(z.object({ trajectory_id: z.string() })).default([]),
          extra: Fields,
        }),
      ),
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
  subagent_trajectories: z.array(z.object({ trajectory_id: z.string(), steps: z.array(Step) })).default([]),
  extra: maybe(z.object({ result: Fields, guard: maybe(z.object({ mode: Text })) })),
});
type Step = z.infer<typeof Step>;

/** `subagent` gives the events of a subagent, which come before the result of the call that started it. */
function eventsOf(
  { source, message: text, tool_calls, observation, metrics, extra }: Step,
  subagent: (trajectoryId: string) => object[],
): object[] {
  if (source === 'user') return [{ type: 'user', text }];
  if (extra.note === 'guard') return [{ type: 'note', source: 'guard', text }];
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
  const { turn, progress, guard } = extra;
  return [
    { ...extra, type: 'reply', text, reasoning: [], calls, usage, cost_usd: metrics.cost_usd ?? null },
    ...(observation?.results ?? []).flatMap((result) => [
      ...result.subagent_trajectory_ref.flatMap(({ trajectory_id }) => subagent(trajectory_id)),
      { ...result.extra, type: 'tool_result', turn, call_id: result.source_call_id, text: result.content },
    ]),
    ...(progress ? [{ ...progress, type: 'progress', turn }] : []),
    ...(z.array(Fields).safeParse(guard).data ?? []).map((finding) => ({ ...finding, type: 'guard' })),
  ];
}

/** Read as its journal would be. Undefined for another agent's trajectory. */
export function readOwnTrajectory(value: unknown): TranscriptRun | undefined {
  const { data } = Trajectory.safeParse(value);
  if (!data) return undefined;
  const { session_id, steps, extra } = data;
  const unread = new Map(data.subagent_trajectories.map((own) => [own.trajectory_id, own.steps]));
  const thread = (agent: string, own: Step[]): object[] =>
    own.flatMap((step) =>
      eventsOf(step, subagent).map((event) => ({ agent, at: timeOf(step.timestamp), ...event })),
    );
  function subagent(id: string): object[] {
    const own = unread.get(id) ?? [];
    unread.delete(id);
    return thread(id.replace(`${session_id}/`, ''), own);
  }
  const start = {
    type: 'run_start',
    at: timeOf(steps[0]?.timestamp),
    session_id,
    cwd: '',
    surface: 'headless',
    provider: '',
    model: data.agent.model_name ?? '',
    permission_mode: 'default',
    guard_mode: extra?.guard?.mode ?? '',
  };
  // Figures are summed from the replies, so the result needs none.
  const result = { ...extra?.result, type: 'result', session_id, usage: NO_USAGE, total_cost_usd: null };
  const events = [
    start,
    ...thread(MAIN_AGENT, steps),
    ...[...unread.keys()].flatMap(subagent),
    ...(Result.safeParse(result).success ? [result] : []),
  ];
  const reader = headway.open();
  for (const event of events) reader.add({ line: 1, value: event });
  return reader.end();
}
