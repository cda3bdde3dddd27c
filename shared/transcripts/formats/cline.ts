import * as z from 'zod';
import { Blocks } from '../blocks';
import { Amount, Count, fieldOf, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun } from '../format';
import { type OpenReply, Recording, type Result } from '../recording';
import { REJECTED, textOf } from '../turns';

const Metrics = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cacheReadTokens: Count,
  cacheWriteTokens: Count,
  cost: Amount,
});
const Message = z.object({
  id: Text,
  role: z.string(),
  content: Blocks,
  ts: Amount,
  modelInfo: maybe(z.object({ id: Text })),
  metrics: maybe(Metrics),
  metadata: maybe(z.object({ kind: Text, userRunSpan: Amount })),
});
const Mark = z.object({
  version: z.number(),
  agent: z.string(),
  sessionId: z.string(),
  updated_at: z.string(),
});
const Session = z.object({
  version: z.literal(1, 'only version 1 of Cline’s sessions is known'),
  sessionId: z.string(),
  messages: z.array(Message),
});
/** Of one command, file or search. */
const Outcome = z.object({ result: z.unknown(), error: Text, success: z.boolean() });

const EXIT = /^\[Command exited with code (-?\d+)\]\n?/;

/** One call may run several commands or read several files, each with its own outcome. */
function itemsOf(tool: string, input: unknown): unknown[] {
  const [field, key] = tool === 'run_commands' ? ['commands', 'command'] : ['files', 'path'];
  const items = tool === 'run_commands' || tool === 'read_files' ? fieldOf(input, field) : undefined;
  if (!Array.isArray(items) || items.length === 0) return [input];
  return items.map((item: unknown) => (typeof item === 'string' ? { [key]: item } : item));
}

/** A list of outcomes is stored as it is, and a single one as JSON text. */
function outcomesOf(content: unknown): z.infer<typeof Outcome>[] | undefined {
  try {
    const value: unknown = typeof content === 'string' ? JSON.parse(content) : content;
    return z.array(Outcome).min(1).safeParse([value].flat()).data;
  } catch {
    return undefined;
  }
}

function resultOf(outcomes: z.infer<typeof Outcome>[]): Result {
  const text = outcomes.map(({ result, error }) => textOf(result) || (error ?? '')).join('\n');
  const exit = EXIT.exec(text);
  const isError = outcomes.some(({ success }) => !success);
  return { output: text.replace(EXIT, ''), isError, exitCode: exit ? Number(exit[1]) : undefined };
}

function plainResult(content: unknown, isError: boolean): Result {
  const output = textOf(content) || JSON.stringify(content ?? '');
  return isError && /(?:denied|rejected) by (?:the )?user/i.test(output)
    ? { output, refusal: REJECTED }
    : { output, isError };
}

function read(value: unknown): TranscriptRun {
  const { sessionId, messages } = Session.parse(value);
  const recording = new Recording();
  const batches = new Map<string | undefined, OpenReply['calls']>();
  for (const { id: origin, role, content, ts, modelInfo, metrics, metadata } of messages) {
    const text = textOf(content);
    if (role === 'assistant') {
      const reply = Object.assign(recording.reply({ model: modelInfo?.id }), { text, at: ts, origin });
      if (metrics?.cost) reply.cost = metrics.cost;
      reply.usage = metrics && {
        input_tokens: metrics.inputTokens,
        output_tokens: metrics.outputTokens,
        cache_read_tokens: metrics.cacheReadTokens,
        cache_write_tokens: metrics.cacheWriteTokens,
      };
      for (const { type, id, name = '', input } of content)
        if (type === 'tool_use')
          batches.set(
            id,
            itemsOf(name, input).map((args) => recording.call(reply, undefined, name, args)),
          );
      continue;
    }
    for (const block of content.filter(({ type }) => type === 'tool_result')) {
      const calls = batches.get(block.tool_use_id) ?? [];
      const outcomes = outcomesOf(block.content);
      for (const [index, call] of calls.entries())
        call.result = outcomes
          ? resultOf(outcomes.length === calls.length ? outcomes.slice(index, index + 1) : outcomes)
          : plainResult(block.content, block.is_error);
    }
    if (metadata?.kind?.startsWith('compaction')) recording.compacted();
    // Cline's own reminders span none of the person's requests.
    else if (text && metadata?.userRunSpan !== 0 && !text.startsWith('[SYSTEM]'))
      recording.message(text.replace(/<\/?user_input[^>]*>/g, ''));
  }
  return { id: sessionId, turns: recording.run()?.turns ?? [] };
}

/** `ID.messages.json`, which Cline's CLI and SDK write for each session and each subagent. */
export const cline: Format = {
  name: 'cline',
  title: 'Cline',
  recognises: (value) => Array.isArray(fieldOf(value, 'messages')) && Mark.safeParse(value).success,
  open: runPerRecord(read),
};
