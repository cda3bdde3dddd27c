import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../protocol/errors';
import { filesIn, linesFromEnd, linesOf, parseLine } from './files';
import { JOURNAL_EXTENSION, journalPath, sessionsFolder } from './format';
import { hookedAgent, isHookedLately } from './hooked';
import { ageOf, isLive, liveClaims } from './lock';

const MAX_TASK_LENGTH = 500;
const MAX_MATCHES_SHOWN = 5;
/** File times are this coarse on some file systems. */
const CLOCK_SLACK_MS = 2000;

/** The little that a list needs of any line. */
const Line = z.object({
  type: z.string(),
  cwd: z.string().optional(),
  text: z.string().optional(),
  subtype: z.string().optional(),
  action: z.string().optional(),
  totals: z
    .object({ turns: z.number(), cost_usd: z.number().nullable(), is_partial: z.boolean().optional() })
    .optional(),
});

export interface SessionSummary {
  id: string;
  /** When it was last written, in milliseconds since 1970. */
  updatedAt: number;
  /** The last run's `subtype`; else `running`, `paused`, `interrupted` (it died without a result), `idle` (hooked), `empty` or `unreadable`. */
  status: string;
  turns: number;
  costUsd: number | null;
  /** The cost lacks replies that had no price. */
  isCostPartial?: boolean;
  /** The workspace in which it began. */
  cwd: string | null;
  /** The start of its first message. */
  task: string | null;
}

type Stored = Pick<SessionSummary, 'id' | 'updatedAt'>;

function storedIds(home: string): string[] {
  return filesIn(sessionsFolder(home))
    .filter((name) => name.endsWith(JOURNAL_EXTENSION))
    .map((name) => name.slice(0, -JOURNAL_EXTENSION.length));
}

/** Latest first, without opening any. */
export function storedSessions(home: string, isWanted: (id: string) => unknown = () => true): Stored[] {
  return storedIds(home)
    .filter(isWanted)
    .flatMap((id) => {
      const stats = statSync(journalPath(home, id), { throwIfNoEntry: false });
      return stats ? { id, updatedAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.updatedAt - a.updatedAt || b.id.localeCompare(a.id));
}

/** Whether a process holds the session, or another agent's hooks wrote to it lately. */
function isActive(home: string, id: string): boolean {
  const updatedAt = statSync(journalPath(home, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return isHookedLately({ id, updatedAt }) || isLive(home, id);
}

/** Whether a run still writes to `path`: a stored journal, or a copy of session `id` such as `--journal` makes. */
export function isBeingWritten(home: string, path: string, id: string | undefined): boolean {
  const name = basename(path, JOURNAL_EXTENSION);
  if (resolve(path) === resolve(journalPath(home, name))) return isActive(home, name);
  // The copy of a run that died is older than the claim of whoever resumed the session.
  return liveClaims(home).some(
    (claim) => claim.id === id && ageOf(path) <= ageOf(claim.path) + CLOCK_SLACK_MS,
  );
}

function* readable(lines: Iterable<Buffer>): Generator<z.infer<typeof Line>> {
  for (const line of lines) {
    const entry = line.length > 0 && Line.safeParse(parseLine(line)).data;
    if (entry) yield entry;
  }
}

/** It stops early at a session of another workspace than the one given. */
function headOf(path: string, workspace: string | undefined): Pick<SessionSummary, 'cwd' | 'task'> {
  let cwd: string | null = null;
  for (const line of readable(linesOf(path))) {
    if (line.type === 'user') return { cwd, task: line.text?.slice(0, MAX_TASK_LENGTH) ?? null };
    if (line.type === 'run_start') cwd ??= line.cwd ?? null;
    if (cwd !== null && cwd !== (workspace ?? cwd)) break;
  }
  return { cwd, task: null };
}

function tailOf(path: string): Pick<SessionSummary, 'status' | 'turns' | 'costUsd' | 'isCostPartial'> {
  let status: string | undefined;
  for (const { type, subtype, totals } of readable(linesFromEnd(path))) {
    if (type === 'result') status ??= subtype;
    if (type === 'run_start' || type === 'reply') status ??= 'interrupted';
    if (status && (totals ?? type === 'reply'))
      return {
        status,
        turns: totals?.turns ?? 0,
        costUsd: totals?.cost_usd ?? null,
        ...(totals?.is_partial && { isCostPartial: true }),
      };
  }
  return { status: status ?? 'empty', turns: 0, costUsd: null };
}

/** For a session that a process holds. */
function liveStatus(path: string): 'running' | 'paused' {
  for (const { type, action } of readable(linesFromEnd(path))) {
    if (action === 'pause') return 'paused';
    if (type !== 'note' && type !== 'changes' && type !== 'guard') break;
  }
  return 'running';
}

/** Latest first; only those begun in `workspace` (a real path) if given. Reads each file's head and tail, on demand. */
export function* listSessions(home: string, workspace?: string): Generator<SessionSummary> {
  const live = new Set(liveClaims(home).map(({ id }) => id));
  for (const stored of storedSessions(home)) {
    const path = journalPath(home, stored.id);
    let summary: SessionSummary = {
      ...stored,
      status: 'unreadable',
      turns: 0,
      costUsd: null,
      cwd: null,
      task: null,
    };
    const isWanted = (): boolean => workspace === undefined || summary.cwd === workspace;
    try {
      summary = { ...summary, ...headOf(path, workspace) };
      if (isWanted()) summary = { ...summary, ...tailOf(path) };
      if (live.has(stored.id)) summary.status = liveStatus(path);
    } catch {
      // One bad file must not hide the others.
    }
    // Not every agent tells its hooks when it has finished.
    if (summary.status === 'interrupted' && hookedAgent(stored.id))
      summary.status = isHookedLately(stored) ? 'running' : 'idle';
    if (isWanted()) yield summary;
  }
}

/** The id that is `prefix`, or the only one that begins with it. */
export function findSession(home: string, prefix: string): string {
  const matches = prefix ? storedIds(home).filter((id) => id.startsWith(prefix)) : [];
  const [only, second] = matches.includes(prefix) ? [prefix] : matches;
  if (only === undefined) {
    throw new UsageError(`There is no session ${JSON.stringify(prefix)} in ${sessionsFolder(home)}.`);
  }
  if (second === undefined) return only;
  const shown = matches.sort().slice(-MAX_MATCHES_SHOWN).join(', ');
  throw new UsageError(`${matches.length} sessions begin with ${JSON.stringify(prefix)}, such as ${shown}.`);
}

/** The id of the workspace's latest session that holds a message and is not another agent's. */
export function latestSession(home: string, workspace: string): string {
  for (const { id, task } of listSessions(home, workspace)) if (task !== null && !hookedAgent(id)) return id;
  throw new UsageError(`There is no session of ${workspace} to continue.`);
}
