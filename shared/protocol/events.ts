import * as z from 'zod';
import { Image, Reply } from './messages';
import { FileChange, Outcome, PermissionMode } from './outcome';
import { TestCounts } from './proof';
import { Attempt, Result } from './result';
import { Todo } from './todos';

/** `main`, or a subagent's name. */
const agent = z.string();
/** A model reply, counted from 1 per agent. */
const turn = z.number();
/** Of the model's server, where it has one. */
const host = z.string().optional();
const purpose = z.enum(['turn', 'wrap_up', 'compaction']);

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

/** Everything that happens in a session. Each view, and the model's history, is a fold over these. */
export const AgentEvent = z.discriminatedUnion('type', [
  /** One for each task or message that the session is given. A `result` ends it. */
  event('run_start', {
    session_id: z.string(),
    cwd: z.string(),
    /** `replay` is a transcript that the guard judged afterwards; `provider` then names its format. */
    surface: z.enum(['headless', 'interactive', 'replay', 'hooked']),
    provider: z.string(),
    model: z.string(),
    permission_mode: PermissionMode,
    guard_mode: z.string(),
  }),
  /** What an agent's requests begin with. A subagent names the call that started it. */
  event('agent_start', {
    agent,
    system: z.string(),
    tools: z.array(z.string()),
    call_id: z.string().optional(),
    /** If it gets stuck, it is given a fresh start. */
    can_rescue: z.boolean().optional(),
  }),
  /** A task or a person's message. `skill` is what its `/name` brought in. */
  event('user', { agent, text: z.string(), images: z.array(Image).optional(), skill: z.string().optional() }),
  /** The person has reviewed a plan, or chosen to go on after a pause. */
  event('feedback', { agent, on: z.enum(['plan', 'pause']) }),
  /** The host's words to the model. They join the last message, unless that is the model's own. */
  event('note', {
    agent,
    source: z.enum(['guard', 'plan', 'host']),
    text: z.string(),
    /** The instruction files that it holds. */
    instructions: z.array(z.string()).optional(),
  }),
  event('request', { agent, turn, purpose, host }),
  /** Live only. A `reply` or a `cut_off` repeats them whole. */
  event('delta', { agent, kind: z.enum(['text', 'reasoning']), text: z.string() }),
  /** What had come of a reply when its request failed or was stopped. It is for people: the model never sees it. */
  event('cut_off', { agent, text: z.string(), reasoning: z.array(z.object({ text: z.string() })) }),
  event('retry', { agent, attempt: z.number(), delay_ms: z.number(), reason: z.string() }),
  /** The run goes on with this model, since the one before is unavailable. */
  event('model_change', { model: z.string(), host }),
  /** The server refused the history, so the messages in [`from`, `to`) lose their images or reasoning. */
  event('omission', {
    agent,
    what: z.enum(['images', 'reasoning']),
    from: z.int().nonnegative(),
    to: z.int().nonnegative(),
    reason: z.string(),
  }),
  event('reply', { agent, turn, purpose, ...Reply.shape, cost_usd: z.number().nullable() }),
  /** `subject` is the call's command, path or pattern. */
  event('tool_start', { agent, turn, call_id: z.string(), tool: z.string(), subject: z.string() }),
  /** Live only: a running command's output. */
  event('tool_output', { agent, call_id: z.string(), text: z.string() }),
  event('tool_result', {
    agent,
    turn,
    call_id: z.string(),
    tool: z.string(),
    ...Outcome.shape,
    /** How much of `text` is the tool's own, if hooks or the editor added words. */
    output_length: z.number().optional(),
    /** A hash of the model's changes to the files so far, where the host can tell. */
    workspace: z.string().optional(),
    /** What the call was for, and its file, where the tool's name and arguments do not tell. */
    role: z.enum(['read', 'write']).optional(),
    path: z.string().optional(),
    /** The command, if it ran to its end. */
    command: z.string().optional(),
    /** The file that a file tool wrote, whether or not that changed it. */
    written: z.string().optional(),
    /** The model's work in this call, repeated from the `changes` events. */
    changes: z.array(FileChange),
    duration_ms: z.number(),
  }),
  /** The record of what changed, whoever did it. `call_id` is the call during which it was found. */
  event('changes', { changes: z.array(FileChange), call_id: z.string().optional() }),
  /** One finding. `turns` are those in which the thing repeated. */
  event('guard', {
    agent,
    turn,
    rule: z.string(),
    action: z.enum(['remind', 'refuse', 'wrap_up', 'rescue', 'pause', 'stop']),
    message: z.string(),
    turns: z.array(turn),
    /** Since the last progress. */
    spent: z
      .object({ turns: z.number(), tokens: z.number().optional(), cost: z.number().optional() })
      .optional(),
  }),
  /** The guard's reading after each batch of calls. */
  event('progress', {
    agent,
    turn,
    progress: z.boolean(),
    /** Such a turn is no waste, unless the guard objects to it. */
    only_bookkeeping: z.boolean().optional(),
    /** In the latest test run. */
    failing_tests: z.number().optional(),
    counters: z.array(z.object({ rule: z.string(), count: z.number(), threshold: z.number() })),
  }),
  event('todos', { agent, todos: z.array(Todo) }),
  /** `plan` is set when an approved plan ends plan mode. */
  event('mode', { mode: PermissionMode, plan: z.string().optional() }),
  /** From here on the history is `text`, as a user's message, and the last `keep` messages. */
  event('compaction', {
    agent,
    text: z.string(),
    keep: z.int().nonnegative(),
    /** For a fresh start of a stuck run: the model that goes on. */
    rescue: z.string().optional(),
    /** If the files have gone back too: the number of the attempt that begins. */
    attempt: z.number().optional(),
    tokens_before: z.number(),
    tokens_after: z.number(),
  }),
  event('check_start', { command: z.string() }),
  event('check', {
    command: z.string(),
    passed: z.boolean(),
    output: z.string(),
    /** It ran before the work. */
    baseline: z.boolean().optional(),
    /** Read from the whole output. The names of failing tests are kept for a baseline only. */
    tests: TestCounts.nullable().optional(),
    failing: z.array(z.string()).optional(),
    /** Likewise: how many failures are a file's or a hook's, and whether the runner counts only when one fails. */
    outside_tests: z.number().optional(),
    silent_on_success: z.boolean().optional(),
    duration_ms: z.number(),
  }),
  /** The checks ran with the change to these files taken back. */
  event('experiment', { paths: z.array(z.string()), passed: z.boolean(), duration_ms: z.number() }),
  /** One has ended. The record up to here gives its files. */
  event('attempt', Attempt.shape),
  /** The person went back: this entry's parent is not the line before it. */
  event('rewind', {
    /** They left the whole session instead. Its chain stays whole, so that it can be resumed. */
    to_start: z.boolean().optional(),
  }),
  event('warning', { message: z.string() }),
  Result,
]);
export type AgentEvent = z.infer<typeof AgentEvent>;
export type EventOf<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;
