import * as z from 'zod';
import { Amount, Anything, Count, fieldOf, Flag, maybe, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { Recording, type Result, say, spend } from '../recording';
import { DENIED, REJECTED, textOf } from '../turns';
import { geminiShellResult } from '../wrappers';

const Part = z.looseObject({
  functionCall: z.object({ id: Text, name: z.string(), args: Anything }).optional(),
  functionResponse: z.object({ id: Text, response: Anything }).optional(),
});
const Line = z.object({
  uuid: Text,
  type: z.string(),
  subtype: Text,
  provenance: Text,
  sessionId: Text,
  timestamp: Text,
  cwd: Text,
  model: Text,
  agentId: Text,
  agentRound: Amount,
  isSidechain: Flag,
  message: z.object({ parts: z.array(Part).default([]) }).nullish(),
  usageMetadata: maybe(
    z.object({
      promptTokenCount: Count,
      candidatesTokenCount: Count,
      thoughtsTokenCount: Count,
      cachedContentTokenCount: Count,
      totalTokenCount: Count,
    }),
  ),
  toolCallResult: maybe(z.object({ callId: Text, status: Text, errorType: Text })),
});
type Line = z.infer<typeof Line>;

function resultOf(
  tool: string,
  response: unknown,
  { status, errorType }: Partial<Line['toolCallResult']> = {},
): Result {
  const error = fieldOf(response, 'error');
  const output = textOf(error ?? fieldOf(response, 'output') ?? JSON.stringify(response));
  if (status === 'cancelled')
    return /User (?:did not allow|denied)/.test(output)
      ? { output, refusal: REJECTED }
      : { output, cancelled: true };
  if (errorType === 'execution_denied') return { output, refusal: DENIED };
  const isError = status === 'error' || error !== undefined;
  return tool === 'run_shell_command' ? geminiShellResult(output, isError) : { output, isError };
}

/** It has the shape of Claude Code's stream, but a result is what the screen showed, which may be nothing. */
const opensStream = (value: unknown): boolean => fieldOf(value, 'qwen_code_version') !== undefined;

class Reader implements RunReader {
  private recording = new Recording();
  /** A subagent's log has a line for each call. Newer ones number the replies; in older ones a result ends a reply. */
  private isReplyOpen = false;
  private hasRounds = false;

  add({ value }: JsonRecord): TranscriptRun | undefined {
    if (opensStream(value))
      throw new Error('Qwen Code’s stream lacks what the model saw of results, so audit its stored chat');
    if (fieldOf(value, 'session_id') !== undefined) return undefined;
    const line = Line.parse(value);
    const { type, subtype, sessionId, agentId } = line;
    const id = agentId ? `${sessionId}/${agentId}` : sessionId;
    const finished = id && this.recording.id && id !== this.recording.id ? this.end() : undefined;
    this.recording.id ??= id;
    this.recording.cwd ??= line.cwd;
    if (type === 'assistant') this.reply(line);
    else if (type === 'tool_result') this.results(line);
    else if (subtype === 'chat_compression') this.recording.compacted();
    else if (
      type === 'user' &&
      subtype !== 'notification' &&
      !/^(?:system|goal_runtime)$/.test(line.provenance ?? '')
    )
      this.recording.message(textOf(line.message?.parts));
    if (type !== 'system') this.isReplyOpen = type === 'assistant';
    return finished;
  }

  end(): TranscriptRun | undefined {
    const run = this.recording.run();
    this.recording = new Recording();
    this.isReplyOpen = this.hasRounds = false;
    return run;
  }

  private reply({
    uuid,
    message,
    model,
    timestamp,
    isSidechain,
    agentRound,
    usageMetadata: counts,
  }: Line): void {
    this.hasRounds ||= agentRound !== undefined;
    const goesOn = isSidechain && (this.hasRounds ? agentRound === undefined : this.isReplyOpen);
    const reply = (goesOn ? this.recording.last : undefined) ?? this.recording.reply({ model, timestamp });
    reply.origin ??= uuid;
    say(reply, textOf(message?.parts));
    for (const { functionCall: call } of message?.parts ?? [])
      if (call) this.recording.call(reply, call.id, call.name, call.args);
    if (!counts) return;
    const { promptTokenCount: input, totalTokenCount: total } = counts;
    spend(reply, {
      input_tokens: input,
      // Whether the candidates' count holds the thoughts depends on the provider.
      output_tokens: total > input ? total - input : counts.candidatesTokenCount + counts.thoughtsTokenCount,
      cache_read_tokens: counts.cachedContentTokenCount,
      cache_write_tokens: 0,
    });
  }

  private results({ message, toolCallResult: about }: Line): void {
    for (const { functionResponse: answer } of message?.parts ?? []) {
      const call = answer && (this.recording.find(answer.id) ?? this.recording.find(about?.callId));
      if (call) call.result = resultOf(call.tool, answer.response, about);
    }
  }
}

/** Qwen Code's stored chats, and its subagents' logs. */
export const qwenCode: Format = {
  name: 'qwen-code',
  title: 'Qwen Code',
  recognises: (value) =>
    opensStream(value) ||
    (typeof fieldOf(value, 'uuid') === 'string' &&
      typeof fieldOf(value, 'sessionId') === 'string' &&
      Array.isArray(fieldOf(fieldOf(value, 'message'), 'parts'))),
  open: () => new Reader(),
};
