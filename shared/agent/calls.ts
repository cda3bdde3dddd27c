// Takes each call of a reply to its one result: look it up, validate it, ask whether it may run, and run it.
import { preview } from '../guard/words';
import { isModelsWork } from '../protocol/changes';
import { messageOf } from '../protocol/errors';
import type { Reply, ToolCall } from '../protocol/messages';
import type { FileChange, Outcome } from '../protocol/outcome';
import { parseArguments } from '../tools/arguments';
import { type Access, failed, type Tool, type ToolContext } from '../tools/tool';
import type { Work } from '../workspace/attribution';
import { locate, type Location } from '../workspace/paths';
import type { Agent, Run } from './agent';
import { instruct, pathsNamedBy } from './instructions';
import { watchNamedFiles } from './seen';
import { type Delegate, toolContext } from './tool-context';

const MAX_CALLS = 128;
/** How many calls of each kind may run side by side. All others run alone. */
const WIDTHS: Partial<Record<string, number>> = { read: 16, fetch: 4, agent: 4 };

const kindOf = (call: PreparedCall): string => ('access' in call ? call.access.kind : 'invalid');

function whyNotRun({ stop }: Reply, index: number): string | undefined {
  if (stop === 'length')
    return 'Not run: your reply was cut off by the token limit. Do less in one turn, or write the file in parts.';
  return index < MAX_CALLS ? undefined : `Not run: a turn may have ${MAX_CALLS} calls.`;
}

/** Runs one reply's calls so that they take effect in order. Each ends with exactly one result. */
export async function runBatch(agent: Agent, reply: Reply, delegate: Delegate): Promise<void> {
  if (reply.calls.length === 0) return;
  const { signal } = agent.run;
  const { limits } = agent.run.models.current;
  const groups: PreparedCall[][] = [];
  for (const call of reply.calls.map((each, index) => prepare(agent, each, whyNotRun(reply, index)))) {
    const group = groups.at(-1) ?? [];
    const [first] = group;
    if (first && kindOf(first) === kindOf(call) && group.length < (WIDTHS[kindOf(call)] ?? 1))
      group.push(call);
    else groups.push([call]);
  }
  await limits.discover(signal);
  const outputLimit = limits.outputLimit(reply.calls.length);
  const contextFor: ContextFor = (id, remark) => toolContext(agent, id, outputLimit, delegate, remark);
  const touched: string[][] = [];
  for (const group of groups)
    touched.push(...(await Promise.all(group.map((call) => runCall(agent, call, contextFor)))));
  instruct(agent, touched.flat());
}

interface ValidCall {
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
type PreparedCall = ValidCall | { id: string; name: string; problem: string };

/**
 * Resolves a call in the agent's own registry, which is the only way to reach a tool.
 * `whyNot` is a reason, known beforehand, why it cannot run.
 */
function prepare({ registry, run }: Agent, call: ToolCall, whyNot?: string): PreparedCall {
  const tool = registry.find(call.name);
  const invalid = (problem: string): PreparedCall => ({
    id: call.id,
    name: tool?.name ?? call.name,
    problem,
  });
  if (whyNot) return invalid(whyNot);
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

type ContextFor = (callId: string, remark: (text: string) => void) => ToolContext;

/** What has come of one call so far. */
interface Execution {
  /** The call as it ran, which a hook may have changed. */
  call: PreparedCall;
  outcome: Outcome;
  changes: FileChange[];
  /** Words of hooks and the editor for the model. The guard judges the outcome without them. */
  remarks: (string | undefined)[];
}

/** Runs one call to its one result. Gives the paths that it touched. */
async function runCall(agent: Agent, call: PreparedCall, contextFor: ContextFor): Promise<string[]> {
  const { run } = agent;
  const started = Date.now();
  const identity = {
    agent: agent.name,
    turn: agent.state.turn,
    call_id: call.id,
    tool: 'tool' in call ? call.tool.name : call.name,
  };
  run.emit({ type: 'tool_start', ...identity, subject: 'tool' in call ? call.tool.subject(call.args) : '' });

  const execution: Execution = {
    call,
    outcome: failed('problem' in call ? call.problem : ''),
    changes: [],
    remarks: [],
  };
  try {
    if ('tool' in call) await execute(agent, call, contextFor, execution);
  } catch (error) {
    execution.outcome = run.signal.aborted
      ? { kind: 'cancelled', text: 'Cancelled: the run was stopped.' }
      : failed(messageOf(error));
  }

  const { outcome, changes, remarks } = execution;
  if (outcome.said?.images && run.models.current.limits.images === false) {
    run.emit({ type: 'warning', message: 'This model takes no images, so they were left out.' });
    outcome.images = undefined;
  }
  const ran = 'tool' in execution.call ? execution.call : undefined;
  const text = [outcome.text, ...remarks].filter(Boolean).join('\n\n');
  run.emit({
    type: 'tool_result',
    ...identity,
    ...outcome,
    text,
    output_length: text === outcome.text ? undefined : run.shell.secrets.redact(outcome.text).length,
    workspace: run.workspace.fingerprint,
    command: outcome.exit_code === undefined ? undefined : ran && commandOf(ran),
    written: ran?.access.kind === 'write' && outcome.kind === 'ok' ? ran.file?.relative : undefined,
    changes,
    duration_ms: Date.now() - started,
  });
  if (!ran || outcome.kind === 'blocked') return [];
  const named = ran.file ? [ran.file.absolute] : pathsNamedBy(commandOf(ran) ?? '');
  return [...named, ...changes.map(({ path }) => path)];
}

const commandOf = ({ access }: ValidCall): string | undefined =>
  access.kind === 'command' ? access.command : undefined;

const hookInput = ({ id, tool, args }: ValidCall): object => ({
  tool_name: tool.name,
  tool_input: args,
  tool_use_id: id,
});

/** Fills in `execution` as it goes, so that a throw loses nothing that has happened. */
async function execute(
  agent: Agent,
  asked: ValidCall,
  contextFor: ContextFor,
  execution: Execution,
): Promise<void> {
  const { run } = agent;
  run.signal.throwIfAborted();
  const before = await run.hooks.run(agent.name, 'PreToolUse', hookInput(asked), asked.tool);
  const call = before.updatedInput
    ? prepare(agent, { id: asked.id, name: asked.tool.name, arguments: JSON.stringify(before.updatedInput) })
    : asked;
  if ('problem' in call) throw new Error(`A PreToolUse hook rewrote this call. ${call.problem}`);
  execution.call = call;
  execution.remarks.push(before.context);

  const context = contextFor(call.id, (text) => execution.remarks.push(text));
  const screen = (): { rule: string; text: string } | undefined =>
    run.state.monitor.screen(agent.name, call.tool.name, run.shell.secrets.redact(asked.arguments), {
      workspace: run.workspace.fingerprint,
      changesNothing: () => {
        const edit = call.tool.propose?.(call.args, context);
        return edit !== undefined && edit.before === edit.after;
      },
    });
  const { halted } = run.hooks;
  const refusal = await run.permissions.refusalOf({
    agent: agent.name,
    call,
    context,
    hooks: before,
    halted,
    screen,
  });
  if (refusal) {
    execution.outcome = refusal;
    return;
  }
  if (runsPrograms(call.access) || call.access.kind === 'write')
    await run.proof.beforeCall(call.tool.name, call.access);
  if (runsPrograms(call.access)) await runProgram(run, call, context, execution);
  else if (call.access.kind === 'write') await runWrite(run, call, context, execution);
  else execution.outcome = await call.tool.run(call.args, context);
  if (run.signal.aborted) return;
  const { kind, text, exit_code } = execution.outcome;
  const response = { output: text, is_error: kind !== 'ok', exit_code };
  const after = await run.hooks.run(
    agent.name,
    'PostToolUse',
    { ...hookInput(call), tool_response: response },
    call.tool,
  );
  execution.remarks.push(after.context, after.block && `A hook objects to this result: ${after.block}`);
}

function runsPrograms(access: Access): boolean {
  return (
    access.kind === 'command' || access.kind === 'job' || (access.kind === 'external' && !access.readOnly)
  );
}

async function runProgram(
  run: Run,
  call: ValidCall,
  context: ToolContext,
  execution: Execution,
): Promise<void> {
  const command = commandOf(call);
  // What a check writes, such as a coverage report, is no progress, whoever runs it.
  const actor = command !== undefined && run.config.checks.includes(command.trim()) ? 'check' : 'model';
  const sightings = actor === 'model' && command ? watchNamedFiles(command, context) : undefined;
  await runTracked(run, { actor, command }, call, context, execution);
  const seen = sightings?.(execution.outcome.text);
  if (seen?.length) execution.outcome.seen = seen;
}

async function runWrite(
  run: Run,
  call: ValidCall,
  context: ToolContext,
  execution: Execution,
): Promise<void> {
  const { person, signal } = run;
  const file = call.file?.absolute ?? '';
  // A write that is refused must leave their buffer unsaved.
  if (context.unsavedText(file) !== undefined) call.tool.propose?.(call.args, context);
  await person?.saveBuffer?.(file);
  const afterwards = person?.watchEdit?.(file);
  await runTracked(run, { actor: 'model', file }, call, context, execution);
  // The write has happened, whatever becomes of the remark.
  if (execution.changes.length > 0) execution.remarks.push(await afterwards?.(signal).catch(() => undefined));
}

async function runTracked(
  { workspace }: Run,
  work: Work,
  { id, tool, args }: ValidCall,
  context: ToolContext,
  execution: Execution,
): Promise<void> {
  const onChanges = (changes: FileChange[]): void => {
    execution.changes = execution.changes.concat(changes.filter(isModelsWork));
  };
  await workspace.during({ ...work, callId: id, onChanges }, async () => {
    execution.outcome = await tool.run(args, context);
  });
}
