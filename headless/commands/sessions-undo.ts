// `sessions undo` and `sessions redo`.
import { recoverExperiments } from '../../shared/host/experiment';
import { journalPath } from '../../shared/journal/format';
import { hookedAgent } from '../../shared/journal/hooked';
import { contentStore } from '../../shared/journal/journal';
import { ledgerPath } from '../../shared/journal/ledger-path';
import { findSession, listSessions } from '../../shared/journal/list';
import { lockSession } from '../../shared/journal/lock';
import { readJournal } from '../../shared/journal/read';
import { bestOf } from '../../shared/proof/ranking';
import type { Entry } from '../../shared/protocol/entry';
import { UsageError } from '../../shared/protocol/errors';
import { type Item, Undo } from '../../shared/undo/undo';
import { tryLstat } from '../../shared/workspace/files';
import { EXIT_FAULT } from '../exit-codes';
import { harmless, jsonLine } from '../output/harmless';
import { complain, stdout } from '../output/streams';
import { counted } from '../output/words';

export interface UndoRequest {
  action: 'undo' | 'redo';
  home: string;
  /** A session's id or the start of one, or else the workspace whose latest session is meant. */
  which: { prefix: string } | { workspace: string };
  dryRun: boolean;
  includeUnknown: boolean;
  /** An attempt's number, or `best`. */
  toAttempt?: string;
  isJson: boolean;
}

export async function undoOrRedo(request: UndoRequest): Promise<number> {
  const { action, home, which, dryRun, includeUnknown, toAttempt } = request;
  const sessionId = 'prefix' in which ? findSession(home, which.prefix) : latestIn(which.workspace, request);
  if (hookedAgent(sessionId))
    throw new UsageError(
      `Session ${sessionId} is another agent's, so its changes to files were not recorded.`,
    );
  const unlock = dryRun ? undefined : lockSession(home, sessionId);
  try {
    const { entries: all, problems } = readJournal(journalPath(home, sessionId));
    problems.forEach(complain);
    const { root, entries: own } = latestRun(
      all,
      sessionId,
      'workspace' in which ? which.workspace : undefined,
    );
    const entries = toAttempt === undefined ? own : sinceAttempts(all, root);
    // Also for a dry run, whose plan would be of files that are out of place.
    await recoverExperiments({ root, store: contentStore(home), warn: complain });
    const undo = new Undo({ home, sessionId, root });
    if (!dryRun) undo.recover();
    let items: Item[];
    if (action === 'redo') items = await (dryRun ? undo.planRedo() : undo.redo(entries));
    else {
      const whole = toAttempt === undefined ? entries : undo.withUnrecorded(entries);
      const from = toAttempt === undefined ? 0 : endOfAttempt(entries, toAttempt);
      items = await undo.plan(whole, { from, includeUnknown });
      if (!dryRun) items = await undo.apply(whole, items);
    }
    stdout.write(
      request.isJson ? asJson(items, sessionId, root, request) : asText(items, sessionId, root, request),
    );
    return items.some(({ outcome }) => outcome === 'cannot' || outcome === 'partly') ? EXIT_FAULT : 0;
  } finally {
    unlock?.();
  }
}

/** The latest run in `root` that made attempts, and the runs there since. */
function sinceAttempts(all: Entry[], root: string): Entry[] {
  const runs: Entry[][] = [];
  let run: Entry[] = [];
  for (const entry of all) {
    if (entry.event.type === 'run_start') run = [];
    if (entry.event.type === 'run_start' && entry.event.cwd === root) runs.push(run);
    run.push(entry);
  }
  return runs.slice(runs.findLastIndex((each) => each.some(({ event }) => event.type === 'attempt'))).flat();
}

function endOfAttempt(entries: Entry[], which: string): number {
  const ended = entries.flatMap(({ id, event }) => (event.type === 'attempt' ? { ...event, id } : []));
  const found = which === 'best' ? bestOf(ended) : ended.find(({ attempt }) => String(attempt) === which);
  if (found) return found.id;
  const known = ended.length > 0 ? `Give 1 to ${ended.length}, or best.` : 'No attempt of it has ended.';
  throw new UsageError(`The run has no attempt ${JSON.stringify(which)}. ${known}`);
}

/** For a redo, the session that was undone last, which need not be the one that ran last. */
function latestIn(workspace: string, { action, home }: UndoRequest): string {
  const ids = [...listSessions(home, workspace)].flatMap(({ id, task }) =>
    task === null || hookedAgent(id) ? [] : id,
  );
  const decidedAt = (id: string): number => tryLstat(ledgerPath(home, id))?.mtimeMs ?? 0;
  const undone = (action === 'redo' ? ids : [])
    .filter((sessionId) => new Undo({ home, sessionId, root: workspace }).redoable())
    .sort((a, b) => decidedAt(b) - decidedAt(a));
  const [latest] = [...undone, ...ids];
  if (latest === undefined) throw new UsageError(`There is no session of ${workspace} to ${action}.`);
  return latest;
}

/** A session may have been resumed in another folder. */
function latestRun(
  entries: Entry[],
  sessionId: string,
  workspace?: string,
): { root: string; entries: Entry[] } {
  const starts = entries.flatMap(({ event }, at) =>
    event.type === 'run_start' ? { at, root: event.cwd } : [],
  );
  const index = starts.findLastIndex(({ root }) => root === (workspace ?? root));
  const start = starts[index];
  if (!start) throw new UsageError(`Session ${sessionId} holds no run.`);
  if (!tryLstat(start.root))
    throw new UsageError(`Session ${sessionId} ran in ${start.root}, which is no longer there.`);
  return { root: start.root, entries: entries.slice(start.at, starts[index + 1]?.at) };
}

function asJson(items: Item[], session_id: string, cwd: string, { action, dryRun }: UndoRequest): string {
  const changes = items.map(({ path, paths, kind, actors, outcome, reason }) => ({
    ...{ path, paths, kind, outcome: outcome === 'undo' ? 'done' : outcome, reason },
    ...(action === 'undo' && { actors }),
  }));
  return jsonLine({ type: action, session_id, cwd, dry_run: dryRun, changes });
}

/** What is done to the path, rather than what had been. */
function describe({ path, kind, moves, writes, outcome, reason }: Item): string {
  const name =
    moves.map(({ from, to }) => `${to} -> ${from}`).join(', ') || (kind === 'folder' ? `${path}/` : path);
  const isRemoved = writes.every(({ target }) => target.mode === 0);
  const deed = writes.length === 0 ? 'left' : moves.length > 0 ? 'moved' : isRemoved ? 'removed' : 'restored';
  const why = reason === undefined ? '' : outcome === 'partly' ? ` (in part: ${reason})` : ` (${reason})`;
  return `${deed.padEnd(9)}${name}${why}`.replaceAll('\n', '\\n');
}

function asText(
  items: Item[],
  sessionId: string,
  root: string,
  { action, dryRun, includeUnknown }: UndoRequest,
): string {
  if (items.length === 0)
    return harmless(`There is nothing to ${action} in the latest run of session ${sessionId}.\n`);
  const done = items.filter(({ writes }) => writes.length > 0).length;
  const verb = dryRun ? `Would ${action}` : action === 'undo' ? 'Undid' : 'Redid';
  const lines = [
    ...items.map(describe),
    `${verb} ${done} of ${counted(items.length, 'change')} in ${root}.`,
    items.some(({ mayBeUsers }) => mayBeUsers) &&
      !includeUnknown &&
      '--include-unknown also undoes those that may be your own.',
    action === 'undo' &&
      done > 0 &&
      !dryRun &&
      `To take this back, run: headless-runner sessions redo ${sessionId}`,
  ];
  return harmless(`${lines.filter(Boolean).join('\n')}\n`);
}
