// Says at which events the user's checks are due. A bundle of its own, which only a hook with --check loads.
import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { callOf } from '../../shared/guard/roles';
import type { Call } from '../../shared/guard/types';
import type { Circumstances } from '../../shared/host/prove-guest';
import { filesIn } from '../../shared/journal/files';
import { messageOf } from '../../shared/protocol/errors';
import { parseJson } from '../../shared/protocol/json';
import { type Checked, checkedBy } from './check-answer';
import type { Report, Request } from './check-worker';
import { type Fields, fieldsOf, type Signal } from './signal';
import { readText, replaceText, withLock } from './store';

export { rejection } from './check-answer';

/** Tools of no known role that write no file, going by their names. A subagent's calls have events of their own. */
const HARMLESS =
  /^(?:web|google_web|agent$|task|skill$|toolsearch$|(?:enter|exit)planmode$|list_|read_|view_|get_)/i;
const DETACHES =
  /"(?:run_in_background|is_background|isBackground|detach)":true|"mode":"async"|(?<![&>|])&(?![&>])/;

interface Gate extends Omit<Circumstances, 'isBusy'> {
  /** Where the session began. The agent's own folder moves with each `cd`. */
  root: string;
  /** The worker has been told that the agent is at work, so further calls need not wait for it. */
  hasBegun: boolean;
  /** Some call of the session may have written. */
  mayHaveWritten: boolean;
  subagents: string[];
}

export interface CheckContext {
  args: string[];
  home: string;
  folder: string;
  /** The session's, as in its files' names. */
  id: string;
  /** Tells this hook's files from those of one with other options. */
  variant: string;
  root: string;
}

const mayWrite = ({ role, tool }: Call): boolean =>
  role === 'write' || role === 'command' || (role === 'other' && !HARMLESS.test(tool));

/** Gives the gate as it was before. */
function changeGate({ folder, id, variant, root }: CheckContext, change: (gate: Gate) => void): Gate {
  const path = join(folder, `${id}.${variant}.gate.json`);
  return withLock(folder, id, () => {
    const gate: Gate = {
      ...{
        root: existsSync(root) ? realpathSync(root) : root,
        hasBegun: false,
        mayHaveWritten: false,
        subagents: [],
      },
      ...{ isFirst: true, ranProgram: false, mayHaveJobs: false },
      ...fieldsOf(parseJson(readText(path))),
    };
    const before = { ...gate };
    change(gate);
    replaceText(path, JSON.stringify(gate));
    return before;
  });
}

function observe(gate: Gate, signal: Signal, call: Call | undefined, args: string[]): void {
  const { kind, subagent } = signal;
  if (call && mayWrite(call)) {
    gate.mayHaveWritten = true;
    // The checks are among the hook's own arguments, which only the worker takes the time to parse.
    gate.ranProgram ||= !args.includes(call.command?.trim() ?? '');
    gate.mayHaveJobs ||= call.role === 'command' && DETACHES.test(JSON.stringify(call.args));
  }
  if (subagent !== undefined) {
    const others = gate.subagents.filter((other) => other !== subagent);
    if (kind === 'pre' || kind === 'stop') gate.subagents = kind === 'pre' ? [...others, subagent] : others;
  } else if (kind === 'prompt') {
    // An interrupted subagent reports no end.
    Object.assign(gate, { isFirst: true, subagents: [] });
  } else if (kind === 'stop') {
    Object.assign(gate, { isFirst: false, ranProgram: false, hasBegun: false });
  }
}

/** The worker has a process group of its own, so that it can still put files back when the host kills ours. */
function ask(request: Request): Promise<Report> {
  return new Promise((resolve, reject) => {
    const worker = spawn(process.execPath, [join(__dirname, 'hook-worker.cjs')], {
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    worker.on('error', reject).on('close', () => reject(new Error('the process that ran them was ended.')));
    worker.on('message', (report) => {
      resolve(report as Report);
      worker.disconnect();
    });
    worker.send(request);
  });
}

/** Undefined for an event that has nothing to do with the checks. */
export async function runChecks(
  signal: Signal,
  payload: Fields,
  context: CheckContext,
): Promise<Checked | undefined> {
  const { args, home, folder, id, variant } = context;
  if (signal.kind !== 'pre' && signal.kind !== 'prompt' && signal.kind !== 'stop') return undefined;
  const call = signal.kind === 'pre' ? callOf(signal.call.tool, signal.call.args) : undefined;
  const gate = changeGate(context, (it) => observe(it, signal, call, args));

  let step: Request['step'] | undefined;
  const isPlanning = payload.permission_mode === 'plan';
  if (call && mayWrite(call) && !gate.hasBegun && !isPlanning) {
    step = { kind: 'begin', command: call.command, path: call.path };
  } else if (signal.kind === 'stop' && signal.subagent === undefined && gate.mayHaveWritten && !isPlanning) {
    const { background_tasks: tasks } = payload;
    step = {
      kind: 'judge',
      ...gate,
      isBusy: Array.isArray(tasks) ? tasks.length > 0 : gate.subagents.length > 0,
    };
  } else if (filesIn(join(home, 'contents.experiments')).some((name) => /^[0-9a-f]{40}$/.test(name))) {
    // Files are swapped by another session, or were left so by one that was killed.
    step = { kind: 'recover' };
  }
  if (!step) return undefined;
  const request = { step, args, home, folder, id, variant, root: gate.root };
  // A worker that was killed may have left files swapped.
  const report = await ask(request).catch(async (error: unknown): Promise<Report> => ({
    ...(await ask({ ...request, step: { kind: 'recover' } })),
    failure: messageOf(error),
  }));
  // After a failure too: a baseline that cannot be had must not delay every call.
  if (step.kind === 'begin' && !report.onlyReads) changeGate(context, (it) => (it.hasBegun = true));
  return checkedBy(report, signal);
}
