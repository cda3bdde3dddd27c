// Runs from start-up in every window, so it uses no schema, and an idle poll only looks at three folders' times.
import { realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { filesIn, linesOf, parseLine } from '../../shared/journal/files';
import { JOURNAL_EXTENSION, journalPath, sessionsFolder } from '../../shared/journal/format';
import { hookedAgent } from '../../shared/journal/hooked';
import { liveClaims } from '../../shared/journal/lock';
import { isObject } from '../../shared/protocol/json';

const RECENT_MS = 5 * 60_000;
/** A file system may give two writes this far apart the same time. */
const COARSE_MS = 2000;
const STATS_AT_ONCE = 200;
const HEAD_LINES = 10;

export interface RecentSession {
  id: string;
  updatedAt: number;
  /** Whether a process holds it. */
  isLive: boolean;
}

const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function workspaceOf(journal: string): string | undefined {
  let count = 0;
  for (const line of linesOf(journal)) {
    const event = parseLine(line);
    if (isObject(event) && event.type === 'run_start' && typeof event.cwd === 'string') return event.cwd;
    if (++count === HEAD_LINES) break;
  }
  return undefined;
}

function realPath(path: string): string {
  try {
    return join(realpathSync.native(path), sep);
  } catch {
    return join(path, sep);
  }
}

/** The sessions that are running, or were written in the last few minutes. */
export class RecentSessions {
  /** With the workspace of each, once it is known. */
  private readonly known = new Map<string, string | undefined>();
  private readonly times = new Map<string, number>();

  constructor(private readonly home: string) {}

  /** Those that work in or under these folders, latest first. */
  async within(folders: string[]): Promise<RecentSession[]> {
    await this.discover();
    if (this.known.size === 0) return [];
    const tops = folders.map(realPath);
    const found: RecentSession[] = [];
    let live: Set<string> | undefined;
    for (const id of this.known.keys()) {
      const updatedAt = timeOf(journalPath(this.home, id));
      const isOld = Date.now() - updatedAt > RECENT_MS;
      const cwd = this.workspaceOf(id);
      const isOurs = tops.some((top) => cwd?.startsWith(top));
      const isLive = (isOurs || isOld) && (live ??= this.liveIds()).has(id);
      if (isOld && !isLive) this.known.delete(id);
      else if (isOurs) found.push({ id, updatedAt, isLive });
    }
    return found.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  private liveIds(): Set<string> {
    return new Set(liveClaims(this.home).map(({ id }) => id));
  }

  private workspaceOf(id: string): string | undefined {
    try {
      const cwd = this.known.get(id) ?? workspaceOf(journalPath(this.home, id));
      if (cwd !== undefined && !this.known.get(id)) this.known.set(id, realPath(cwd));
    } catch {
      // One bad file must not hide the others.
    }
    return this.known.get(id);
  }

  private hasChanged(folder: string): boolean {
    const time = timeOf(folder);
    if (time === this.times.get(folder)) return false;
    if (Math.abs(Date.now() - time) > COARSE_MS) this.times.set(folder, time);
    return true;
  }

  /** A new session makes a file. One that goes on takes a lock: a run's among the locks, a hook's among its own files. */
  private async discover(): Promise<void> {
    const { home } = this;
    const folders = [sessionsFolder(home), join(home, 'locks'), join(home, 'hooks')];
    const [sessions, locks, hooks] = folders.map((folder) => this.hasChanged(folder));
    if (!sessions && !locks && !hooks) return;
    const ids = filesIn(sessionsFolder(home))
      .flatMap((name) => (name.endsWith(JOURNAL_EXTENSION) ? name.slice(0, -JOURNAL_EXTENSION.length) : []))
      .filter((id) => (sessions || locks || hookedAgent(id)) && !this.known.has(id));
    const live = this.liveIds();
    for (const [index, id] of ids.entries()) {
      if (live.has(id) || Date.now() - timeOf(journalPath(home, id)) < RECENT_MS)
        this.known.set(id, undefined);
      if (index % STATS_AT_ONCE === 0) await breathe();
    }
  }
}
