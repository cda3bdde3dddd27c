// What every protocol must repair before it sends a conversation back.
import { createHash } from 'node:crypto';
import { isObject, parseJson } from '../protocol/json';
import type { Message, ToolCall } from '../protocol/messages';

/** Servers refuse an empty turn, and leaving it out would break the alternation that others demand. */
export const NOTHING = '(empty)';

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

export function orNothing(text: string): string {
  return isBlank(text) ? NOTHING : text;
}

export type MessageOf<Role extends Message['role']> = Extract<Message, { role: Role }>;

interface SendableCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
  /** `input` as text: the model's own where it was valid, which keeps a local server's cache. */
  json: string;
}

const repaired = new WeakMap<ToolCall, SendableCall>();

/** A call in the form that every server accepts. Each is parsed once, not once a request. */
export function sendable(call: ToolCall): SendableCall {
  let result = repaired.get(call);
  if (!result) {
    const input = parseJson(call.arguments);
    result = {
      id: sendableId(call.id),
      name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
      ...(isObject(input) ? { input, json: call.arguments } : { input: {}, json: '{}' }),
    };
    repaired.set(call, result);
  }
  return result;
}

/** Anthropic limits an id's alphabet and OpenAI its length. Distinct ids stay distinct. */
export function sendableId(id: string): string {
  return /^[\w-]{1,40}$/.test(id) ? id : `call_${createHash('sha256').update(id).digest('hex').slice(0, 24)}`;
}
