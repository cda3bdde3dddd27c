// What every protocol must repair before it sends a conversation back.
import { createHash } from 'node:crypto';
import { isObject, parseJson } from '../protocol/json';
import type { Message, Reasoning, ToolCall } from '../protocol/messages';

/** Servers refuse an empty turn, and leaving it out would break the alternation that others demand. */
const NOTHING = '(empty)';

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

/** For a chat template that drops calls: they are repeated in the text, in the form that such models write. */
export function withCallsInText(message: Message): Message {
  if (message.role !== 'assistant') return message;
  const calls = message.calls
    .map(sendable)
    .map(({ name, json }) => `<tool_call>\n{"name": "${name}", "arguments": ${json}}\n</tool_call>`);
  return { ...message, text: [message.text, ...calls].filter(Boolean).join('\n') };
}

/** The parts of a reply in the order in which the model wrote them. */
export function inOrder(
  thoughts: Reasoning[],
  parts: { thought: (thought: Reasoning) => object; said: object[]; calls: object[] },
): object[] {
  const { thought, said, calls } = parts;
  const placed = (callsMade: number, afterText?: boolean): object[] =>
    thoughts
      .filter((it) => (it.callsBefore ?? 0) === callsMade)
      .filter((it) => afterText === undefined || Boolean(it.afterText) === afterText)
      .map(thought);
  return [
    ...placed(0, false),
    ...said,
    ...placed(0, true),
    ...calls.flatMap((call, index) => [call, ...placed(index + 1)]),
  ];
}

/** Whether a part of the reply comes after this thought. Servers refuse a reply that ends in one. */
export function isFollowed({ callsBefore = 0, afterText }: Reasoning, calls: readonly ToolCall[]): boolean {
  return callsBefore < calls.length || (callsBefore === 0 && !afterText);
}
