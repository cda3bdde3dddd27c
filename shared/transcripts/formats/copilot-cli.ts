import * as z from 'zod';
import type { Usage } from '../../protocol/messages';
import { Amount, Anything, Count, fieldOf, Flag, maybe, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenReply, Recording, type Result, say, spend } from '../recording';
import { DENIED, REJECTED } from '../turns';

const Counts = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cacheReadTokens: Count,
  cacheWriteTokens: Count,
});
const Request = Counts.extend({ apiCallId: Text, model: Text });
const Data = z.object({
  sessionId: Text,
  context: maybe(z.object({ cwd: Text })),
  selectedModel: Text,
  newModel: Text,
  model: Text,
  content: Text,
  source: Text,
  isAutopilotContinuation: Flag,
  messageId: Text,
  apiCallId: Text,
  parentToolCallId: Text,
  toolRequests: z.array(z.object({ toolCallId: Text, name: z.string(), arguments: Anything })).nullish(),
  toolCallId: Text,
  success: Flag,
  result: maybe(z.object({ content: Text })),
  error: maybe(z.object({ message: Text, code: Text })),
  shellExecution: maybe(z.object({ exitCode: Amount })),
  usage: maybe(Request),
  modelMetrics: maybe(
    z.record(z.string(), z.object({ requests: z.object({ count: Count }), usage: Counts })),
  ),
});
type Data = z.infer<typeof Data>;
const Event = z.object({ type: z.string(), timestamp: Text, agentId: Text, data: Data });

const READ =
  /^(?:session\.(?:start|model_change|compaction_complete|usage_record|shutdown)|(?:user|assistant)\.message|tool\.execution_complete)$/;
/** The shell's number differs at every call. */
const EXIT = /\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$/;

function resultOf({ success, result, error, shellExecution }: Data): Result {
  const text = result?.content ?? error?.message ?? '';
  if (error?.code === 'rejected') return { output: text, refusal: REJECTED };
  if (error?.code === 'denied') return { output: text, refusal: DENIED };
  const exit = EXIT.exec(text);
  const exitCode = shellExecution?.exitCode ?? (exit ? Number(exit[1]) : undefined);
  return { output: text.slice(0, exit?.index), isError: !success, exitCode };
}

/** The share at `index` of so many even `shares`, which add up to the whole. */
function usageOf(counts: z.infer<typeof Counts>, index = 0, shares = 1): Usage {
  const part = (whole: number): number => Math.floor((whole + index) / shares);
  return {
    input_tokens: part(counts.inputTokens),
    output_tokens: part(counts.outputTokens),
    cache_read_tokens: part(counts.cacheReadTokens),
    cache_write_tokens: part(counts.cacheWriteTokens),
  };
}

class Session {
  readonly recording = new Recording();
  private model: string | undefined;
  private readonly replies: OpenReply[] = [];
  /** One response may be logged as several messages. */
  private readonly byRequest = new Map<string | undefined, OpenReply>();
  private readonly requests: { request: z.infer<typeof Request>; before?: OpenReply }[] = [];
  private resumedAt = 0;

  add({ type, timestamp, agentId, data }: z.infer<typeof Event>): void {
    const { recording } = this;
    const agent = agentId ?? data.parentToolCallId;
    if (!agent) this.model = data.newModel ?? data.selectedModel ?? this.model;
    if (type === 'session.start') Object.assign(recording, { id: data.sessionId, cwd: data.context?.cwd });
    else if (type === 'assistant.message') this.reply(data, agent, timestamp);
    else if (type === 'session.shutdown') this.shareOut(data.modelMetrics);
    else if (type === 'session.compaction_complete' && data.success) recording.compacted(agent);
    else if (type === 'session.usage_record' && data.usage)
      this.requests.push({ request: data.usage, before: recording.last });
    else if (type === 'user.message') {
      const isInjected = data.isAutopilotContinuation || /^(?:skill|system)/.test(data.source ?? '');
      if (!isInjected) recording.message(data.content, agent);
    } else if (type === 'tool.execution_complete') {
      const call = recording.find(data.toolCallId);
      if (call) call.result = resultOf(data);
    }
  }

  run(): TranscriptRun | undefined {
    for (const { request, before } of this.requests) {
      // A request without a reply, such as a compaction's, was paid for too.
      const reply = this.byRequest.get(request.apiCallId) ?? before ?? this.replies[0];
      if (reply) spend(reply, usageOf(request));
    }
    return this.recording.run();
  }

  private reply(data: Data, agent?: string, timestamp?: string): void {
    const known = this.byRequest.get(data.apiCallId);
    const reply = known ?? this.recording.reply({ agent, timestamp, model: data.model ?? this.model });
    reply.origin ??= data.messageId;
    if (!known) this.replies.push(reply);
    if (data.apiCallId) this.byRequest.set(data.apiCallId, reply);
    say(reply, data.content ?? '');
    for (const call of data.toolRequests ?? [])
      this.recording.call(reply, call.toolCallId, call.name, call.arguments);
  }

  /** Older versions store only each model's sum, at the end. Its count of requests tells whether it reaches back past a resume. */
  private shareOut(metrics: Data['modelMetrics'] = {}): void {
    const count = Object.values(metrics).reduce((sum, { requests }) => sum + requests.count, 0);
    const replies = this.replies.slice(count >= this.replies.length ? 0 : this.resumedAt);
    this.resumedAt = this.replies.length;
    if (this.requests.length > 0) return;
    for (const reply of replies) delete reply.usage;
    for (const [model, { usage }] of Object.entries(metrics)) {
      const own = replies.filter((reply) => (reply.model ?? model) === model);
      const payers = own.length > 0 ? own : replies;
      for (const [index, reply] of payers.entries()) {
        reply.model ??= model;
        if (payers.length > 1) reply.metering = 'estimate';
        spend(reply, usageOf(usage, index, payers.length));
      }
    }
  }
}

const isRead = (value: unknown): boolean => READ.test(String(fieldOf(value, 'type')));

/** GitHub Copilot CLI's `events.jsonl`, and its `--output-format json`. */
export const copilotCli: Format = {
  name: 'copilot-cli',
  title: 'Copilot CLI',
  recognises: (value) =>
    isRead(value) && fieldOf(value, 'data') !== undefined && fieldOf(value, 'id') !== undefined,
  open(): RunReader {
    let session = new Session();
    const end = (): TranscriptRun | undefined => {
      const run = session.run();
      session = new Session();
      return run;
    };
    return {
      add({ value }: JsonRecord) {
        if (!isRead(value)) return undefined;
        const event = Event.parse(value);
        const finished = event.type === 'session.start' && !event.agentId ? end() : undefined;
        session.add(event);
        return finished;
      },
      end,
    };
  },
};
