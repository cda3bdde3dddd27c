import * as z from 'zod';
import type { Usage } from '../../protocol/messages';
import { Amount, Anything, fieldOf, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenCall, type OpenReply, Recording, type Result, say, spend } from '../recording';
import { DENIED, REJECTED, textOf } from '../turns';
import { codexResult } from '../wrappers';
import { nestedCall } from './codex-items';
import { scriptCalls } from './codex-script';
import { CodexUsage } from './codex-usage';

const Context = z.object({
  id: Text,
  cwd: Text,
  model: Text,
  forked_from_id: Text,
  subagent_history_start_ordinal: Amount,
});
const Message = z.object({
  id: Text,
  role: z.string(),
  content: z.union([z.array(z.unknown()), z.string()]),
});
const Call = z.object({
  call_id: Text,
  id: Text,
  name: Text,
  arguments: Anything,
  input: Anything,
  action: Anything,
});
const Output = z.object({ call_id: z.string(), output: Anything });
const TokenCount = z.object({
  info: z
    .object({ total_token_usage: CodexUsage.nullish(), last_token_usage: CodexUsage.nullish() })
    .nullish(),
});
/** How older versions wrap a command's output, as JSON text. */
const Wrapped = z.object({
  output: z.string(),
  metadata: z.object({ exit_code: Amount, duration_seconds: Amount }),
});

const CALL = /^(function|custom_tool|local_shell|web_search|tool_search)_call$/;
const OUTPUT = /_(?:call|search)_output$/;
/** What the program says in the person's name. */
const NOT_TYPED =
  /^\s*(?:<(?:environment_context|user_instructions|user_shell_command|turn_aborted|skill|subagent_notification|hook_prompt|INSTRUCTIONS)\b|# AGENTS\.md instructions|Warning: apply_patch was requested)/;

function unwrapped(text: string): Result | undefined {
  const headed = codexResult(text);
  if (headed) return headed;
  if (!text.startsWith('{') || !text.includes('"metadata"')) return undefined;
  try {
    const { output, metadata } = Wrapped.parse(JSON.parse(text));
    return { output, exitCode: metadata.exit_code, seconds: metadata.duration_seconds };
  } catch {
    return undefined; // A tool's own JSON.
  }
}

function resultOf(body: unknown): Result {
  const output = textOf(fieldOf(body, 'content') ?? body);
  const result = unwrapped(output);
  if (result) return { ...result, isError: Boolean(result.exitCode) };
  if (/^(?:Wall time: .*\n)?aborted\b/.test(output)) return { output, cancelled: true };
  const failed =
    /^(?:\w+ (?:verification )?failed\b|failed (?:to parse|in sandbox)|execution error|unsupported call|(?:exec command|patch) rejected|approval policy is)/.test(
      output,
    );
  if (failed && /rejected by user/.test(output)) return { output, refusal: REJECTED };
  if (failed && /^(?:exec command rejected|patch rejected|approval policy is)|\bRejected\(/.test(output))
    return { output, refusal: DENIED };
  return { output, isError: failed || fieldOf(body, 'success') === false };
}

class Reader implements RunReader {
  private readonly recording = new Recording();
  private model: string | undefined;
  /** The reply being logged. A result, a token count or a person's message ends it. */
  private current: OpenReply | undefined;
  /** Some versions log a reply's usage before the reply. */
  private readonly early: Usage[] = [];
  private total: number | undefined;
  /** The calls that a running script has made. */
  private nested: OpenCall[] = [];
  /** The session that this one goes back to through all its forks. Its header is the last that was copied. */
  private root: string | undefined;
  /** The lines before this one are what a subagent was shown of its parent's history. */
  private ownFrom = 0;
  /** A request was logged, and no token count since. */
  private hasAsked = false;

  add({ value }: JsonRecord): undefined {
    // The oldest rollouts have no envelope: a header, then bare items.
    const payload = fieldOf(value, 'payload') ?? value;
    const type = fieldOf(value, 'type');
    if (type === 'session_meta' || type === 'turn_context' || isOldHeader(value)) {
      const { id, cwd, model, forked_from_id, subagent_history_start_ordinal } = Context.parse(payload);
      if (type !== 'turn_context') this.root = forked_from_id ?? id;
      this.ownFrom ||= subagent_history_start_ordinal ?? 0;
      this.recording.id ??= id;
      this.recording.cwd ??= cwd;
      this.model = model ?? this.model;
    } else if (Number(fieldOf(value, 'ordinal')) < this.ownFrom) {
      return;
    } else if (type === 'token_usage_record') {
      this.hasAsked = true;
    } else if (type === 'inter_agent_communication_metadata') {
      // Another agent's task is to a subagent what a person's message is to the main one.
      if (fieldOf(payload, 'trigger_turn') === true) this.recording.message(undefined);
    } else if (type === 'compacted') {
      this.settle();
      this.recording.compacted();
    } else if (type === 'event_msg') {
      if (fieldOf(payload, 'type') === 'token_count') this.tokens(TokenCount.parse(payload));
      const made = fieldOf(payload, 'type') === 'item_completed' && nestedCall(fieldOf(payload, 'item'));
      if (made) this.nested.push(made);
    } else if (type === 'response_item' || payload === value) {
      this.item(payload, Text.parse(fieldOf(value, 'timestamp')));
    }
  }

  end(): TranscriptRun | undefined {
    this.settle();
    return this.recording.run();
  }

  private item(item: unknown, timestamp: string | undefined): void {
    const type = String(fieldOf(item, 'type'));
    const kind = CALL.exec(type)?.[1];
    if (kind) {
      const { call_id, id, name = kind, arguments: args, input, action } = Call.parse(item);
      const call = this.recording.call(
        this.reply(timestamp, call_id ?? id),
        call_id ?? id,
        name,
        args ?? input ?? action,
      );
      // The provider runs a search within the reply, and its result is not logged.
      if (kind === 'web_search') call.result = { output: '' };
    } else if (OUTPUT.test(type)) {
      const { call_id, output } = Output.parse(item);
      const call = this.recording.find(call_id);
      if (call) this.answer(call, output);
      this.current = undefined;
    } else if (type === 'message') {
      const { id, role, content } = Message.parse(item);
      if (role === 'assistant') say(this.reply(timestamp, id), textOf(content));
      if (role === 'user') this.user([content].flat().map((part) => textOf(fieldOf(part, 'text') ?? part)));
    }
  }

  private answer(call: OpenCall, output: unknown): void {
    const made = scriptCalls(call, fieldOf(output, 'content') ?? output, this.nested);
    if (made) {
      this.recording.expand(call, made);
      this.nested = [];
    } else call.result = resultOf(output);
  }

  private user(parts: string[]): void {
    const typed = parts.filter((text) => !NOT_TYPED.test(text));
    if (!typed.length) return;
    this.settle();
    this.nested = [];
    this.recording.message(typed.join('\n'));
  }

  private reply(timestamp: string | undefined, id = ''): OpenReply {
    this.current ??= this.recording.reply({ model: this.model, timestamp });
    // A fork gives its copies new times, and not every item has an id, but the running total goes on.
    if (this.root !== undefined) this.current.origin ??= `${this.root} ${this.total ?? 0} ${id}`;
    for (const usage of this.early.splice(0)) spend(this.current, usage);
    return this.current;
  }

  private tokens({ info }: z.infer<typeof TokenCount>): void {
    if (!info?.last_token_usage) return;
    const { total_token_usage: sum, last_token_usage: usage } = info;
    // A count is logged again whenever the rate limits change, with the same total.
    const total = sum ? sum.input_tokens + sum.output_tokens : undefined;
    if (total !== undefined && total === this.total) return;
    this.total = total;
    const { last } = this.recording;
    if (last && (this.current || !last.usage)) spend(last, usage);
    // A fork also repeats counts of its parent's without their replies.
    else if (this.hasAsked || this.root === this.recording.id) this.early.push(usage);
    this.hasAsked = false;
    this.current = undefined;
  }

  /** Ends the reply. Requests that led to no reply, such as a compaction's, are charged to the last one. */
  private settle(): void {
    const { last } = this.recording;
    if (last) for (const usage of this.early.splice(0)) spend(last, usage);
    this.current = undefined;
  }
}

function isOldHeader(value: unknown): boolean {
  return (
    fieldOf(value, 'type') === undefined &&
    ['id', 'timestamp', 'instructions'].every((name) => fieldOf(value, name) !== undefined)
  );
}

/** The sessions that Codex stores. */
export const codexRollout: Format = {
  name: 'codex',
  title: 'Codex',
  recognises: (value) =>
    isOldHeader(value) ||
    fieldOf(value, 'record_type') === 'state' ||
    (fieldOf(value, 'payload') !== undefined &&
      /^(?:session_meta|response_item|turn_context|event_msg)$/.test(String(fieldOf(value, 'type')))),
  open: () => new Reader(),
};
