import * as z from 'zod';
import { Blocks } from '../blocks';
import { Amount, Count, fieldOf, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun } from '../format';
import { demandPaired } from '../legible';
import { type OpenReply, Recording, type Result, say } from '../recording';
import { DENIED, REJECTED, textOf } from '../turns';

const Message = z.object({
  role: z.string(),
  content: Blocks,
  ts: Amount,
  modelInfo: maybe(z.object({ modelId: Text })),
  metrics: maybe(
    z.object({ tokens: maybe(z.object({ prompt: Count, completion: Count, cached: Count })), cost: Amount }),
  ),
});
type Message = z.infer<typeof Message>;

/** What Cline adds to every message. It has the time, so it always looks new. */
const ASIDE = /<environment_details>[^]*?<\/environment_details>|^\s*# (?:TODO LIST|task_progress)[^]*/g;
const THINKING = /<(think(?:ing)?)>[^]*?<\/\1>/g;
const XML_CALL = /<([a-z]+(?:_[a-z]+)+)>\s*(<\w+>[^]*?|)<\/\1>/g;
const XML_ARGUMENT = /<(\w+)>([^]*?)<\/\1>/g;
const HEADER = /^\[(\w+)[^]*?\] Result:\n?/;
const PERSON =
  /(?:^|feedback[^\n]*\n|:\n(?=<user_message>))<(task|feedback|answer|user_message)>([^]*?)<\/\1>/g;
/** These speak to the person, so they are an answer and no work. */
const TALK = /^(?:attempt_completion|ask_followup_question|plan_mode_respon(?:d|se))$/;

function resultOf(output: string): Result {
  if (output.startsWith('The user denied this operation')) return { output, refusal: REJECTED };
  if (/^(?:The tool execution failed[^]{0,50})?Access to .* is blocked by the \.clineignore/.test(output))
    return { output, refusal: DENIED };
  const exit = /^Command (?:failed with|executed[^\n]*?) \(?exit code (-?\d+)/.exec(output);
  const isError = output.startsWith('The tool execution failed');
  return { output, isError, exitCode: exit ? Number(exit[1]) : undefined };
}

function xmlCalls(text: string): { name: string; input: object; id?: string }[] {
  return [...text.matchAll(XML_CALL)].map(([, name = '', body = '']) => ({
    name,
    input: Object.fromEntries(
      [...body.matchAll(XML_ARGUMENT)].map(([, key = '', value = '']) => [key, value.trim()]),
    ),
  }));
}

function addReply(recording: Recording, { content, ts, modelInfo, metrics }: Message): void {
  const reply = Object.assign(recording.reply({ model: modelInfo?.modelId }), { at: ts });
  const text = textOf(content).replace(THINKING, '');
  const native = content.filter(({ type }) => type === 'tool_use');
  say(reply, text.replace(XML_CALL, '').trim());
  for (const { id, name = '', input } of native.length > 0 ? native : xmlCalls(text)) {
    // The to-do list rides on any call, and would make the same call look new.
    const args = Object.entries(input ?? {}).filter(([key]) => key !== 'task_progress');
    if (TALK.test(name)) say(reply, textOf(args[0]?.[1]));
    else if (name === 'summarize_task') recording.compacted();
    else recording.call(reply, id, name, Object.fromEntries(args));
  }
  if (metrics?.cost) reply.cost = metrics.cost;
  reply.usage = metrics?.tokens && {
    input_tokens: metrics.tokens.prompt + metrics.tokens.cached,
    output_tokens: metrics.tokens.completion,
    cache_read_tokens: metrics.tokens.cached,
    cache_write_tokens: 0,
  };
}

/** A result is a block of its own, or text under a header that names the tool. The header may be a block by itself. */
function addResults(recording: Recording, { content }: Message): void {
  const waiting = (tool?: string): OpenReply['calls'][number] | undefined =>
    recording.last?.calls.find((call) => !call.result && (tool === undefined || call.tool === tool));
  const texts = content.map((block) =>
    textOf(block.content ?? block)
      .replace(ASIDE, '')
      .trim(),
  );
  for (const [index, block] of content.entries()) {
    const text = texts[index] ?? '';
    const header = HEADER.exec(text);
    const output = text.slice(header?.[0].length);
    for (const [, , words = ''] of output.matchAll(PERSON)) recording.message(words.trim());
    if (text.startsWith('[TASK RESUMPTION]')) recording.message(undefined);
    const call = recording.find(block.tool_use_id) ?? (header ? waiting(header[1]) : undefined);
    if (call) call.result = resultOf(output || (texts[index + 1] ?? ''));
    const skipped = /^(?:Tool \[\w+\] was not executed|Skipping tool )/.test(text) ? waiting() : undefined;
    if (skipped) skipped.result = { output: text, cancelled: true };
  }
}

function read(value: unknown): TranscriptRun {
  const recording = new Recording();
  for (const message of z.array(Message).parse(value))
    (message.role === 'assistant' ? addReply : addResults)(recording, message);
  const turns = recording.run()?.turns ?? [];
  demandPaired(turns, 0);
  return { turns };
}

/** `api_conversation_history.json`, which Cline's editor extension writes for each task. Calls are blocks, or XML in the text. */
export const clineTask: Format = {
  name: 'cline-task',
  title: 'Cline task',
  recognises(value) {
    const first: unknown = Array.isArray(value) ? value[0] : undefined;
    const text = fieldOf(first, 'role') === 'user' ? textOf(fieldOf(first, 'content')) : '';
    return text.startsWith('<task>') && (value as unknown[]).some(hasClinesMark);
  },
  open: runPerRecord(read),
};

function hasClinesMark(message: unknown): boolean {
  const text = textOf(fieldOf(message, 'content'));
  return text.includes('<environment_details>') || HEADER.test(text);
}
