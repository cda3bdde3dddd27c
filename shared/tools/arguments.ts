import type * as z from 'zod';
import { messageOf } from '../protocol/errors';
import type { Tool } from './tool';

const MAX_CHARACTERS = 4_000_000;
const MAX_DEPTH = 64;
const MAX_PROBLEMS = 5;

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
  const first = tool.schema.safeParse(json);
  const parsed = first.success ? first : tool.schema.safeParse(mended(json, first.error.issues));
  if (parsed.success) return { args: parsed.data };
  const problems = parsed.error.issues
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ path, message }) => `${path.join('.') || 'arguments'}: ${message.replace(/^Invalid input: /, '')}`,
    );
  return invalid(problems.join('; '));
}

/** Mends the slips whose meaning is beyond doubt: null for "none", `"10"` for 10, `file_path` for `path`. */
function mended(json: unknown, issues: z.core.$ZodIssue[]): unknown {
  const copy: unknown = JSON.parse(JSON.stringify(json), (_key, value: unknown) => value ?? undefined);
  if (typeof copy !== 'object' || copy === null) return copy;
  const fields = copy as Record<PropertyKey, unknown>;
  fields.path ??= fields.file_path;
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
