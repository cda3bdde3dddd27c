import { preview } from '../guard/words';
import { messageOf } from '../protocol/errors';
import type { ToolCall } from '../protocol/messages';
import { parseArguments } from '../tools/arguments';
import type { Access, Tool } from '../tools/tool';
import { locate, type Location } from '../workspace/paths';
import type { Agent } from './agent';

export interface ValidCall {
  id: string;
  tool: Tool;
  args: unknown;
  access: Access;
  /** As the model wrote them. */
  arguments: string;
  /** Where its path really leads. */
  file?: Location;
}

/** `name` is the tool's real one, if there is such a tool. */
export type PreparedCall = ValidCall | { id: string; name: string; problem: string };

/**
 * Resolves a call in the agent's own registry, which is the only way to reach a tool.
 * `objection` is a reason, known beforehand, why it cannot run.
 */
export function prepare({ registry, run }: Agent, call: ToolCall, objection?: string): PreparedCall {
  const tool = registry.find(call.name);
  const invalid = (problem: string): PreparedCall => ({
    id: call.id,
    name: tool?.name ?? call.name,
    problem,
  });
  if (objection) return invalid(objection);
  if (!tool)
    return invalid(`No such tool: ${preview(call.name)}. The tools are: ${registry.names.join(', ')}.`);
  const parsed = parseArguments(tool, call.arguments);
  if ('problem' in parsed) return invalid(parsed.problem);
  const { args } = parsed;
  const access = tool.access(args);
  const valid = { id: call.id, tool, args, access, arguments: call.arguments };
  if (!('path' in access)) return valid;
  try {
    return { ...valid, file: locate(run.workspace.root, access.path) };
  } catch (error) {
    return invalid(messageOf(error));
  }
}
