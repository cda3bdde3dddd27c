import * as z from 'zod';
import { Blocks, recordReply, recordResults } from '../blocks';
import { Count, fieldOf, Flag, maybe, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenReply, Recording } from '../recording';
import { DENIED } from '../turns';
import { withoutAsides } from '../wrappers';

const Counts = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  cache_creation: maybe(z.object({ ephemeral_1h_input_tokens: Count })),
});

const Line = z.object({
  uuid: Text,
  timestamp: Text,
  requestId: Text,
  isMeta: Flag,
  isSynthetic: Flag,
  isCompactSummary: Flag,
  isApiErrorMessage: Flag,
  message: z.object({
    id: Text,
    model: Text,
    usage: Counts.nullish(),
    content: Blocks,
  }),
});
type Line = z.infer<typeof Line>;

const Origin = z.object({
  sessionId: Text,
  session_id: Text,
  cwd: Text,
  subtype: Text,
  isSidechain: Flag,
  agentId: Text,
  parent_tool_use_id: Text,
});

const Denials = z.object({ permission_denials: z.array(z.object({ tool_use_id: Text })).nullish() });

const RECORD_TYPE = /^(?:user|assistant|system|result)$/;
/** Lines that the program writes in the person's name. */
const NOT_TYPED =
  /^(?:<(?:command-|local-command-|bash-|task-notification|user-prompt-submit-hook)|\[Request interrupted|Caveat: The messages below|Stop hook feedback:)/;
const SUMMARY = 'This session is being continued from a previous conversation';

class Reader implements RunReader {
  private recording = new Recording();
  private readonly replies = new Map<string, OpenReply>();
  /** A resumed session may log its earlier lines again. */
  private readonly seen = new Set<string>();

  add({ value }: JsonRecord): TranscriptRun | undefined {
    const type = fieldOf(value, 'type');
    if (typeof type !== 'string' || !RECORD_TYPE.test(type)) return undefined;
    const origin = Origin.parse(value);
    const id = origin.sessionId ?? origin.session_id;
    const agent =
      origin.parent_tool_use_id ?? (origin.isSidechain ? (origin.agentId ?? 'sidechain') : undefined);
    const finished = origin.subtype === 'init' && id !== this.recording.id ? this.end() : undefined;
    this.recording.id ??= id;
    this.recording.cwd ??= origin.cwd;
    if (type === 'result') this.finish(value);
    else if (type !== 'system') this.take(type, Line.parse(value), agent);
    else if (origin.subtype?.endsWith('compact_boundary')) this.recording.compacted(agent);
    return finished;
  }

  end(): TranscriptRun | undefined {
    const run = this.recording.run();
    this.recording = new Recording();
    this.replies.clear();
    this.seen.clear();
    return run;
  }

  private take(type: string, line: Line, agent: string | undefined): void {
    if (line.uuid !== undefined) {
      if (this.seen.has(line.uuid)) return;
      this.seen.add(line.uuid);
    }
    if (type === 'assistant') this.assistant(line, agent);
    else this.user(line, agent);
  }

  private assistant(line: Line, agent: string | undefined): void {
    const { id = line.requestId, model, usage, content } = line.message;
    if (line.isApiErrorMessage || model === '<synthetic>') return;
    const key = `${agent} ${id}`;
    const reply = this.replies.get(key) ?? this.recording.reply({ agent, model, timestamp: line.timestamp });
    if (id !== undefined) {
      this.replies.set(key, reply);
      reply.origin ??= `${id} ${line.requestId ?? ''}`;
    }
    // Each line of a reply repeats its usage as it stood then, so the fullest one counts.
    if (usage && usage.output_tokens >= (reply.usage?.output_tokens ?? 0)) {
      reply.hourWrites = usage.cache_creation?.ephemeral_1h_input_tokens;
      reply.usage = {
        input_tokens: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
        output_tokens: usage.output_tokens,
        cache_read_tokens: usage.cache_read_input_tokens,
        cache_write_tokens: usage.cache_creation_input_tokens,
      };
    }
    recordReply(this.recording, reply, content);
  }

  private user(line: Line, agent: string | undefined): void {
    const { content } = line.message;
    if (recordResults(this.recording, content)) return;
    const texts = content.map(({ text }) => withoutAsides(text ?? ''));
    if (line.isCompactSummary || texts[0]?.startsWith(SUMMARY)) {
      this.recording.compacted(agent);
      return;
    }
    if (line.isMeta || line.isSynthetic) return;
    const typed = texts.filter((text) => text && !NOT_TYPED.test(text)).join('\n');
    if (typed || content.some(({ type }) => type === 'image')) this.recording.message(typed, agent);
    // A slash command or an interrupt has no words of the person's, but what follows is a new request.
    else if (texts.some((text) => /^(?:<command-message>|\[Request interrupted)/.test(text)))
      this.recording.message(undefined, agent);
  }

  /** A stream's `result` ends one prompt, and the next prompt is seldom echoed. */
  private finish(value: unknown): void {
    for (const { tool_use_id } of Denials.parse(value).permission_denials ?? []) {
      const call = this.recording.find(tool_use_id);
      if (call && !call.result?.refusal) call.result = { output: call.result?.output ?? '', refusal: DENIED };
    }
    this.recording.message(undefined);
  }
}

/** Claude Code's stored sessions, and its `--output-format stream-json`. */
export const claudeCode: Format = {
  name: 'claude-code',
  title: 'Claude Code',
  recognises(value) {
    const type = fieldOf(value, 'type');
    if (type === 'summary') return fieldOf(value, 'leafUuid') !== undefined;
    if (type === 'file-history-snapshot' || type === 'queue-operation') return true;
    if (type === 'system') return /^(?:init|hook_\w+)$/.test(String(fieldOf(value, 'subtype')));
    return (
      (type === 'user' || type === 'assistant') && fieldOf(fieldOf(value, 'message'), 'content') !== undefined
    );
  },
  open: () => new Reader(),
};
