import * as z from 'zod';
import { Anything, Count, fieldOf, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenReply, Recording, type Result } from '../recording';
import { DENIED, REJECTED, textOf } from '../turns';
import { geminiShellResult } from '../wrappers';

const ToolCall = z.object({
  id: Text,
  name: z.string(),
  args: Anything,
  status: Text,
  result: Anything,
  resultDisplay: Text,
});
const Message = z.object({
  id: Text,
  type: Text,
  timestamp: Text,
  model: Text,
  content: Anything,
  parts: Anything,
  toolCalls: z.array(ToolCall).nullish(),
  tokens: z.object({ input: Count, output: Count, cached: Count, thoughts: Count, tool: Count }).nullish(),
});
type Message = z.infer<typeof Message>;
const Session = z.object({ sessionId: Text, messages: z.array(z.unknown()).optional() });

const StreamEvent = z.object({
  type: z.string(),
  timestamp: Text,
  session_id: Text,
  model: Text,
  role: Text,
  content: Text,
  tool_id: Text,
  tool_name: Text,
  parameters: Anything,
  status: Text,
  output: Text,
  error: z.object({ message: Text }).optional().catch(undefined),
  stats: z.object({ input_tokens: Count, output_tokens: Count, cached: Count }).nullish(),
});
const STREAM_TYPE = /^(?:init|message|tool_use|tool_result|result)$/;

function resultOf(tool: string, status: string | undefined, output: string): Result {
  const isError = status === 'error';
  if (status === 'cancelled')
    return /User (?:did not allow|denied)/.test(output)
      ? { output, refusal: REJECTED }
      : { output, cancelled: true };
  if (isError && /^Tool execution .{0,80}denied by policy/.test(output)) return { output, refusal: DENIED };
  if (isError && /^Tool execution blocked/.test(output))
    return { output, refusal: { source: 'hook', rule: 'BeforeTool' } };
  return tool === 'run_shell_command' ? geminiShellResult(output, isError) : { output, isError };
}

/** The words of Gemini's parts: text without thoughts, or what a function answered. */
function wordsOf(parts: unknown): string {
  const words = [parts ?? []].flat().map((part: unknown) => {
    const response = fieldOf(fieldOf(part, 'functionResponse'), 'response');
    if (response)
      return textOf(fieldOf(response, 'error') ?? fieldOf(response, 'output') ?? JSON.stringify(response));
    return fieldOf(part, 'thought') ? '' : (fieldOf(part, 'text') ?? part);
  });
  return words.filter((text) => text && typeof text === 'string').join('\n');
}

/** The program wrote it in the model's name, as it does when it rebuilds the history. */
const isMadeUp = ({ type, content, model, tokens, toolCalls }: Message): boolean =>
  type === 'gemini' && Array.isArray(content) && !model && !tokens && !toolCalls;

class Reader implements RunReader {
  private recording = new Recording();
  /**
   * A message is logged again as it grows, and its last state counts. Rewound replies stay: they
   * were paid for, and the person's next message resets the guard.
   */
  private readonly messages = new Map<string | number, Message>();
  private model: string | undefined;
  private streaming: OpenReply | undefined;

  add({ value }: JsonRecord): TranscriptRun | undefined {
    const type = fieldOf(value, 'type');
    if (typeof type === 'string' && STREAM_TYPE.test(type)) return this.event(StreamEvent.parse(value));
    const removed = fieldOf(fieldOf(value, '$patch'), 'removeIds');
    if (Array.isArray(removed)) this.dropRebuilt(new Set(removed));
    const { sessionId, messages = [value] } = Session.parse(fieldOf(value, '$set') ?? value);
    const { id } = this.recording;
    const isNew = id !== undefined && isSession(value) && sessionId !== id;
    const finished = isNew ? this.end() : undefined;
    this.recording.id ??= sessionId;
    for (const entry of messages) {
      if (!/^(?:user|gemini|model)$/.test(String(fieldOf(entry, 'type')))) continue;
      const message = Message.parse(entry);
      this.messages.set(message.id ?? this.messages.size, message);
    }
    return finished;
  }

  end(): TranscriptRun | undefined {
    for (const message of this.messages.values()) this.stored(message);
    const run = this.recording.run();
    this.recording = new Recording();
    this.messages.clear();
    this.streaming = undefined;
    return run;
  }

  /**
   * Compression logs a summary, a made-up reply to it and the history that it keeps under new ids, and then removes
   * the old messages. We keep those, which hold the results and the tokens.
   */
  private dropRebuilt(removed: Set<unknown>): void {
    const all = [...this.messages];
    const since = all.slice(
      all.findLastIndex(([id, it]) => removed.has(id) || (it.type !== 'user' && !isMadeUp(it))) + 1,
    );
    const reply = since.findIndex(([, message]) => isMadeUp(message));
    const [summary, ...kept] = reply > 0 ? since.slice(reply - 1) : [];
    if (!summary) return;
    this.messages.set(summary[0], { type: 'compaction' });
    for (const [id] of kept) this.messages.delete(id);
  }

  private stored(message: Message): void {
    const { id: origin, type, content, parts, toolCalls, tokens, model, timestamp } = message;
    if (type === 'compaction') this.recording.compacted();
    if (type === 'compaction' || (this.model !== undefined && isMadeUp(message))) return;
    const body = content ?? parts;
    if (type === 'user') {
      const answersCall = [body].flat().some((part) => fieldOf(part, 'functionResponse'));
      if (!answersCall) this.user(wordsOf(body));
      return;
    }
    this.model = model ?? this.model;
    const reply = this.recording.reply({ model: this.model, timestamp });
    reply.origin = origin;
    reply.text = wordsOf(body);
    if (tokens)
      reply.usage = {
        input_tokens: tokens.input + tokens.tool,
        output_tokens: tokens.output + tokens.thoughts,
        cache_read_tokens: tokens.cached,
        cache_write_tokens: 0,
      };
    for (const { id, name, args, status, result, resultDisplay } of toolCalls ?? []) {
      const call = this.recording.call(reply, id, name, args);
      if (result || /^(?:success|error|cancelled)$/.test(status ?? ''))
        call.result = resultOf(name, status, wordsOf(result) || (resultDisplay ?? ''));
    }
  }

  private user(text: string): void {
    if (text.includes('<state_snapshot>')) this.recording.compacted();
    else if (!/^(?:<session_context>|System: )/.test(text)) this.recording.message(text);
  }

  private event(event: z.infer<typeof StreamEvent>): TranscriptRun | undefined {
    const { type, timestamp, stats } = event;
    if (type === 'init') {
      const finished = this.end();
      this.recording.id = event.session_id;
      this.model = event.model;
      return finished;
    }
    if (type === 'tool_use' || event.role === 'assistant') {
      const reply = (this.streaming ??= this.recording.reply({ model: this.model, timestamp }));
      if (type === 'tool_use')
        this.recording.call(reply, event.tool_id, event.tool_name ?? '', event.parameters);
      else reply.text += event.content ?? '';
      return undefined;
    }
    this.streaming = undefined;
    if (event.role === 'user') this.user(event.content ?? '');
    const call = this.recording.find(event.tool_id);
    if (call) call.result = resultOf(call.tool, event.status, event.error?.message ?? event.output ?? '');
    // The stream has usage only for the whole run.
    if (stats && this.recording.last) {
      const { cached, ...counts } = stats;
      this.recording.last.usage = { ...counts, cache_read_tokens: cached, cache_write_tokens: 0 };
    }
    return undefined;
  }
}

function isSession(value: unknown): boolean {
  return (
    typeof fieldOf(value, 'sessionId') === 'string' &&
    (fieldOf(value, 'projectHash') ?? fieldOf(value, 'startTime')) !== undefined
  );
}

/** Gemini CLI's stored sessions, as one document or as a log, and its `--output-format stream-json`. */
export const geminiCli: Format = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  recognises: (value) =>
    isSession(value) ||
    fieldOf(value, 'type') === 'gemini' ||
    (fieldOf(value, 'type') === 'init' && fieldOf(value, 'session_id') !== undefined),
  open: () => new Reader(),
};
