import { messageOf } from '../protocol/errors';
import type { Tool } from './tool';

const MAX_PROBLEMS = 5;

export type ParsedArguments = { args: unknown } | { problem: string };

/** Reads a call's arguments as the model wrote them. A problem is worded for the model. */
export function parseArguments(tool: Tool, text: string): ParsedArguments {
  let json: unknown;
  try {
    // Models write null for an argument that they mean to leave out.
    json = JSON.parse(text.trim() || '{}', (_key, value: unknown) => value ?? undefined);
  } catch (error) {
    return { problem: `Invalid arguments for ${tool.name}: they are not JSON (${messageOf(error)}).` };
  }
  const parsed = tool.schema.safeParse(json);
  if (parsed.success) return { args: parsed.data };
  const problems = parsed.error.issues
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ path, message }) => `${path.join('.') || 'arguments'}: ${message.replace(/^Invalid input: /, '')}`,
    );
  return { problem: `Invalid arguments for ${tool.name}. ${problems.join('; ')}.` };
}
