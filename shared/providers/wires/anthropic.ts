// Anthropic's messages protocol.
import * as z from 'zod';
import type { Image, Message, Reasoning, Reply } from '../../protocol/messages';
import { lookUp, type ModelEntry } from '../catalogue';
import type { ReplyDraft } from '../draft';
import { serverSentEvents } from '../framing';
import { inOrder, isBlank, isFollowed, type MessageOf, orNothing, sendable, sendableId } from '../history';
import { type ModelRequest, ProviderError } from '../provider';
import { type Endpoint, maybeNumber, maybeText, type Wire } from '../wire';

/** The version that compatible servers and gateways speak too. */
const API_VERSION = '2023-06-01';
/** The protocol demands a limit. This one fits a large file. */
const DEFAULT_MAX_TOKENS = 32_000;
const MIN_BUDGET = 1024;
/** The share of the output limit that a model with a token budget may think for. The rest is left for the reply. */
const BUDGET_SHARES = { minimal: 0, low: 0.125, medium: 0.25, high: 0.5, xhigh: 0.625, max: 0.75 };
const CACHED = { cache_control: { type: 'ephemeral' } };

/** A content block, or a delta to one. */
const Piece = z.lazy(() =>
  z.object({
    type: maybeText,
    text: maybeText,
    thinking: maybeText,
    signature: maybeText,
    data: maybeText,
    id: maybeText,
    name: maybeText,
    input: z.unknown().optional(),
    partial_json: maybeText,
    stop_reason: maybeText,
  }),
);
type Piece = z.infer<typeof Piece>;

const Counts = z.lazy(() =>
  z.object({
    input_tokens: maybeNumber,
    output_tokens: maybeNumber,
    cache_read_input_tokens: maybeNumber,
    cache_creation_input_tokens: maybeNumber,
  }),
);

const Event = z.lazy(() =>
  z.object({
    type: maybeText,
    index: maybeNumber,
    message: z.object({ usage: Counts.nullish() }).nullish(),
    content_block: Piece.nullish(),
    delta: Piece.nullish(),
    usage: Counts.nullish(),
    // Only in a reply that is not streamed.
    content: z.array(Piece).nullish(),
    stop_reason: maybeText,
  }),
);

const STOPS = new Map<string, Reply['stop']>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  // A paused turn is no final answer: like a cut one, it is sent back for the model to go on.
  ['pause_turn', 'length'],
  ['refusal', 'refusal'],
]);

export const wire: Wire = {
  framing: serverSentEvents,
  route: ({ apiKey, baseUrl }) => ({
    // The base URL is the bare origin, but is often written as OpenAI's is.
    path: /\/v1\/*$/.test(baseUrl) ? '/messages' : '/v1/messages',
    headers: { 'anthropic-version': API_VERSION, ...(apiKey && { 'x-api-key': apiKey }) },
  }),
  body,
  read,
};

function body({ system, messages, tools, toolsOff }: ModelRequest, endpoint: Endpoint): object {
  const entry = lookUp(endpoint.model);
  const max_tokens = endpoint.maxOutputTokens ?? defaultLimit(entry);
  const extras = !endpoint.quirks?.includes('no_extras');
  const cached = extras ? CACHED : {};
  return {
    model: endpoint.model,
    stream: true,
    max_tokens,
    ...tuning(endpoint, max_tokens, entry, extras),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: parameters,
      })),
      ...(toolsOff && { tool_choice: { type: 'none' } }),
    }),
    ...(!isBlank(system) && { system: [{ ...textBlock(system), ...cached }] }),
    messages: conversation(messages, entry?.bindsThinking === true, cached),
  };
}

/** Adaptive thinking counts against the limit and has no budget of its own, so it gets all that the model allows. */
function defaultLimit(entry: ModelEntry | undefined): number {
  const most = entry?.maxOutputTokens ?? DEFAULT_MAX_TOKENS;
  return entry?.thinking === 'adaptive' ? most : Math.min(most, DEFAULT_MAX_TOKENS);
}

function tuning(
  endpoint: Endpoint,
  maxTokens: number,
  entry: ModelEntry | undefined,
  extras: boolean,
): object {
  const { reasoningEffort: effort, temperature, topP } = endpoint;
  const sampling = { temperature, top_p: topP };
  const off = { thinking: { type: 'disabled' }, ...sampling };
  if (effort === 'none') return off;
  const isAdaptive = entry?.thinking !== 'budget';
  // Unless asked, these models send no thinking text, and the guard could not see it go round in circles.
  const adaptive = { thinking: { type: 'adaptive', ...(extras && { display: 'summarized' }) }, ...sampling };
  if (effort === undefined) return extras && isAdaptive && entry?.reasonsByDefault ? adaptive : sampling;
  if (isAdaptive) return { ...adaptive, output_config: { effort: effort === 'minimal' ? 'low' : effort } };
  const budget_tokens = Math.max(MIN_BUDGET, Math.floor(maxTokens * BUDGET_SHARES[effort]));
  return budget_tokens < maxTokens ? { thinking: { type: 'enabled', budget_tokens } } : off;
}

function conversation(messages: readonly Message[], bindsThinking: boolean, cached: object): object[] {
  const turns: { role: 'user' | 'assistant'; content: object[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    const blocks = message.role === 'assistant' ? replyBlocks(message, bindsThinking) : inputBlocks(message);
    if (last?.role === role) last.content.push(...blocks);
    else turns.push({ role, content: blocks });
  }
  // The last marker writes the cache. The one before reads it, which the server's own short look back
  // would miss after a large batch of calls.
  for (const { content } of turns.filter(({ role }) => role === 'user').slice(-2)) {
    content.push({ ...content.pop(), ...cached });
  }
  return turns;
}

function replyBlocks(message: MessageOf<'assistant'>, bindsThinking: boolean): object[] {
  const { text, reasoning, calls, prefixChanged } = message;
  const signed = reasoning.filter((it) => it.provider === 'anthropic' && (it.signature ?? it.encrypted));
  // A reply's thinking goes back whole, as it was signed, or not at all.
  const isIntact =
    !(bindsThinking && prefixChanged) && signed.every((it) => !it.redacted && isFollowed(it, calls));
  return inOrder(isIntact ? signed : [], {
    thought: thinkingBlock,
    said: calls.length > 0 && isBlank(text) ? [] : [textBlock(orNothing(text))],
    calls: calls.map(sendable).map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
  });
}

function inputBlocks(message: MessageOf<'user' | 'tool'>): object[] {
  const content = [textBlock(orNothing(message.text)), ...(message.images ?? []).map(imageBlock)];
  if (message.role === 'user') return content;
  const result = { type: 'tool_result', tool_use_id: sendableId(message.callId), content };
  // The API takes only text in a result that is marked as an error.
  return [message.isError && !message.images?.length ? { ...result, is_error: true } : result];
}

function textBlock(text: string): object {
  return { type: 'text', text };
}

function imageBlock({ media_type, base64 }: Image): object {
  return { type: 'image', source: { type: 'base64', media_type, data: base64 } };
}

function thinkingBlock({ text, signature, encrypted }: Reasoning): object {
  return encrypted
    ? { type: 'redacted_thinking', data: encrypted }
    : { type: 'thinking', thinking: text, signature };
}

function read(json: unknown, draft: ReplyDraft): void {
  const event = Event.parse(json);
  const { index, content_block, delta, content } = event;
  const counts = event.usage ?? event.message?.usage;
  if (counts) count(counts, draft);
  if (content_block) begin(content_block, index, draft);
  if (delta) extend(delta, index, draft);
  content?.forEach((block, position) => begin(block, position, draft));
  const reason = delta?.stop_reason ?? event.stop_reason;
  if (reason === 'schema_enforcement_failed') {
    throw new ProviderError(`withdrew the reply (${reason})`, 'transient');
  }
  if (reason) draft.endWith(STOPS.get(reason) ?? 'end');
  if (event.type === 'message_stop' || event.type === 'message') draft.close();
}

function begin(block: Piece, index: number | null | undefined, draft: ReplyDraft): void {
  if (block.type === 'thinking') draft.beginThought();
  if (block.type === 'redacted_thinking' && block.data) draft.beginThought().encrypted = block.data;
  if (block.type === 'tool_use') {
    // A streamed call opens with `{}`, which its deltas replace.
    const given = JSON.stringify(block.input ?? {});
    draft.calls.add({ index, id: block.id, name: block.name, arguments: given === '{}' ? '' : given });
  }
  extend(block, index, draft);
}

function extend(piece: Piece, index: number | null | undefined, draft: ReplyDraft): void {
  draft.addThinking(piece.thinking);
  draft.addSignature(piece.signature);
  draft.addText(piece.text);
  if (piece.partial_json) draft.calls.add({ index, arguments: piece.partial_json });
}

function count(counts: z.infer<typeof Counts>, draft: ReplyDraft): void {
  const cache_read_tokens = counts.cache_read_input_tokens ?? 0;
  const cache_write_tokens = counts.cache_creation_input_tokens ?? 0;
  draft.count({
    input_tokens: (counts.input_tokens ?? 0) + cache_read_tokens + cache_write_tokens,
    output_tokens: counts.output_tokens,
    cache_read_tokens,
    cache_write_tokens,
  });
}
