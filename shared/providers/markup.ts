// Open models write calls as text, and a server that fails to parse them passes them on as an answer.
import { isObject, parseJson } from '../protocol/json';
import type { Reply, ToolCall, ToolSpec } from '../protocol/messages';

type Tools = readonly ToolSpec[];

const MARKER = String.raw`<tool_calls?>|<function_calls>|<function=|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>`;
/** Where a call may begin: a line's start or, for a marker, the end of a sentence. */
const OPENING = new RegExp(
  String.raw`^ {0,3}(?:${MARKER}|\x60{3}|~~~|[[{]|[\w-]+\(\s*\{)|(?<=[.!:] ?)(?:${MARKER})`,
  'gm',
);
const MARKED = new RegExp(`^(?:${MARKER})`);
const ENDS_IN_MARKER = new RegExp(`(?:${MARKER})$`);
/** What stands between calls and says nothing. */
const WRAPPING =
  /^(?:[\s,;]|<\/?(?:tool_calls?|function_calls)>|\[TOOL_CALLS\]|<\|(?:python_tag|eo[mt]_id)\|>)*/;
const FUNCTION = /^<(?:function=|invoke name=)"?([\w.-]+)"?>([^]*?)(?:<\/(?:function|invoke)>|$)/;
const PARAMETER = /\s*<parameter(?:=| name=)"?([\w-]+)"?[^<>]*>\n?([^]*?)\n?<\/parameter>\s*/gy;
const NAME_FIRST = /^([\w-]+)(\(|\[ARGS\]|)\s*(?=\{)/;
const NAMED =
  /^[[{\s]*(?:["']type["']:\s*["']function["'],\s*)?["']?(?:name|tool)["']?\s*:\s*["']([\w.-]+)["']/;
const ARGUMENT_KEYS = ['arguments', 'parameters', 'args', 'input'];
const CALL_KEYS = new Set([...ARGUMENT_KEYS, 'name', 'tool', 'type', 'id']);
/** Words with which a sentence presents what follows as a specimen. */
const QUOTING =
  /\b(examples?|e\.g|for instance|such as|like (this|so)|looks? like|format|syntax|(would|could)(?! like)|you (can|may|should|write)|payload|contains?|says|reads)\b/i;
/** More places than this are not tried, so that a long reply costs linear time. */
const MAX_OPENINGS = 200;

/**
 * Turns the calls that end a reply as text into calls. A broken one keeps its text as its arguments, so that
 * it is answered with an error. Syntax inside a sentence or given as an example is the model
 * talking about a call, and stays text.
 */
export function withMarkupCalls(reply: Reply, tools: Tools): Reply {
  if (reply.stop !== 'end' || reply.calls.length > 0 || tools.length === 0) return reply;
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
    // A model that writes a call and then reports on it has imagined the result.
    if (!next && marked && calls[0] && /^[A-Z]/.test(rest)) return [callOf(calls[0].name, text)];
    if (!next) return brokenCall(rest, text, tools);
    calls.push(...next.calls);
    rest = rest.slice(next.length).replace(WRAPPING, '');
  }
  // A marker shows the intent even when the tool does not exist; plain JSON needs the name as evidence.
  if (marked) return calls.length > 0 ? calls : [{ id: '', name: '', arguments: text }];
  return calls.every(({ name }) => tools.some((tool) => tool.name === name)) ? calls : undefined;
}

function nextCalls(text: string, tools: Tools): { calls: ToolCall[]; length: number } | undefined {
  const [tag, name = '', inner = ''] = FUNCTION.exec(text) ?? [];
  if (tag) {
    const input = parametersIn(inner.replace(/<\/tool_call>\s*$/, '').trim(), name, tools);
    return { calls: [callOf(name, input ?? tag)], length: tag.length };
  }
  const [head = '', called, bracket] = NAME_FIRST.exec(text) ?? [];
  const json = leadingJson(text.slice(head.length));
  const value = parseJson(json);
  if (value === undefined) return undefined;
  const length = head.length + json.length;
  if (called) {
    const closing = bracket === '(' ? /^\s*\)/.exec(text.slice(length))?.[0] : '';
    return closing === undefined
      ? undefined
      : { calls: [callOf(called, value)], length: length + closing.length };
  }
  const calls = [value].flat().map((entry) => jsonCall(entry, /^\s*<\/tool_call>/.test(text.slice(length))));
  return calls.every((call) => call !== undefined) ? { calls, length } : undefined;
}

function jsonCall(value: unknown, wrapped: boolean): ToolCall | undefined {
  const call = isObject(value) && isObject(value.function) ? value.function : value;
  if (!isObject(call)) return undefined;
  const name = call.name ?? call.tool;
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
  if (MARKED.test(text)) return name || /^[[{<]/.test(rest) ? [callOf(name ?? '', text)] : undefined;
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

/** Values carry no type here, so the tool's schema says which are text. */
function parametersIn(markup: string, name: string, tools: Tools): object | undefined {
  const json = parseJson(markup);
  if (isObject(json)) return json;
  const matches = [...markup.matchAll(PARAMETER)];
  if (matches.reduce((length, [match]) => length + match.length, 0) !== markup.length) return undefined;
  const properties = tools.find((tool) => tool.name === name)?.parameters.properties;
  return Object.fromEntries(
    matches.map(([, key = '', value = '']) => {
      const schema = isObject(properties) ? properties[key] : undefined;
      return [key, isObject(schema) && schema.type === 'string' ? value : (parseJson(value) ?? value)];
    }),
  );
}
