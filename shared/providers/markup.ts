// Open models write calls as text, and a server that fails to parse them passes them on as an answer.
import { isObject, parseJson } from '../protocol/json';
import type { Reply, ToolCall, ToolSpec } from '../protocol/messages';
import { gemmaCall, JSON_FORMS, MARKER, PARAMETERS, SPECIAL, TAGGED_FORMS, WRAPPING } from './dialects';
import { continuesSentence, withoutCode } from './quoting';
import { splitThought } from './think-tags';

type Tools = readonly ToolSpec[];

/** Where a call may begin: a line's start or, for a marker, the end of a sentence. */
const OPENING = new RegExp(
  String.raw`^ {0,3}(?:${MARKER}|\x60{3}|~~~|[[{]|[\w-]+\(\s*\{)|(?<=[.!:] ?)(?:${MARKER})`,
  'gm',
);
const MARKED = new RegExp(`^(?:${MARKER})`);
const ENDS_IN_MARKER = new RegExp(`(?:${MARKER})$`);
const SPECIALS = new RegExp(SPECIAL, 'g');
const NAMED =
  /^[[{\s]*(?:["']type["']:\s*["']function["'],\s*)?["']?(?:name|tool)["']?\s*:\s*["']([\w.-]+)["']/;
const ARGUMENT_KEYS = ['arguments', 'parameters', 'args', 'input'];
const CALL_KEYS = new Set([...ARGUMENT_KEYS, 'name', 'tool', 'tool_name', 'type', 'id', 'tool_call_id']);
/** Words with which a sentence presents what follows as a specimen. */
const QUOTING =
  /\b(examples?|e\.g|for instance|such as|like (this|so)|looks? like|format|syntax|(would|could)(?! like)|you (can|may|should|write)|payload|contains?|says|reads)\b/i;
/** More places than this are not tried, so that a long reply costs linear time. */
const MAX_OPENINGS = 200;

/**
 * Takes out of a reply's text what the server should have: reasoning, and the calls that end it. A broken call keeps
 * its text as its arguments, so that it is answered with an error.
 */
export function withMarkupCalls(reply: Reply, tools: Tools): Reply {
  const whole = withCalls(reply, tools);
  // A tag among the arguments of a sound call ends no reasoning.
  const isSound = whole !== reply && whole.calls.every((call) => isObject(parseJson(call.arguments)));
  const parts = isSound && !splitThought(whole.text) ? undefined : splitThought(reply.text);
  // Where the server did find the reasoning, a later tag belongs to the answer.
  if (!parts || (parts.thought && reply.reasoning.some((it) => it.text || it.signature))) return whole;
  // It came as text, so it is no provider's to be sent back.
  const found = parts.thought ? [{ text: parts.thought, provider: '' }] : [];
  return withCalls({ ...reply, text: parts.answer, reasoning: [...reply.reasoning, ...found] }, tools);
}

/** Text in which a model uses its special tokens for calls is never an answer, even if no call can be read from it. */
function withCalls(reply: Reply, tools: Tools): Reply {
  if (reply.stop !== 'end' || reply.calls.length > 0 || tools.length === 0) return reply;
  const read = withEndingCalls(reply, tools);
  const at = leakIn(reply.text);
  if (at === undefined || at >= read.text.length) return read;
  const prose = reply.text.slice(0, at).trimEnd();
  const rest = reply.text.slice(at).trim();
  const calls = introducesSpecimen(prose, rest) ? undefined : callsIn(rest, tools);
  return { ...reply, text: prose, calls: calls?.length ? calls : [callOf(toolNamedIn(rest, tools), rest)] };
}

/** Where the first special token is that is neither in code nor a word of a sentence. */
function leakIn(text: string): number | undefined {
  if (text.search(SPECIALS) < 0) return undefined;
  const prose = withoutCode(text);
  const isUsed = ({ index, 0: token }: RegExpExecArray): boolean =>
    !continuesSentence(prose.slice(index + token.length).replace(/^"(?=\w)/, ''));
  return [...prose.matchAll(SPECIALS)].find(isUsed)?.index;
}

function toolNamedIn(text: string, tools: Tools): string {
  const words = text.slice(0, 300).match(/[\w-]+/g);
  return words?.find((word) => tools.some(({ name }) => name === word)) ?? '';
}

/** Syntax inside a sentence or given as an example is the model talking about a call, and stays text. */
function withEndingCalls(reply: Reply, tools: Tools): Reply {
  const { text } = reply;
  let inFence = false;
  let tried = 0;
  for (const { index, 0: opening } of text.matchAll(OPENING)) {
    const isFence = /```|~~~/.test(opening);
    if (!inFence) {
      if (++tried > MAX_OPENINGS) break;
      const prose = text.slice(0, index).trimEnd();
      const rest = text.slice(index).trim();
      const calls = isFence ? fencedCalls(rest, prose, tools) : callsIn(rest, tools);
      if (calls?.length) return introducesSpecimen(prose, rest) ? reply : { ...reply, text: prose, calls };
    }
    if (isFence) inFence = !inFence;
  }
  return reply;
}

function introducesSpecimen(prose: string, rest: string): boolean {
  if (ENDS_IN_MARKER.test(prose.slice(-20))) return true;
  const sentence =
    prose
      .slice(-300)
      .split(/\n|[.!?] (?=[A-Z])/)
      .at(-1) ?? '';
  return QUOTING.test(sentence) && (sentence.endsWith(':') || !MARKED.test(rest));
}

function fencedCalls(text: string, prose: string, tools: Tools): ToolCall[] | undefined {
  const inner = /^(?:```|~~~)(?:json|xml|tool\w*)? *\r?\n([^]*?)\n *(?:```|~~~)$/i.exec(text)?.[1]?.trim();
  // A model that means markup does not explain it and then fence it.
  if (inner === undefined || /^ *(```|~~~)/m.test(inner) || (prose && MARKED.test(inner))) return undefined;
  return callsIn(inner, tools);
}

/** The calls that make up the whole of `text`, if it is nothing else. */
function callsIn(text: string, tools: Tools): ToolCall[] | undefined {
  const marked = MARKED.test(text);
  const calls: ToolCall[] = [];
  let rest = text.replace(WRAPPING, '');
  while (rest) {
    const next = nextCalls(rest, tools);
    // A model that writes a call and then reports on it has imagined the result, so only the call is kept.
    if (!next && marked && calls[0] && /^[A-Z]/.test(rest)) return calls;
    if (!next) return brokenCall(rest, text, tools);
    calls.push(...next.calls);
    rest = rest.slice(next.length).replace(WRAPPING, '');
  }
  // A marker shows the intent even when the tool does not exist; plain JSON needs the name as evidence.
  if (marked) return calls.length > 0 ? calls : [{ id: '', name: '', arguments: text }];
  return calls.every(({ name }) => tools.some((tool) => tool.name === name)) ? calls : undefined;
}

function nextCalls(text: string, tools: Tools): { calls: ToolCall[]; length: number } | undefined {
  for (const form of TAGGED_FORMS) {
    const match = form.exec(text);
    if (!match) continue;
    const [tag] = match;
    const { name = '', body = '', open } = match.groups ?? {};
    const inner = open === undefined ? body : body.replace(/<\/tool_call>\s*$/, '');
    return { calls: [callOf(name, parametersIn(inner.trim(), name, tools) ?? tag)], length: tag.length };
  }
  const gemma = gemmaCall(text);
  if (gemma) return { calls: [callOf(gemma.name, gemma.input)], length: gemma.length };
  for (const [before, after] of JSON_FORMS) {
    const [head, name = ''] = before.exec(text) ?? [];
    if (!head) continue;
    const json = leadingJson(text.slice(head.length));
    const input = parseJson(json);
    const tail = after.exec(text.slice(head.length + json.length))?.[0];
    if (input === undefined || tail === undefined) return undefined;
    return { calls: [callOf(name, input)], length: head.length + json.length + tail.length };
  }
  const json = leadingJson(text);
  const value = parseJson(json);
  if (value === undefined) return undefined;
  const { length } = json;
  const calls = [value].flat().map((entry) => jsonCall(entry, /^\s*<\/tool_call>/.test(text.slice(length))));
  return calls.every((call) => call !== undefined) ? { calls, length } : undefined;
}

function jsonCall(value: unknown, wrapped: boolean): ToolCall | undefined {
  const call = isObject(value) && isObject(value.function) ? value.function : value;
  if (!isObject(call)) return undefined;
  const name = call.name ?? call.tool ?? call.tool_name;
  const input = ARGUMENT_KEYS.map((key) => call[key]).find((it) => it !== undefined);
  // Any other key, such as a description, makes it data about a tool.
  if (typeof name !== 'string' || Object.keys(call).some((key) => !CALL_KEYS.has(key))) return undefined;
  return input === undefined && !wrapped ? undefined : callOf(name, input ?? {});
}

/** `rest` is where reading `text` failed. Nothing of a broken batch runs. */
function brokenCall(rest: string, text: string, tools: Tools): ToolCall[] | undefined {
  const name = (NAMED.exec(rest) ?? /^([\w-]+)(?:\(|\[ARGS\])/.exec(rest))?.[1];
  const after = rest.slice(Math.max(...['}', ']', ')', '>'].map((end) => rest.lastIndexOf(end))) + 1);
  const endsInProse = after.length < rest.length && /^\s+[A-Z][^"]*$/.test(after);
  if (endsInProse) return undefined;
  if (MARKED.test(text))
    return name || /^[[{<]/.test(rest) ? [callOf(name ?? toolNamedIn(rest, tools), text)] : undefined;
  const hasArguments = /^[\w-]+\(\s*\{|["']?(arguments|parameters)["']?\s*:/.test(rest);
  const isData = parseJson(leadingJson(rest)) !== undefined;
  const isOffered = tools.some((tool) => tool.name === name);
  return name && isOffered && hasArguments && !isData ? [callOf(name, text)] : undefined;
}

function callOf(name: string, input: unknown): ToolCall {
  return { id: '', name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
}

/** The text up to the bracket that closes the one it begins with, or nothing. */
function leadingJson(text: string): string {
  if (!/^[[{]/.test(text)) return '';
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += Number(char === '\\');
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return text.slice(0, at + 1);
  }
  return '';
}

/** Where a value carries no type, the tool's schema says whether it is text. */
function parametersIn(markup: string, name: string, tools: Tools): object | undefined {
  const json = parseJson(markup);
  if (isObject(json)) return json;
  const matches = PARAMETERS.map((form) => [...markup.matchAll(form)]).find(
    (found) => found.reduce((length, [match]) => length + match.length, 0) === markup.length,
  );
  if (!matches) return undefined;
  const properties = tools.find((tool) => tool.name === name)?.parameters.properties;
  return Object.fromEntries(
    matches.map(({ groups }) => {
      const { key = '', type } = groups ?? {};
      const value = groups?.value ?? groups?.padded ?? '';
      const schema = isObject(properties) ? properties[key] : undefined;
      const isText = type
        ? type === 'true' || type === 'string'
        : isObject(schema) && schema.type === 'string';
      const parsed = isText ? undefined : parseJson(value);
      return [key, parsed === undefined ? value : parsed];
    }),
  );
}
