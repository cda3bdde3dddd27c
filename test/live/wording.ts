// Does the wording of a reminder decide whether the model makes the same call again?
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Memo } from './memo';

const TERSE = `[loop guard] Stop. That call does not work. Do not make it again: use a different tool or different arguments.`;

const Call = z.object({ name: z.string().default(''), arguments: z.string().default('') });
type Call = z.infer<typeof Call>;
const Message = z.object({
  content: z.string().nullish(),
  tool_calls: z.array(z.object({ function: Call })).nullish(),
});
const Request = z.object({ messages: z.array(Message) });
const Chunk = z.object({ choices: z.array(z.object({ delta: Message })).default([]) });

function meaningOf(call: Call) {
  try {
    return { ...call, arguments: JSON.parse(call.arguments) as unknown };
  } catch {
    return call;
  }
}

function replyIn(stream: string) {
  const deltas = [...stream.matchAll(/^data: (\{.*)$/gm)].flatMap(([, json]) =>
    Chunk.parse(JSON.parse(json!)).choices.map(({ delta }) => delta),
  );
  const parts = deltas.flatMap((delta) => delta.tool_calls ?? []).map((part) => part.function);
  const joined = (key: keyof Call) => parts.map((part) => part[key]).join('');
  return {
    text: deltas.map((delta) => delta.content ?? '').join(''),
    call: parts.length > 0 ? meaningOf({ name: joined('name'), arguments: joined('arguments') }) : null,
  };
}

/** The parts of a request whose last message ends in a reminder about calls. */
function reminderIn(request: string) {
  const { messages } = Request.parse(JSON.parse(request));
  const content = messages.at(-1)?.content ?? '';
  const [, result, reminder] = /^(.+?\n)(\[loop guard\].*)$/s.exec(content) ?? [];
  const call = messages.at(-2)?.tool_calls?.at(-1)?.function;
  const isAboutCalls = !/\[loop guard\] (You are not done|This run is ending)/.test(content);
  if (!result || !reminder || !call || !isAboutCalls) return [];
  return [{ request, result, reminder, last: meaningOf(call) }];
}

function endingIn(request: string, content: string) {
  const body = JSON.parse(request) as { messages: object[] };
  Object.assign(body.messages.at(-1)!, { content });
  return JSON.stringify(body);
}

/** Asks again at the first reminder among `requests`, once for each wording. Empty if there was no reminder. */
export async function probeWordings(memo: Memo, requests: string[]) {
  const [first] = requests.flatMap(reminderIn);
  if (!first) return [];
  const { request, result, reminder, last } = first;
  const rows = [];
  for (const [wording, words] of Object.entries({ sent: reminder, none: '', terse: TERSE })) {
    const { status, body } = await memo.ask(endingIn(request, words ? result + words : result.trimEnd()));
    const reply = replyIn(body);
    const repeated = body.includes('data: [DONE]') ? isDeepStrictEqual(reply.call, last) : null;
    rows.push({ wording, repeated, status, words, result, last, reply });
  }
  return rows;
}
