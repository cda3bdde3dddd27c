// Runs the checks for one event of a hooked agent. It stops, and puts all files back, once the hook is gone.
import { join, resolve } from 'node:path';
import { loadConfig } from '../../shared/config/load';
import { awaitLock, recoverExperiments } from '../../shared/host/experiment';
import {
  type Circumstances,
  freshGuest,
  GuestProof,
  type GuestState,
  type Judged,
} from '../../shared/host/prove-guest';
import { contentStore } from '../../shared/journal/journal';
import { Policy } from '../../shared/policy/policy';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import { parseJson } from '../../shared/protocol/json';
import { proofLine, remarksOf } from '../../shared/views/proof-words';
import { tryLocate } from '../../shared/workspace/path-pattern';
import { overridesOf, parseOptions } from '../options';
import { harmless } from '../output/harmless';
import { CHECK_OPTIONS, secondsOf } from './check-options';
import { fieldsOf } from './signal';
import { readText, replaceText } from './store';

/** To be raised whenever the shape of the state changes. Older state is dropped. */
const STATE_VERSION = 1;

type Begin = { kind: 'begin'; command?: string; path?: string };

export interface Request {
  step: Begin | ({ kind: 'judge' } & Circumstances) | { kind: 'recover' };
  /** The hook's options. */
  args: string[];
  home: string;
  folder: string;
  id: string;
  variant: string;
  root: string;
}

export interface Report {
  /** For the journal. */
  events: AgentEvent[];
  /** The call leaves the workspace alone, so the baseline can wait. */
  onlyReads?: boolean;
  judged?: Judged;
  /** The proof in words, for the person. */
  summary?: string;
  /** Why the checks could not be run. */
  failure?: string;
}

async function onlyReads({ command, path }: Begin, root: string): Promise<boolean> {
  if (path !== undefined) return tryLocate(root, resolve(root, path))?.inside === false;
  if (command === undefined) return false;
  const policy = new Policy({ root, allow: [], deny: [], checks: [], protect: [], toolName: (name) => name });
  return (await policy.decide('bash', { kind: 'command', command }, 'plan')).verdict === 'allow';
}

function summaryOf({ judgement, result: { proof } }: Judged): string {
  const reason = judgement.verdict === 'accept' ? '' : judgement.reason;
  const remarks = remarksOf(proof).flatMap(({ text }) => (reason.includes(text) ? [] : text));
  const verdict = { accept: '', send_back: 'The work is not done. ', end: 'The work is not verified. ' };
  const lines = [`Headway's proof is ${proofLine(proof)}`, verdict[judgement.verdict] + reason, ...remarks];
  return harmless(lines.filter(Boolean).join('\n'));
}

async function work(
  request: Request,
  interrupt: AbortController,
  events: AgentEvent[],
): Promise<Partial<Report>> {
  const { step, args, home, folder, id, variant, root } = request;
  const options = parseOptions(CHECK_OPTIONS, args);
  const [extra] = options.positionals;
  if (extra !== undefined) throw new UsageError(`Unexpected argument ${JSON.stringify(extra)}.`);
  const seconds = secondsOf(options);
  const late = new Error(`they took more than the ${seconds} seconds of --timeout.`);
  setTimeout(() => interrupt.abort(late), seconds * 1000).unref();
  const { signal } = interrupt;
  const { env } = process;
  const emit = (event: AgentEvent): void => void events.push(event);
  const warn = (message: string): void => emit({ type: 'warning', message });
  await recoverExperiments({ root, store: contentStore(home), signal, warn });
  if (step.kind === 'recover') return {};
  if (step.kind === 'begin' && (await onlyReads(step, root))) return { onlyReads: true };

  // Calls that run side by side all wait here for the one baseline.
  const unlock = await awaitLock(folder, `${id}.proof`, signal);
  const path = join(folder, `${id}.${variant}.proof.json`);
  const saved = fieldsOf(parseJson(readText(path)));
  const state = saved.version === STATE_VERSION ? (saved as unknown as GuestState) : freshGuest();
  try {
    const { config } = loadConfig({ root, env, trusted: false, ...overridesOf(CHECK_OPTIONS, options) });
    const proof = new GuestProof(state, { root, home, config, env, signal, emit });
    if (step.kind === 'judge') {
      const judged = await proof.judge(step);
      return { judged, summary: judged && summaryOf(judged) };
    }
    await proof.begin();
    return {};
  } finally {
    // The call goes ahead whether or not the baseline was finished.
    state.isWorking ||= step.kind === 'begin';
    replaceText(path, JSON.stringify({ ...state, version: STATE_VERSION }));
    unlock();
  }
}

const interrupt = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect'])
  process.on(name, () => interrupt.abort(new Error('they were interrupted.')));

process.once('message', (message) => {
  const request = message as Request;
  const events: AgentEvent[] = [];
  const { signal } = interrupt;
  void work(request, interrupt, events)
    .catch((error: unknown) => ({ failure: messageOf(signal.aborted ? signal.reason : error) }))
    .then((report) => process.connected && process.send?.({ ...report, events }));
});
