import type { Call, Role, Step } from '../guard/types';
import { preview } from '../guard/words';
import { messageOf } from '../protocol/errors';
import type { Reply, ToolCall } from '../protocol/messages';
import type { FileChange, Outcome } from '../protocol/outcome';
import { parseArguments } from '../tools/arguments';
import { type Access, failed, type Tool } from '../tools/tool';
import { locate } from '../workspace/paths';
import type { Agent } from './agent';
import { admit } from './admit';
import { toolContext } from './tool-context';

export interface ValidCall {
  id: string;
  tool: Tool;
  args: unknown;
  access: Access;
  /** The call as the guard sees it. */
  seen: Call;
}

export type PreparedCall = ValidCall | { id: string; seen: Call; problem: string };

const ROLES: Record<Access['kind'], Role> = {
  read: 'read',
  write: 'write',
  command: 'command',
  job: 'other',
  agent: 'other',
  bookkeeping: 'bookkeeping',
};

const CUT_OFF =
  'Not run: your reply was cut off by the token limit. Do less in one turn, or write the file in parts.';

/** Resolves a call in the agent's own registry, which is the only way to reach a tool. */
export function prepare({ registry, run }: Agent, call: ToolCall, stop: Reply['stop']): PreparedCall {
  const tool = registry.find(call.name);
  const invalid = (problem: string): PreparedCall => ({
    id: call.id,
    seen: { tool: tool?.name ?? call.name, args: call.arguments, role: 'other' },
    problem,
  });
  if (stop === 'length') return invalid(CUT_OFF);
  if (!tool)
    return invalid(`No such tool: ${preview(call.name)}. The tools are: ${registry.names.join(', ')}.`);
  const parsed = parseArguments(tool, call.arguments);
  if ('problem' in parsed) return invalid(parsed.problem);
  const { args } = parsed;
  const access = tool.access(args);
  const seen: Call = { tool: tool.name, args, role: ROLES[access.kind] };
  if (access.kind === 'command') seen.command = access.command;
  try {
    if ('path' in access) seen.path = locate(run.workspace.root, access.path).relative || undefined;
  } catch (error) {
    return invalid(messageOf(error));
  }
  return { id: call.id, tool, args, access, seen };
}

export async function runCall(agent: Agent, call: PreparedCall): Promise<Step> {
  const { run } = agent;
  const { seen } = call;
  const started = Date.now();
  const identity = { agent: agent.name, turn: agent.state.turn, call_id: call.id, tool: seen.tool };
  run.emit({ type: 'tool_start', ...identity, subject: 'tool' in call ? call.tool.subject(call.args) : '' });

  const outcome = 'problem' in call ? failed(call.problem) : await attempt(agent, call);
  const changes = 'problem' in call || outcome.kind === 'blocked' ? [] : await changesBy(agent, call);
  run.emit({
    type: 'tool_result',
    ...identity,
    ...outcome,
    command: outcome.exit_code === undefined ? undefined : seen.command,
    written: seen.role === 'write' && outcome.kind === 'ok' ? seen.path : undefined,
    changes,
    duration_ms: Date.now() - started,
  });
  return {
    ...seen,
    outcome: outcome.kind,
    output: outcome.text,
    exitCode: outcome.exit_code,
    refusal: outcome.refusal,
    changed: changes.map(({ path }) => path),
    workspace: run.workspace.fingerprint,
  };
}

const runsCommands = ({ kind }: Access): boolean => kind === 'command' || kind === 'job';

async function attempt(agent: Agent, call: ValidCall): Promise<Outcome> {
  const { signal, workspace } = agent.run;
  try {
    signal.throwIfAborted();
    const context = toolContext(agent, call.id);
    const refusal = await admit(agent, call, context);
    if (refusal) return refusal;
    if (runsCommands(call.access)) await workspace.beforeCommand();
    return await call.tool.run(call.args, context);
  } catch (error) {
    return signal.aborted
      ? { kind: 'cancelled', text: 'Cancelled: the run was stopped.' }
      : failed(messageOf(error));
  }
}

async function changesBy({ run }: Agent, { access }: ValidCall): Promise<FileChange[]> {
  run.leftRunning ||= run.shell.busy;
  // A subagent beside this one may have used up the scan while the command ran.
  if (runsCommands(access)) await run.workspace.beforeCommand();
  if (access.kind === 'command' && run.checks.includes(access.command)) {
    // What a check writes, such as a coverage report, is not the agent's work.
    await run.workspace.absorb();
    return [];
  }
  return access.kind === 'write' || runsCommands(access) ? run.workspace.look() : [];
}
