// Spans after the OpenTelemetry GenAI conventions.
import { randomBytes } from 'node:crypto';
import { version } from '../../package.json';
import type { Entry } from '../../shared/protocol/entry';
import type { EventOf } from '../../shared/protocol/events';
import type { Usage } from '../../shared/protocol/messages';
import type { Result } from '../../shared/protocol/result';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { concernKinds } from '../../shared/views/proof-words';
import { type Attributes, keyValues } from './otel-attributes';
import type { OtelSettings } from './otel-settings';

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;
/** For each span. The latest are kept, since they explain the ending. */
const MAX_EVENTS = 128;
/** So that JSON of messages stays whole within an attribute's limit. */
const MAX_PART_CHARACTERS = 8000;
const PROVIDERS: Partial<Record<string, string>> = { gemini: 'gcp.gemini', 'openai-responses': 'openai' };

interface Span {
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: number;
  start: number;
  attributes: Attributes;
  events: object[];
  droppedEventsCount: number;
}

const nanoseconds = (at: number): string => `${Math.round(at)}000000`;
const textPart = (text: string): object => ({ type: 'text', content: text.slice(0, MAX_PART_CHARACTERS) });

const spendOf = (usage: Usage, cost: number | null): Attributes => ({
  'gen_ai.usage.input_tokens': usage.input_tokens,
  'gen_ai.usage.output_tokens': usage.output_tokens,
  'gen_ai.usage.cache_read.input_tokens': usage.cache_read_tokens,
  'gen_ai.usage.cache_write.input_tokens': usage.cache_write_tokens,
  'headway.cost_usd': cost,
});

/** Folds a run's events into spans, and hands each over as it ends. */
export class Spans {
  /** By `agent NAME`, `chat NAME` or `call ID`. */
  private readonly open = new Map<string, Span>();
  /** Of the calls that have not started. */
  private readonly callArguments = new Map<string, string>();
  /** By the call that started each. */
  private readonly subagents = new Map<string, string>();
  private readonly tools = new Set<string>();
  private readonly traceId: string;
  private run: Attributes = {};
  private model = '';
  private at = 0;

  constructor(
    private readonly settings: OtelSettings,
    private readonly onEnd: (span: object) => void,
  ) {
    this.traceId = settings.parent?.traceId ?? randomBytes(16).toString('hex');
  }

  add({ event, at }: Entry): void {
    this.at = at;
    switch (event.type) {
      case 'run_start':
        this.model = event.model;
        this.run = {
          'gen_ai.provider.name': PROVIDERS[event.provider] ?? event.provider,
          'gen_ai.conversation.id': event.session_id,
        };
        this.startAgent(MAIN_AGENT, 'headway', '');
        this.set(`agent ${MAIN_AGENT}`, { 'headway.guard.mode': event.guard_mode });
        return;
      case 'agent_start':
        for (const tool of event.tools) this.tools.add(tool);
        if (event.call_id !== undefined) {
          this.subagents.set(event.call_id, event.agent);
          this.startAgent(event.agent, 'subagent', `call ${event.call_id}`);
        }
        this.set(
          `agent ${event.agent}`,
          this.content({ 'gen_ai.system_instructions': JSON.stringify([textPart(event.system)]) }),
        );
        return;
      case 'user': {
        const messages = JSON.stringify([{ role: 'user', parts: [textPart(event.text)] }]);
        this.set(`agent ${event.agent}`, this.content({ 'gen_ai.input.messages': messages }));
        return;
      }
      case 'request':
        this.end(`chat ${event.agent}`, 'no_reply');
        this.start(`chat ${event.agent}`, `agent ${event.agent}`, ['chat', this.model], {
          'gen_ai.request.model': this.model,
          'headway.turn': event.turn,
          'headway.purpose': event.purpose,
        });
        return;
      case 'retry':
        this.note(`chat ${event.agent}`, 'headway.retry', {
          'headway.retry.attempt': event.attempt,
          'headway.retry.delay_ms': event.delay_ms,
          ...this.content({ 'headway.retry.reason': event.reason }),
        });
        return;
      case 'reply':
        this.endChat(event);
        return;
      case 'tool_start':
        this.startTool(event);
        return;
      case 'tool_result':
        this.endTool(event);
        return;
      case 'guard':
        this.note(`agent ${event.agent}`, 'headway.guard', {
          'headway.guard.rule': event.rule,
          'headway.guard.action': event.action,
          'headway.turn': event.turn,
          ...this.content({ 'headway.guard.message': event.message }),
        });
        return;
      case 'model_change':
        this.model = event.model;
        return;
      case 'compaction':
        this.model = event.rescue ?? this.model;
        this.note(`agent ${event.agent}`, 'headway.compaction', {
          'headway.tokens_before': event.tokens_before,
          'headway.tokens_after': event.tokens_after,
        });
        return;
      default:
    }
  }

  /** Ends the run's span, and all that the ending cut short. */
  finish(result: Result): void {
    this.set(`agent ${MAIN_AGENT}`, {
      ...spendOf(result.usage, result.total_cost_usd),
      'headway.ending': result.subtype,
      'headway.proof.level': result.proof?.level,
      'headway.proof.concerns': result.proof && concernKinds(result.proof),
      'headway.turns': result.num_turns,
      'headway.files_changed': result.files_changed.length,
      ...this.content({ 'headway.reason': result.reason, 'headway.result': result.result }),
    });
    const error = result.is_error ? result.subtype : undefined;
    for (const key of [...this.open.keys()].reverse())
      this.end(key, key === `agent ${MAIN_AGENT}` ? error : (error ?? 'cancelled'));
  }

  /** All words of a person, a model or a tool pass through here. */
  private content(attributes: Attributes): Attributes {
    return this.settings.content ? attributes : {};
  }

  private startAgent(agent: string, name: string, parent: string): void {
    this.start(`agent ${agent}`, parent, ['invoke_agent', name], {
      'gen_ai.agent.name': name,
      'gen_ai.agent.id': agent,
      'gen_ai.agent.version': version,
      'gen_ai.request.model': this.model,
    });
  }

  private endChat({ agent, calls, text, stop, usage, cost_usd }: EventOf<'reply'>): void {
    const finish_reason = stop === 'end' ? (calls.length > 0 ? 'tool_call' : 'stop') : stop;
    const parts = [textPart(text), ...calls.map(({ id, name }) => ({ type: 'tool_call', id, name }))];
    for (const call of calls) this.callArguments.set(call.id, call.arguments);
    this.set(`chat ${agent}`, {
      ...spendOf(usage, cost_usd),
      'gen_ai.response.finish_reasons': [finish_reason],
      ...this.content({
        'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts, finish_reason }]),
      }),
    });
    this.end(`chat ${agent}`);
  }

  private startTool({ agent, call_id, tool, turn }: EventOf<'tool_start'>): void {
    // A name that the model made up is content.
    const name = this.tools.has(tool) || this.settings.content ? tool : 'unknown';
    this.start(`call ${call_id}`, `agent ${agent}`, ['execute_tool', name], {
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': call_id,
      'gen_ai.tool.type': 'function',
      'headway.turn': turn,
      ...this.content({ 'gen_ai.tool.call.arguments': this.callArguments.get(call_id) }),
    });
    this.callArguments.delete(call_id);
  }

  private endTool({ call_id, kind, exit_code, refusal, text }: EventOf<'tool_result'>): void {
    const error = kind === 'ok' ? undefined : kind;
    const subagent = this.subagents.get(call_id);
    if (subagent !== undefined) {
      this.end(`chat ${subagent}`, 'no_reply');
      this.end(`agent ${subagent}`, error);
    }
    this.set(`call ${call_id}`, {
      'process.exit.code': exit_code,
      'headway.refused_by': refusal?.source,
      ...this.content({ 'gen_ai.tool.call.result': text }),
    });
    this.end(`call ${call_id}`, error);
  }

  private start(
    key: string,
    parent: string,
    [operation, subject]: [string, string],
    attributes: Attributes,
  ): void {
    this.open.set(key, {
      spanId: randomBytes(8).toString('hex'),
      parentSpanId: (this.open.get(parent) ?? this.settings.parent)?.spanId,
      name: `${operation} ${subject}`,
      kind: operation === 'chat' ? KIND.client : KIND.internal,
      start: this.at,
      attributes: { 'gen_ai.operation.name': operation, ...this.run, ...attributes },
      events: [],
      droppedEventsCount: 0,
    });
  }

  private set(key: string, attributes: Attributes): void {
    const span = this.open.get(key);
    if (span) Object.assign(span.attributes, attributes);
  }

  private note(key: string, name: string, attributes: Attributes): void {
    const span = this.open.get(key);
    if (!span) return;
    span.events.push({ timeUnixNano: nanoseconds(this.at), name, attributes: keyValues(attributes) });
    if (span.events.length <= MAX_EVENTS) return;
    span.events.shift();
    span.droppedEventsCount++;
  }

  private end(key: string, error?: string): void {
    const span = this.open.get(key);
    if (!span) return;
    this.open.delete(key);
    const { start, attributes, ...rest } = span;
    this.onEnd({
      traceId: this.traceId,
      ...rest,
      startTimeUnixNano: nanoseconds(start),
      endTimeUnixNano: nanoseconds(Math.max(start, this.at)),
      attributes: keyValues({ ...attributes, 'error.type': error }),
      status: error === undefined ? {} : { code: STATUS_ERROR, message: error },
    });
  }
}
