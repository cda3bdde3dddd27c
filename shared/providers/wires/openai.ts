// OpenAI's chat completions, as its own server and the many compatible ones speak it.
import * as z from 'zod';
import type { Image, Message, Reply } from '../../protocol/messages';
import { lookUp } from '../catalogue';
import { billedOutput, type ReplyDraft } from '../draft';
import { serverSentEvents } from '../framing';
import { type MessageOf, orNothing, sendable, sendableId } from '../history';
import { isOwnServer } from '../../protocol/providers';
import { Details, detailsOf, readDetails } from '../reasoning-details';
import { type ModelRequest, ProviderError } from '../provider';
import { type Endpoint, maybeNumber, maybeText, type Wire } from '../wire';

const CallPart = z.lazy(() =>
  z.object({
    index: maybeNumber,
    id: z.union([maybeText, z.number().transform(String)]),
    function: z.object({ name: maybeText, arguments: z.unknown().optional() }).nullish(),
    extra_content: z.object({ google: z.object({ thought_signature: maybeText }).nullish() }).nullish(),
  }),
);

const Said = z.lazy(() =>
  z.object({
    content: z.union([
      maybeText,
      z.array(z.object({ text: maybeText })).transform((parts) => parts.map(({ text }) => text).join('')),
    ]),
    refusal: maybeText,
    reasoning_content: maybeText,
    reasoning: maybeText.catch(undefined),
    reasoning_details: Details,
    tool_calls: z.array(CallPart).nullish(),
  }),
);

const Chunk = z.lazy(() =>
  z.object({
    choices: z
      .array(z.object({ delta: Said.nullish(), message: Said.nullish(), finish_reason: maybeText }))
      .nullish(),
    usage: z
      .object({
        prompt_tokens: maybeNumber,
        completion_tokens: maybeNumber,
        total_tokens: maybeNumber,
        completion_tokens_details: z.object({ reasoning_tokens: maybeNumber }).nullish(),
        // SGLang, DeepSeek and Moonshot, in this order, have names of their own.
        reasoning_tokens: maybeNumber,
        prompt_cache_hit_tokens: maybeNumber,
        cached_tokens: maybeNumber,
        prompt_tokens_details: z
          .object({ cached_tokens: maybeNumber, cache_write_tokens: maybeNumber })
          .nullish(),
      })
      .nullish(),
  }),
);

const STOPS = new Map<string, Reply['stop']>([
  ['length', 'length'],
  ['max_tokens', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'refusal'],
]);
/** Finish reasons with which a server says that it broke off. */
const BROKEN_OFF = new Set(['error', 'abort', 'insufficient_system_resource']);

interface SentMessage {
  role: string;
  content: string | object[] | null;
  [field: string]: unknown;
}

/** How a server wants the model's reasoning back. */
interface Dialect {
  reasoning: 'always' | 'with_calls' | 'never';
  bindsThinking: boolean;
}

export const wire: Wire = {
  framing: serverSentEvents,
  route: ({ apiKey }) => ({
    path: '/chat/completions',
    headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
  }),
  body,
  read,
};

function body({ system, messages, tools, toolsOff }: ModelRequest, endpoint: Endpoint): object {
  const { model, maxOutputTokens, temperature, topP, reasoningEffort, quirks = [] } = endpoint;
  const entry = lookUp(model);
  const extras = !quirks.includes('no_extras');
  const dialect: Dialect = {
    reasoning: quirks.includes('no_reasoning')
      ? 'never'
      : entry?.echoesReasoning || quirks.includes('echo_reasoning')
        ? 'always'
        : 'with_calls',
    bindsThinking: entry?.bindsThinking === true,
  };
  const sent = [...(system ? [{ role: 'system', content: system }] : []), ...conversation(messages, dialect)];
  return {
    model,
    stream: true,
    ...(extras && { stream_options: { include_usage: true } }),
    temperature,
    top_p: topP,
    reasoning_effort: reasoningEffort,
    ...(maxOutputTokens && { [limitField(endpoint)]: maxOutputTokens }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
      ...(toolsOff && { tool_choice: 'none' }),
    }),
    messages: extras && entry?.vendor === 'anthropic' ? withCacheMarkers(sent) : sent,
  };
}

/** OpenAI's reasoning models refuse the old name, and many compatible servers ignore the new one. */
function limitField({ baseUrl, quirks }: Endpoint): string {
  const isOpenAi = isOwnServer('openai', baseUrl) || new URL(baseUrl).hostname.endsWith('.openai.azure.com');
  return isOpenAi || quirks?.includes('new_limit_name') ? 'max_completion_tokens' : 'max_tokens';
}

/**
 * Behind a gateway, Claude caches only up to a marker. They go on the system prompt, the last message, and the last
 * of the request before, which the server's own short look back would miss after a large batch of calls.
 */
function withCacheMarkers(sent: SentMessage[]): SentMessage[] {
  const ends = [0, sent.findLastIndex(({ role }) => role === 'assistant') - 1, sent.length - 1];
  return sent.map((message, index) => {
    const { role, content } = message;
    if (role === 'assistant' || content === null || !ends.includes(index)) return message;
    const [first, ...images] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return { ...message, content: [{ ...first, cache_control: { type: 'ephemeral' } }, ...images] };
  });
}

function conversation(messages: readonly Message[], dialect: Dialect): SentMessage[] {
  const sent: SentMessage[] = [];
  // A tool message holds text only, so its images follow the last result of the batch.
  let images: Image[] = [];
  messages.forEach((message, index) => {
    if (message.role === 'user') sent.push(user(orNothing(message.text), message.images));
    else if (message.role === 'assistant') sent.push(assistant(message, dialect));
    else {
      sent.push({ role: 'tool', tool_call_id: sendableId(message.callId), content: orNothing(message.text) });
      images.push(...(message.images ?? []));
      if (images.length === 0 || messages[index + 1]?.role === 'tool') return;
      sent.push(user('The images from these tool results:', images));
      images = [];
    }
  });
  return sent;
}

function user(text: string, images: Image[] = []): SentMessage {
  const parts = images.map(({ media_type, base64 }) => ({
    type: 'image_url',
    image_url: { url: `data:${media_type};base64,${base64}` },
  }));
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

function assistant(message: MessageOf<'assistant'>, dialect: Dialect): SentMessage {
  const { text, calls } = message;
  const thoughts =
    dialect.reasoning === 'never' ? [] : message.reasoning.filter(({ provider }) => provider === 'openai');
  // Servers that stream `reasoning_content` want it back with the calls that it led to.
  const streamed = thoughts.find(({ id }) => id === 'reasoning_content')?.text;
  const reasoning = {
    // Moonshot takes an empty text for a missing one.
    reasoning_content:
      dialect.reasoning === 'always' ? (streamed ?? ' ') : calls.length > 0 ? streamed : undefined,
    reasoning_details: dialect.bindsThinking && message.prefixChanged ? undefined : detailsOf(thoughts),
  };
  if (calls.length === 0) return { role: 'assistant', content: orNothing(text), ...reasoning };
  return {
    role: 'assistant',
    content: text || null,
    ...reasoning,
    tool_calls: calls.map((call) => {
      const { id, name, json } = sendable(call);
      const extra_content = call.signature ? { google: { thought_signature: call.signature } } : undefined;
      return { id, type: 'function', function: { name, arguments: json }, extra_content };
    }),
  };
}

function read(event: unknown, draft: ReplyDraft): void {
  const { choices, usage } = Chunk.parse(event);
  if (usage) {
    draft.count({
      input_tokens: usage.prompt_tokens,
      output_tokens: billedOutput({
        input: usage.prompt_tokens,
        output: usage.completion_tokens,
        reasoning: usage.completion_tokens_details?.reasoning_tokens ?? usage.reasoning_tokens,
        total: usage.total_tokens,
      }),
      cache_read_tokens:
        usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens,
      cache_write_tokens: usage.prompt_tokens_details?.cache_write_tokens,
    });
  }
  const { delta, message, finish_reason: reason } = choices?.[0] ?? {};
  if (reason && BROKEN_OFF.has(reason))
    throw new ProviderError(`broke off the reply (${reason})`, 'transient');
  if (delta) readSaid(delta, draft);
  else if (message) {
    readSaid(
      { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
      draft,
    );
    draft.endWith('end');
  }
  if (reason) draft.endWith(STOPS.get(reason) ?? 'end');
}

function readSaid(said: z.infer<typeof Said>, draft: ReplyDraft): void {
  // The details hold the same words as `reasoning`.
  if (said.reasoning_details.length > 0) readDetails(said.reasoning_details, draft);
  else if (said.reasoning_content) {
    draft.thought.id = 'reasoning_content';
    draft.addThinking(said.reasoning_content);
  } else draft.addThinking(said.reasoning);
  draft.addText(said.content);
  draft.addText(said.refusal);
  if (said.refusal) draft.endWith('refusal');
  for (const { index, id, function: called, extra_content: extra } of said.tool_calls ?? []) {
    draft.calls.add({ index, id, ...called, signature: extra?.google?.thought_signature });
  }
}
