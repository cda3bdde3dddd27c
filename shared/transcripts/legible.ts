// Any program may store plain messages. Where it keeps calls or results in a way of its own, a verdict would be wrong.
import { fieldOf } from './fields';
import type { TranscriptTurn } from './format';
import { textOf } from './turns';

const QUOTED = /```[^]*?```|`[^`\n]*`|<(think(?:ing)?)>[^]*?<\/\1>/g;
const WRITTEN_CALL = [
  /<((?:[a-z]+[_:])+[a-z]+|function|invoke|tool|execute|bash|command|action)[ =>][^]*<\/\1>/i,
  /^Action(?: \d+| Input)?: /m,
  /^\s*[[{][^]*"(?:arguments|args|parameters|commands?|action|tool)"\s*:/,
];
const ENDS_IN_CODE = /```\s*$/;
const WRITTEN_RESULT =
  /^\s*(?:Observation(?: \d+)?:|EXECUTION RESULT|New Terminal Output:|Exit code:|<(?:returncode|(?:tool|function)_(?:response|results?|output)|observation|output)>|\[\w+[^\n]*\] Result:)/i;
/** So many replies in a row that end in a block of code, and no others, are commands and no chat. */
const CODE_REPLIES = 3;

interface Message {
  role: string;
  content?: unknown;
}

/** For a conversation in which no call was found. Read as talk, a run with hidden calls would pass for one that never looped. */
export function demandTalk(messages: Message[]): void {
  const replies = messages.filter(({ role }) => role === 'assistant');
  const parts = replies.flatMap(({ content }) => content);
  if (parts.some((part) => /tool|function/i.test(String(fieldOf(part, 'type')))))
    throw new Error('its tool calls are parts of a message, in a form that is not known');
  if (parts.length > 0 && parts.every((part) => part === undefined))
    throw new Error('its replies have neither content nor tool calls in a known form');
  const answered = messages.flatMap(({ role, content }, index) => {
    const next = messages[index + 1];
    return role === 'assistant' && next?.role === 'user'
      ? { said: textOf(content), heard: textOf(next.content) }
      : [];
  });
  const hasCalls =
    answered.some(({ said, heard }) => {
      const prose = said.replace(QUOTED, '');
      return WRITTEN_RESULT.test(heard) || WRITTEN_CALL.some((pattern) => pattern.test(prose));
    }) ||
    (answered.length >= CODE_REPLIES && answered.every(({ said }) => ENDS_IN_CODE.test(said)));
  if (hasCalls) throw new Error('its tool calls are written as text, in a form that is not known');
}

/** A call or two may have been interrupted, and the last reply may still wait. `strays` counts the results that fit no call. */
export function demandPaired(turns: TranscriptTurn[], strays: number): void {
  const steps = turns.slice(0, -1).flatMap((turn) => turn.steps);
  const open = steps.filter(({ outcome, output }) => outcome === 'cancelled' && !output).length;
  if (strays > 0 && (open > 0 || turns.every((turn) => turn.steps.length === 0)))
    throw new Error(`${strays} of its results cannot be paired with a tool call`);
  if (open > 2 && open > steps.length / 2)
    throw new Error(`${open} of its tool calls have no result in a known form`);
}
