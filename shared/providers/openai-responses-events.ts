// Reads the responses protocol. It tells of an item up to three times: in deltas, when done, and at the end.
import * as z from 'zod';
import type { Reasoning, ToolCall } from '../protocol/messages';
import { billedOutput, type ReplyDraft } from './draft';
import { ProviderError } from './provider';
import { maybeNumber, maybeText } from './wire';

/** The id of the reasoning entry that keeps what the model wants back of its message: the id, and the phase as `signature`. */
export const PHASE = 'phase';

const Parts = z.array(z.object({ text: maybeText, refusal: maybeText })).nullish();

const Item = z.lazy(() =>
  z.object({
    type: maybeText,
    id: maybeText,
    call_id: maybeText,
    name: maybeText,
    arguments: maybeText,
    encrypted_content: maybeText,
    phase: maybeText,
    summary: Parts,
    content: Parts,
  }),
);
type Item = z.infer<typeof Item>;

const Response = z.lazy(() =>
  z.object({
    status: maybeText,
    output: z.array(Item).nullish(),
    incomplete_details: z.object({ reason: maybeText }).nullish(),
    usage: z
      .object({
        input_tokens: maybeNumber,
        output_tokens: maybeNumber,
        total_tokens: maybeNumber,
        output_tokens_details: z.object({ reasoning_tokens: maybeNumber }).nullish(),
        input_tokens_details: z
          .object({ cached_tokens: maybeNumber, cache_write_tokens: maybeNumber })
          .nullish(),
      })
      .nullish(),
  }),
);
type Response = z.infer<typeof Response>;

const Event = z.lazy(() =>
  z.object({
    type: maybeText,
    output_index: maybeNumber,
    delta: maybeText.catch(undefined),
    item: Item.nullish(),
    response: Response.nullish(),
  }),
);

const ENDINGS = new Set(['response.completed', 'response.incomplete', 'response.failed']);

/** What a reply has shown so far. Items are keyed by their place in the output. */
interface Progress {
  /** For servers that number no events. */
  place: number;
  calls: Map<number, ToolCall>;
  thoughts: Map<number, Reasoning>;
  spoken: Set<number>;
  phased: boolean;
}

const progress = new WeakMap<ReplyDraft, Progress>();

export function read(json: unknown, draft: ReplyDraft): void {
  const { type, output_index, delta, item, response } = Event.parse(json);
  let seen = progress.get(draft);
  if (!seen) {
    seen = { place: -1, calls: new Map(), thoughts: new Map(), spoken: new Set(), phased: false };
    progress.set(draft, seen);
  }
  seen.place = output_index ?? seen.place + (type === 'response.output_item.added' ? 1 : 0);
  if (!type) end(Response.parse(json), seen, draft);
  else if (ENDINGS.has(type)) end({ ...response, status: type.slice('response.'.length) }, seen, draft);
  else if (item && (type === 'response.output_item.done' || item.type === 'function_call')) {
    readItem(item, seen, draft);
  } else if (delta) readDelta(type, delta, seen, draft);
}

function readDelta(type: string, delta: string, seen: Progress, draft: ReplyDraft): void {
  if (type === 'response.function_call_arguments.delta') callAt(seen, draft).arguments += delta;
  else if (type.startsWith('response.reasoning')) {
    thoughtAt(seen, draft);
    draft.addThinking(delta);
  } else if (type === 'response.output_text.delta' || type === 'response.refusal.delta') {
    seen.spoken.add(seen.place);
    draft.addText(delta);
    if (type === 'response.refusal.delta') draft.endWith('refusal');
  }
}

function readItem(item: Item, seen: Progress, draft: ReplyDraft): void {
  const parts = [...(item.summary ?? []), ...(item.content ?? [])];
  const words = parts.map(({ text, refusal }) => text ?? refusal).join('');
  if (item.type === 'function_call') {
    const call = callAt(seen, draft);
    call.id ||= item.call_id ?? '';
    call.name ||= item.name ?? '';
    if (item.id) call.itemId = item.id;
    if (item.arguments) call.arguments = item.arguments;
  } else if (item.type === 'reasoning') {
    const thought = thoughtAt(seen, draft);
    if (!thought.text) draft.addThinking(words);
    if (item.id) thought.id = item.id;
    if (item.encrypted_content) thought.encrypted = item.encrypted_content;
  } else if (item.type === 'message') {
    if (!seen.spoken.has(seen.place)) draft.addText(words);
    if (words) seen.spoken.add(seen.place);
    if (parts.some(({ refusal }) => refusal)) draft.endWith('refusal');
    if (!(item.phase ?? item.id) || seen.phased) return;
    seen.phased = true;
    Object.assign(draft.beginThought(), {
      id: PHASE,
      signature: item.phase ?? undefined,
      itemId: item.id ?? undefined,
    });
  }
}

function callAt({ calls, place }: Progress, draft: ReplyDraft): ToolCall {
  let call = calls.get(place);
  if (!call) {
    call = { id: '', name: '', arguments: '' };
    calls.set(place, call);
    draft.calls.calls.push(call);
  }
  return call;
}

function thoughtAt({ thoughts, place }: Progress, draft: ReplyDraft): Reasoning {
  let thought = thoughts.get(place);
  if (!thought) {
    thought = draft.beginThought();
    thoughts.set(place, thought);
  }
  return thought;
}

function end(response: Response, seen: Progress, draft: ReplyDraft): void {
  const { status, output, incomplete_details, usage } = response;
  // One that names its error never gets here.
  if (status === 'failed' || status === 'cancelled')
    throw new ProviderError(`failed the reply (${status})`, 'transient');
  if (status !== 'completed' && status !== 'incomplete') return;
  // Gateways number the final list differently from the stream, so it only supplies what never came.
  const streamed = new Map([
    ['function_call', seen.calls.size],
    ['reasoning', seen.thoughts.size],
    ['message', seen.spoken.size],
  ]);
  output?.forEach((item, place) => {
    seen.place = place;
    if (!streamed.get(item.type ?? '')) readItem(item, seen, draft);
  });
  draft.count({
    input_tokens: usage?.input_tokens,
    output_tokens: billedOutput({
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      reasoning: usage?.output_tokens_details?.reasoning_tokens,
      total: usage?.total_tokens,
    }),
    cache_read_tokens: usage?.input_tokens_details?.cached_tokens,
    cache_write_tokens: usage?.input_tokens_details?.cache_write_tokens,
  });
  if (status === 'incomplete') {
    draft.endWith(incomplete_details?.reason === 'content_filter' ? 'refusal' : 'length');
  }
  draft.close();
}
