import { closeSync, existsSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../protocol/errors';
import { baseOf, SEALED } from '../workspace/contents';
import { outputFolder } from '../workspace/output-files';
import { filesIn, linesOf } from './files';
import { journalPath } from './format';
import { contentStore } from './journal';
import { ledgerPath } from './ledger-path';
import { storedSessions } from './list';
import { liveClaims, lockSession, SessionInUse } from './lock';

const DAY_MS = 86_400_000;
/** File times are this coarse on some file systems. */
const CLOCK_SLACK_MS = 2000;
/** Any string that is a hash counts, so that events of a later release keep their contents too. */
const QUOTED_HASH = /(?<=")[0-9a-f]{40}(?=")/g;
const CONTENT_FILE = /^[0-9a-f]{40}(\.|$)/;
const hashOf = (name: string): string => name.slice(0, 40);

export interface PruneOptions {
  /** With both limits, a session goes only if it is past both. */
  olderThanDays?: number;
  keep?: number;
  dryRun: boolean;
}

export interface Pruned {
  sessions: string[];
  /** How many files of the content store. */
  contents: number;
  bytes: number;
  problems: string[];
}

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

/** Removes old sessions of every workspace, never a live one, and then the contents that no journal names. */
export function pruneSessions(home: string, { olderThanDays, keep = 0, dryRun }: PruneOptions): Pruned {
  const pruned: Pruned = { sessions: [], contents: 0, bytes: 0, problems: [] };
  const remove = (path: string): void => {
    const { size } = statSync(path);
    if (!dryRun) rmSync(path);
    pruned.bytes += size;
  };
  const live = liveClaims(home);
  // A live session stores contents before its journal names them.
  const busySince = Math.min(Date.now(), ...live.map(({ path }) => changedAt(path))) - CLOCK_SLACK_MS;
  const limit = olderThanDays === undefined ? Infinity : Date.now() - olderThanDays * DAY_MS;

  for (const { id, updatedAt } of storedSessions(home).slice(keep)) {
    if (updatedAt >= limit || live.some((claim) => claim.id === id)) continue;
    let unlock: (() => void) | undefined;
    try {
      unlock = dryRun ? undefined : lockSession(home, id);
      // It may have been resumed since it was listed.
      if (changedAt(journalPath(home, id)) !== updatedAt) continue;
      remove(journalPath(home, id));
      pruned.sessions.push(id);
      if (existsSync(ledgerPath(home, id))) remove(ledgerPath(home, id));
      const outputs = outputFolder(contentStore(home), id);
      for (const name of filesIn(outputs)) remove(join(outputs, name));
      if (!dryRun) rmSync(outputs, { recursive: true, force: true });
    } catch (error) {
      if (!(error instanceof SessionInUse)) pruned.problems.push(`Cannot remove ${id}: ${messageOf(error)}`);
    } finally {
      unlock?.();
    }
  }

  try {
    for (const name of needlessContents(home, new Set(pruned.sessions), busySince)) {
      remove(join(contentStore(home), name));
      pruned.contents++;
    }
  } catch (error) {
    pruned.problems.push(`Stored file contents were left: ${messageOf(error)}`);
  }
  return pruned;
}

/** The files of the store that no journal or ledger names, no live session has touched, and no such file builds on. */
function needlessContents(home: string, removed: Set<string>, busySince: number): string[] {
  const store = contentStore(home);
  const names = filesIn(store).filter((name) => CONTENT_FILE.test(name));
  const needless = new Set(names.map(hashOf));
  for (const name of names) if (changedAt(join(store, name)) >= busySince) needless.delete(hashOf(name));
  for (const { id } of storedSessions(home)) {
    if (removed.has(id) || needless.size === 0) continue;
    for (const path of [journalPath(home, id), ...[ledgerPath(home, id)].filter(existsSync)])
      for (const line of linesOf(path))
        for (const [hash] of line.toString('latin1').matchAll(QUOTED_HASH)) needless.delete(hash);
  }
  const sealed = new Set(names.filter((name) => name.endsWith(SEALED)));
  const needed = [...sealed].filter((name) => !needless.has(hashOf(name)));
  for (const name of needed) {
    const base = baseOf(startOf(join(store, name)));
    if (base !== undefined && needless.delete(base) && sealed.has(base + SEALED)) needed.push(base + SEALED);
  }
  return names.filter((name) => needless.has(hashOf(name)));
}

function startOf(path: string): Buffer {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(64)];
  try {
    readSync(descriptor, start);
    return start;
  } finally {
    closeSync(descriptor);
  }
}
