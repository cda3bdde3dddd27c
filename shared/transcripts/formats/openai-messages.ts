import * as z from 'zod';
import { ChatCall, ChatUsage, paired, spendOf, withMessages } from '../chat';
import { Anything, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun } from '../format';
import { isNudge, unwrapped } from '../harness';
import { demandPaired, demandTalk } from '../legible';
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
  let strays = 0;
  for (const message of messages) {
    const text = textOf(message.content);
    if (message.role === 'assistant') {
      exchanges.push({ reply: message, results: [], user });
      user = undefined;
    } else if (message.role === 'tool' || message.role === 'function')
      exchanges.at(-1)?.results.push({ id: message.tool_call_id, text });
    else if (message.role === 'user' && !isNudge(text)) user = text;
    else if (!/^(?:user|system|developer)$/.test(message.role) && exchanges.length > 0) strays++;
  }
  const turns = exchanges.map(({ reply, results, user }) => {
    const calls: z.infer<typeof ChatCall>[] =
      reply.tool_calls ?? (reply.function_call ? [{ function: reply.function_call }] : []);
    const own = paired(calls, results);
    strays += results.filter((result) => !own.includes(result)).length;
    const steps = calls.map((call, index) => {
      const result = own[index];
      return recordedCall(call.function.name, call.function.arguments, result && unwrapped(result.text));
    });
    return turnOf(textOf(reply.content), steps, { user, model, ...spendOf(reply.usage) });
  });
  if (turns.every(({ steps }) => steps.length === 0)) demandTalk(messages);
  demandPaired(turns, strays);
  return { id: id ?? instance_id, turns };
}
