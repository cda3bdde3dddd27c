// OpenAI's responses protocol, with nothing stored on the server.
import { createHash } from 'node:crypto';
import type { Image, Message, Reasoning } from '../../protocol/messages';
import { lookUp } from '../catalogue';
import { serverSentEvents } from '../framing';
import { inOrder, isBlank, isFollowed, type MessageOf, orNothing, sendable, sendableId } from '../history';
import { PHASE, read } from '../openai-responses-events';
import type { ModelRequest } from '../provider';
import type { Endpoint, Wire } from '../wire';

export const wire: Wire = {
  framing: serverSentEvents,
  route: ({ apiKey }) => ({
    path: '/responses',
    headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
  }),
  body,
  read,
};

function body(request: ModelRequest, endpoint: Endpoint): object {
  const { system, messages, tools, toolsOff } = request;
  const { model, maxOutputTokens, temperature, topP, reasoningEffort } = endpoint;
  const extras = !endpoint.quirks?.includes('no_extras');
  // A model that does not reason refuses a request that asks for its reasoning.
  const mayReason = lookUp(model)?.efforts.length !== 0;
  return {
    model,
    stream: true,
    store: false,
    ...(extras && { prompt_cache_key: cacheKey(request) }),
    max_output_tokens: maxOutputTokens,
    temperature,
    top_p: topP,
    ...(reasoningEffort && { reasoning: { effort: reasoningEffort } }),
    ...(extras && mayReason && { include: ['reasoning.encrypted_content'] }),
    ...(tools.length > 0 && {
      // Strict, the default, would make every optional argument required.
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
      ...(toolsOff && { tool_choice: 'none' }),
    }),
    ...(!isBlank(system) && { instructions: system }),
    input: messages.flatMap(itemsOf),
  };
}

/** Sends the requests of one conversation to the machine that has cached its beginning. */
function cacheKey({ system, messages }: ModelRequest): string {
  const hash = createHash('sha256').update(system);
  return hash.update(messages[0]?.text ?? '').digest('hex');
}

function itemsOf(message: Message): object[] {
  if (message.role === 'assistant') return assistantItems(message);
  const content = contentOf(orNothing(message.text), message.images);
  if (message.role === 'user') return [{ type: 'message', role: 'user', content }];
  return [{ type: 'function_call_output', call_id: sendableId(message.callId), output: content }];
}

function contentOf(text: string, images: Image[] = []): string | object[] {
  const parts = images.map(({ media_type, base64 }) => ({
    type: 'input_image',
    image_url: `data:${media_type};base64,${base64}`,
    detail: 'auto',
  }));
  return parts.length > 0 ? [{ type: 'input_text', text }, ...parts] : text;
}

function assistantItems({ text, reasoning, calls }: MessageOf<'assistant'>): object[] {
  const own = reasoning.filter(({ provider }) => provider === 'openai-responses');
  // The server refuses reasoning that nothing follows, and cannot look up any that is not encrypted.
  const thoughts = own
    // Journals of format 1 may keep the number of calls before a thought in its `signature`.
    .map((it) => ({ ...it, callsBefore: it.callsBefore ?? Number(it.signature ?? 0) }))
    .filter((it) => it.encrypted && isFollowed(it, calls));
  // An item with its id is refused without the reasoning that led to it.
  const idOf = (item?: { itemId?: string }): string | undefined =>
    thoughts.length > 0 ? item?.itemId : undefined;
  const message = own.find(({ id }) => id === PHASE);
  const id = idOf(message);
  const content = id ? [{ type: 'output_text', text: orNothing(text), annotations: [] }] : orNothing(text);
  const said = {
    type: 'message',
    id,
    status: id && 'completed',
    role: 'assistant',
    content,
    phase: message?.signature,
  };
  return inOrder(thoughts, {
    thought: reasoningItem,
    said: calls.length === 0 || !isBlank(text) ? [said] : [],
    calls: calls.map((call) => {
      const { id: call_id, name, json } = sendable(call);
      return { type: 'function_call', id: idOf(call), call_id, name, arguments: json };
    }),
  });
}

function reasoningItem({ id, text, encrypted }: Reasoning): object {
  const summary = text ? [{ type: 'summary_text', text }] : [];
  return { type: 'reasoning', id, summary, encrypted_content: encrypted };
}
