import type { Call, Role } from '../guard/types';
import { preview } from '../guard/words';
import { messageOf } from '../protocol/errors';
import type { ToolCall } from '../protocol/messages';
import { parseArguments } from '../tools/arguments';
import type { Access, Tool } from '../tools/tool';
import { locate } from '../workspace/paths';
import type { Agent } from './agent';

export interface ValidCall {
  id: string;
  tool: Tool;
  args: unknown;
  access: Access;
  /** Where its path really leads. */
  file?: string;
  /** The call as the guard sees it. */
  seen: Call;
}

export type PreparedCall = ValidCall | { id: string; seen: Call; problem: string };

const ROLES: Record<Access['kind'], Role> = {
  read: 'read',
  write: 'write',
  command: 'command',
  job: 'wait',
  external: 'other',
  agent: 'other',
  bookkeeping: 'bookkeeping',
};

/**
 * Resolves a call in the agent's own registry, which is the only way to reach a tool.
 * `objection` is a reason, known beforehand, why it cannot run.
 */
export function prepare({ registry, run }: Agent, call: ToolCall, objection?: string): PreparedCall {
  const tool = registry.find(call.name);
  const invalid = (problem: string): PreparedCall => ({
    id: call.id,
    seen: { tool: tool?.name ?? call.name, args: call.arguments, role: 'other' },
    problem,
  });
  if (objection) return invalid(objection);
  if (!tool)
    return invalid(`No such tool: ${preview(call.name)}. The tools are: ${registry.names.join(', ')}.`);
  const parsed = parseArguments(tool, call.arguments);
  if ('problem' in parsed) return invalid(parsed.problem);
  const { args } = parsed;
  const access = tool.access(args);
  const seen: Call = { tool: tool.name, args, role: ROLES[access.kind] };
  if (access.kind === 'command') seen.command = access.command;
  const valid = { id: call.id, tool, args, access, seen };
  if (!('path' in access)) return valid;
  try {
    const { absolute, relative } = locate(run.workspace.root, access.path);
    return { ...valid, file: absolute, seen: { ...seen, path: relative || undefined } };
  } catch (error) {
    return invalid(messageOf(error));
  }
}
