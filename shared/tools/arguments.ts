import * as z from 'zod';
import { messageOf } from '../protocol/errors';
import { sliceWhole } from './text-file';
import type { Tool } from './tool';

const MAX_CHARACTERS = 4_000_000;
const MAX_DEPTH = 64;
const MAX_PROBLEMS = 5;
const MAX_NAME = 80;
/** These only tell a reader what a call is for. */
const HARMLESS = ['description', 'explanation', 'justification'];

export type ParsedArguments = { args: unknown } | { problem: string };

/** The limit that a call's arguments pass, if any. Such arguments are neither parsed nor sent back. */
export function limitPassed(text: string): string | undefined {
  if (text.length > MAX_CHARACTERS) return `are over ${MAX_CHARACTERS} characters long`;
  let depth = 0;
  let inString = false;
  for (const [token] of text.matchAll(/\\.|["[\]{}]/gs)) {
    if (token === '"') inString = !inString;
    else if (inString) continue;
    else if (token === ']' || token === '}') depth--;
    else if (++depth > MAX_DEPTH) return `are nested over ${MAX_DEPTH} levels deep`;
  }
  return undefined;
}

/** Reads a call's arguments as the model wrote them. A problem is worded for the model. */
export function parseArguments(tool: Tool, text: string): ParsedArguments {
  const invalid = (why: string): ParsedArguments => ({
    problem: `Invalid arguments for ${tool.name}: ${why}.`,
  });
  const passed = limitPassed(text);
  if (passed) return invalid(`they ${passed}`);
  let json: unknown;
  try {
    json = JSON.parse(text.trim() || '{}');
  } catch (error) {
    return invalid(`they are not JSON (${messageOf(error)})`);
  }
  if (isRecord(json) && !tool.parameters) {
    tool.translate?.(json);
    translatePath(json);
  }
  const first = tool.schema.safeParse(json);
  const given = first.success ? json : mended(json, first.error.issues);
  const parsed = first.success ? first : tool.schema.safeParse(given);
  const unknown = unknownIn(given, tool.schema, [...HARMLESS, ...(tool.ignores ?? [])]);
  if (unknown.length > 0) return invalid(unknown.slice(0, MAX_PROBLEMS).join('; '));
  if (parsed.success) return { args: parsed.data };
  const problems = parsed.error.issues
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ path, message }) => `${path.join('.') || 'arguments'}: ${message.replace(/^Invalid input: /, '')}`,
    );
  return invalid(problems.join('; '));
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Takes `from` as another name for `to`. If the two disagree, both stay, which is an error. */
export function rename(fields: Record<string, unknown>, from: string, to: string): void {
  if (fields[from] === undefined) return;
  fields[to] ??= fields[from];
  if (fields[to] === fields[from]) Reflect.deleteProperty(fields, from);
}

function translatePath(fields: Record<string, unknown>): void {
  const { path, file_path: whole } = fields;
  // A hook is told both, and may hand both back.
  if (typeof path === 'string' && typeof whole === 'string' && whole.endsWith(`/${path}`))
    delete fields.file_path;
  rename(fields, 'file_path', 'path');
}

/** A dropped argument would make the call do something other than what was asked. Null asks for nothing. */
function unknownIn(value: unknown, schema: unknown, harmless: string[], at = ''): string[] {
  if (schema instanceof z.ZodOptional) return unknownIn(value, schema.unwrap(), harmless, at);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.flatMap((item, index) => unknownIn(item, schema.element, harmless, `${at}${index}.`));
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return [];
  const known = Object.keys(schema.shape);
  return Object.entries(value).flatMap(([name, item]) => {
    if (known.includes(name)) return unknownIn(item, schema.shape[name], harmless, `${at}${name}.`);
    if (item === null || item === undefined || harmless.includes(name)) return [];
    return `${at}${sliceWhole(name, 0, MAX_NAME)} is unknown (known: ${known.join(', ') || 'none'})`;
  });
}

/** Mends the slips whose meaning is beyond doubt: null for "none", `"10"` for 10. */
function mended(json: unknown, issues: z.core.$ZodIssue[]): unknown {
  const copy: unknown = JSON.parse(JSON.stringify(json), (_key, value: unknown) => value ?? undefined);
  if (typeof copy !== 'object' || copy === null) return copy;
  const fields = copy as Record<PropertyKey, unknown>;
  for (const issue of issues) {
    const [name = ''] = issue.path;
    const value = fields[name];
    if (issue.code !== 'invalid_type' || issue.path.length !== 1 || typeof value !== 'string') continue;
    try {
      fields[name] = JSON.parse(value);
    } catch {
      // It stays a string, and the second attempt says so.
    }
  }
  return fields;
}
