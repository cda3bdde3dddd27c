import { isModelsWork } from '../protocol/changes';
import { messageOf } from '../protocol/errors';
import type { FileChange, Outcome } from '../protocol/outcome';
import { type Access, failed, type ToolContext } from '../tools/tool';
import type { Work } from '../workspace/attribution';
import { admit } from './admit';
import type { Agent } from './agent';
import { runHooks } from './hooks';
import { prepare, type PreparedCall, type ValidCall } from './prepare';
import type { Run } from './run';
import { watchNamedFiles } from './seen';
import { toolContext } from './tool-context';

interface Attempt {
  /** The call as it ran, which a hook may have changed. */
  call: PreparedCall;
  outcome: Outcome;
  changes: FileChange[];
  /** Words of hooks and the editor for the model. The guard judges the outcome without them. */
  remarks: (string | undefined)[];
}

/** Runs one call to its one result. */
export async function runCall(agent: Agent, call: PreparedCall, outputLimit: number): Promise<void> {
  const { run } = agent;
  const started = Date.now();
  const identity = {
    agent: agent.name,
    turn: agent.state.turn,
    call_id: call.id,
    tool: 'tool' in call ? call.tool.name : call.name,
  };
  run.emit({ type: 'tool_start', ...identity, subject: 'tool' in call ? call.tool.subject(call.args) : '' });

  const attempt: Attempt = {
    call,
    outcome: failed('problem' in call ? call.problem : ''),
    changes: [],
    remarks: [],
  };
  try {
    if ('tool' in call) await carryOut(agent, call, outputLimit, attempt);
  } catch (error) {
    attempt.outcome = run.signal.aborted
      ? { kind: 'cancelled', text: 'Cancelled: the run was stopped.' }
      : failed(messageOf(error));
  }

  const { outcome, changes, remarks } = attempt;
  const ran = 'tool' in attempt.call ? attempt.call : undefined;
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
}

const commandOf = ({ access }: ValidCall): string | undefined =>
  access.kind === 'command' ? access.command : undefined;

const hookInput = ({ id, tool, args }: ValidCall): object => ({
  tool_name: tool.name,
  tool_input: args,
  tool_use_id: id,
});

/** Fills in `attempt` as it goes, so that a throw loses nothing that has happened. */
async function carryOut(
  agent: Agent,
  asked: ValidCall,
  outputLimit: number,
  attempt: Attempt,
): Promise<void> {
  const { run } = agent;
  run.signal.throwIfAborted();
  const before = await runHooks(agent, 'PreToolUse', hookInput(asked), asked.tool);
  const call = before.updatedInput
    ? prepare(agent, { id: asked.id, name: asked.tool.name, arguments: JSON.stringify(before.updatedInput) })
    : asked;
  if ('problem' in call) throw new Error(`A PreToolUse hook rewrote this call. ${call.problem}`);
  attempt.call = call;
  attempt.remarks.push(before.context);

  const context = toolContext(agent, call.id, outputLimit);
  const refusal = await admit(agent, { ...call, arguments: asked.arguments }, context, before);
  if (refusal) {
    attempt.outcome = refusal;
    return;
  }
  if (runsPrograms(call.access)) await runProgram(run, call, context, attempt);
  else if (call.access.kind === 'write') await runWrite(run, call, context, attempt);
  else attempt.outcome = await call.tool.run(call.args, context);
  if (run.signal.aborted) return;
  const { kind, text, exit_code } = attempt.outcome;
  const response = { output: text, is_error: kind !== 'ok', exit_code };
  const after = await runHooks(
    agent,
    'PostToolUse',
    { ...hookInput(call), tool_response: response },
    call.tool,
  );
  attempt.remarks.push(after.context, after.block && `A hook objects to this result: ${after.block}`);
}

function runsPrograms(access: Access): boolean {
  return (
    access.kind === 'command' || access.kind === 'job' || (access.kind === 'external' && !access.readOnly)
  );
}

async function runProgram(run: Run, call: ValidCall, context: ToolContext, attempt: Attempt): Promise<void> {
  const command = commandOf(call);
  // What a check writes, such as a coverage report, is no progress, whoever runs it.
  const actor = command !== undefined && run.checks.includes(command) ? 'check' : 'model';
  const sightings = actor === 'model' && command ? watchNamedFiles(command, context) : undefined;
  await runTracked(run, { actor, command }, call, context, attempt);
  const seen = sightings?.(attempt.outcome.text);
  if (seen?.length) attempt.outcome.seen = seen;
}

async function runWrite(run: Run, call: ValidCall, context: ToolContext, attempt: Attempt): Promise<void> {
  const { person, signal } = run;
  const file = call.file?.absolute ?? '';
  // A write that is refused must leave their buffer unsaved.
  if (context.unsavedText(file) !== undefined) call.tool.propose?.(call.args, context);
  await person?.saveBuffer?.(file);
  const afterwards = person?.watchEdit?.(file);
  await runTracked(run, { actor: 'model', file }, call, context, attempt);
  // The write has happened, whatever becomes of the remark.
  if (attempt.changes.length > 0) attempt.remarks.push(await afterwards?.(signal).catch(() => undefined));
}

async function runTracked(
  { workspace }: Run,
  work: Work,
  { id, tool, args }: ValidCall,
  context: ToolContext,
  attempt: Attempt,
): Promise<void> {
  const onChanges = (changes: FileChange[]): void => {
    attempt.changes = attempt.changes.concat(changes.filter(isModelsWork));
  };
  await workspace.during({ ...work, callId: id, onChanges }, async () => {
    attempt.outcome = await tool.run(args, context);
  });
}
