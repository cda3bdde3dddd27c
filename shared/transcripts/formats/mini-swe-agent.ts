import * as z from 'zod';
import type { RecordedCall } from '../format';
import { ChatCall, ChatResponse, paired, spendOf } from '../chat';
import { Amount, Anything, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun, type TranscriptTurn } from '../format';
import { unwrapped } from '../harness';
import { type CallResult, REJECTED, recordedCall, textOf, turnOf } from '../turns';

const Message = z.object({
  role: Text,
  /** `response` for a reply of the Responses API, which has no role. */
  object: Text,
  content: Anything,
  output: Anything,
  tool_calls: maybe(z.array(ChatCall)),
  tool_call_id: Text,
  call_id: Text,
  extra: maybe(
    z.object({
      actions: maybe(z.array(z.object({ command: z.string(), tool_call_id: Text }))),
      response: maybe(ChatResponse),
      cost: Amount,
      raw_output: Text,
      returncode: Amount,
      interrupt_type: Text,
      model_response: Text,
    }),
  ),
});
type Message = z.infer<typeof Message>;
const Trajectory = z.object({ instance_id: Text, messages: z.array(Message) });
const Mark = z.union([
  z.object({ trajectory_format: z.string().startsWith('mini-swe-agent') }),
  z.object({ info: z.object({ model_stats: z.object({}) }), messages: z.array(z.unknown()) }),
]);

const ACTION = /```(?:bash|mswea_bash_command)[^\S\n]*\n([^]*?)\n```/g;
const FORMAT_ERROR = /^\s*(?:Please always provide EXACTLY ONE action|Format error)/;
const FROM_PERSON = /^(?:Interrupted by user|The user added a new task|Commands? not executed)/;
const NOT_EXECUTED = /^Commands? not executed/;
const TIMED_OUT = /^The last command <command>/;

export const miniSweAgent: Format = {
  name: 'mini-swe-agent',
  title: 'mini-swe-agent',
  recognises: (value) => Mark.safeParse(value).success,
  open: runPerRecord(read),
};

function read(value: unknown): TranscriptRun {
  const { instance_id, messages } = Trajectory.parse(value);
  const exchanges: { reply: Message; answers: Message[]; user?: string }[] = [];
  let user: string | undefined;
  for (const message of messages) {
    const { role, object, extra } = message;
    const last = exchanges.at(-1);
    const isReply = role === 'assistant' || object === 'response';
    // Version 2 drops a malformed reply and keeps only its complaint.
    const dropped =
      extra?.interrupt_type === 'FormatError' &&
      !(last?.answers.length === 0 && callsOf(last.reply).length === 0);
    if (isReply) exchanges.push({ reply: message, answers: [], user });
    else if (dropped) {
      const reply = { content: extra.model_response, extra: { ...extra, actions: [] } };
      exchanges.push({ reply, answers: [message], user });
    } else last?.answers.push(message);
    const text = textOf(message.content);
    if (isReply || dropped) user = undefined;
    else if (role === 'user' && (!last || FROM_PERSON.test(text))) user = text;
  }
  const turns = exchanges.map(({ reply, answers, user }): TranscriptTurn => {
    const { response, cost } = reply.extra ?? {};
    return turnOf(textOf(reply.content), stepsOf(reply, answers), {
      user,
      model: response?.model,
      cost: cost ?? response?.usage?.cost,
      ...spendOf(response?.usage),
    });
  });
  return { id: instance_id, turns };
}

function callsOf({ tool_calls, extra, content }: Message): { id?: string; tool: string; args: unknown }[] {
  if (tool_calls?.length)
    return tool_calls.map((call) => ({
      id: call.id,
      tool: call.function.name,
      args: call.function.arguments,
    }));
  if (extra?.actions)
    return extra.actions.map(({ command, tool_call_id: id }) => ({ id, tool: 'bash', args: { command } }));
  // Of a reply with several blocks, none is run.
  const [block, another] = textOf(content).matchAll(ACTION);
  return block && !another ? [{ tool: 'bash', args: { command: block[1]?.trim() } }] : [];
}

function stepsOf(reply: Message, answers: Message[]): RecordedCall[] {
  if (FORMAT_ERROR.test(textOf(answers[0]?.content))) return [];
  const calls = callsOf(reply);
  const results = paired(
    calls,
    answers.map((message) => ({ id: message.tool_call_id ?? message.call_id, result: resultOf(message) })),
  );
  return calls.map(({ tool, args }, index) => recordedCall(tool, args, results[index]?.result));
}

function resultOf({ content, output, extra }: Message): CallResult {
  if (extra?.raw_output !== undefined) return { output: extra.raw_output, exitCode: extra.returncode };
  const text = textOf(content ?? output);
  if (NOT_EXECUTED.test(text)) return { output: text, refusal: REJECTED };
  return TIMED_OUT.test(text) ? { output: text, isError: true } : unwrapped(text);
}
