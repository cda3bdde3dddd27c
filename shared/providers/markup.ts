// Open models write calls as markup, and a server that fails to parse it passes it on as text.
import * as z from 'zod';
import type { Reply, ToolCall, ToolSpec } from '../protocol/messages';
import { isObject, parseJson } from './framing';

const OPENING = /^(<tool_call>|<function=)/m;
const BLOCK = /<tool_call>([^]*?)<\/tool_call>\s*|(<function=[^]*?<\/function>)\s*(?:<\/tool_call>\s*)?/gy;
const FUNCTION = /^<function=([\w-]+)>([^]*)<\/function>$/;
const PARAMETER = /\s*<parameter=([\w-]+)>\n?([^]*?)\n?<\/parameter>\s*/gy;

const JsonCall = z.object({ name: z.string(), arguments: z.unknown().optional() });

/**
 * Turns the markup that ends a reply into calls. Markup in a code fence, inside a line, before more
 * prose or for a tool not on offer is the model talking about a call, and stays text.
 */
export function withMarkupCalls(reply: Reply, tools: readonly ToolSpec[]): Reply {
  const start = reply.stop === 'end' && reply.calls.length === 0 ? reply.text.search(OPENING) : -1;
  if (start < 0) return reply;
  const prose = reply.text.slice(0, start);
  const inFence = (prose.match(/^ *(```|~~~)/gm) ?? []).length % 2 === 1;
  const blocks = inFence ? undefined : tile(reply.text.slice(start), BLOCK);
  const calls = blocks?.map(([, wrapped, bare]) => callIn((wrapped ?? bare ?? '').trim(), tools));
  return calls?.every((call) => call !== undefined) ? { ...reply, text: prose.trimEnd(), calls } : reply;
}

/** The matches of a sticky pattern, if together they are the whole text. */
function tile(text: string, pattern: RegExp): RegExpExecArray[] | undefined {
  const matches = [...text.matchAll(pattern)];
  return matches.reduce((length, [match]) => length + match.length, 0) === text.length ? matches : undefined;
}

function callIn(markup: string, tools: readonly ToolSpec[]): ToolCall | undefined {
  const json = JsonCall.safeParse(parseJson(markup)).data;
  const [, name = json?.name, inner = ''] = FUNCTION.exec(markup) ?? [];
  const tool = tools.find((offered) => offered.name === name);
  if (!tool) return undefined;
  const input = json ? (json.arguments ?? {}) : parametersIn(inner.trim(), tool);
  if (input === undefined) return undefined;
  return { id: '', name: tool.name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
}

/** Values carry no type here, so the tool's schema says which are text. */
function parametersIn(markup: string, { parameters: { properties } }: ToolSpec): object | undefined {
  const entries = tile(markup, PARAMETER)?.map(([, key = '', value = '']): [string, unknown] => {
    const schema = isObject(properties) ? properties[key] : undefined;
    return [key, isObject(schema) && schema.type === 'string' ? value : (parseJson(value) ?? value)];
  });
  return entries && Object.fromEntries(entries);
}
