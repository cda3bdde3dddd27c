import * as z from 'zod';
import { ChatCall, ChatUsage, paired, spendOf, withMessages } from '../chat';
import { Anything, fieldOf, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun } from '../format';
import { isNudge, unwrapped } from '../harness';
import { recordedCall, textOf, turnOf } from '../turns';
import { miniSweAgent } from './mini-swe-agent';

const Message = z.object({
  role: z.string(),
  content: Anything,
  tool_calls: z.array(ChatCall).nullish(),
  function_call: maybe(ChatCall.shape.function),
  tool_call_id: Text,
  usage: maybe(ChatUsage),
});
type Message = z.infer<typeof Message>;
const Conversation = z.object({ id: Text, instance_id: Text, model: Text, messages: z.array(Message) });
const Mark = z.object({
  messages: z.tuple([z.object({ role: z.enum(['system', 'developer', 'user', 'assistant']) })], z.unknown()),
});
const Reply = z.object({ role: z.literal('assistant') });

const CALL_PART = /^(?:tool|function)[-_]?(?:call|use|invocation)$/i;

export const openAiMessages: Format = {
  name: 'openai-messages',
  title: 'OpenAI messages',
  recognises: (value) =>
    Mark.safeParse(withMessages(value)).data?.messages.some((message) => Reply.safeParse(message).success) ===
      true && !miniSweAgent.recognises(value),
  open: runPerRecord(read),
};

function read(value: unknown): TranscriptRun {
  const { id, instance_id, model, messages } = Conversation.parse(withMessages(value));
  const exchanges: { reply: Message; results: { id?: string; text: string }[]; user?: string }[] = [];
  let user: string | undefined;
  for (const message of messages) {
    const text = textOf(message.content);
    if (message.role === 'assistant') {
      exchanges.push({ reply: message, results: [], user });
      user = undefined;
    } else if (message.role === 'tool' || message.role === 'function')
      exchanges.at(-1)?.results.push({ id: message.tool_call_id, text });
    else if (message.role === 'user' && !isNudge(text)) user = text;
  }
  const turns = exchanges.map(({ reply, results, user }) => {
    const calls: z.infer<typeof ChatCall>[] =
      reply.tool_calls ?? (reply.function_call ? [{ function: reply.function_call }] : []);
    // Read as talk, such a run would pass for one that never looped.
    if (
      calls.length === 0 &&
      [reply.content].flat().some((part) => CALL_PART.test(String(fieldOf(part, 'type'))))
    )
      throw new Error('its tool calls are parts of a message, in a form that is not known');
    const own = paired(calls, results);
    const steps = calls.map((call, index) => {
      const result = own[index];
      return recordedCall(call.function.name, call.function.arguments, result && unwrapped(result.text));
    });
    return turnOf(textOf(reply.content), steps, { user, model, ...spendOf(reply.usage) });
  });
  return { id: id ?? instance_id, turns };
}
