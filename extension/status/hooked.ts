import { journalPath } from '../../shared/journal/format';
import { hookedAgent, isHookedLately } from '../../shared/journal/hooked';
import { headOf, storedSessions } from '../../shared/journal/list';
import type { Entry } from '../../shared/protocol/entry';
import { GuardStatus } from '../../shared/views/guard-status';
import { locate } from '../../shared/workspace/paths';
import { JournalTail } from '../panel/tail';

export interface HookedRun {
  id: string;
  agent: string;
  guard: GuardStatus;
}

/** Finds the hooked session of some folders that was written last, and reads only what it has gained. */
export class HookedWatch {
  /** Kept, so that another window's sessions are read once. */
  private readonly workspaces = new Map<string, string>();
  private followed?: HookedRun & { tail: JournalTail; count: number; last?: Entry };

  constructor(private readonly home: string) {}

  latest(folders: string[]): HookedRun | undefined {
    const isOurs = (cwd?: string): boolean => !!cwd && folders.some((folder) => locate(folder, cwd).inside);
    for (const { id } of storedSessions(this.home, hookedAgent).filter(isHookedLately)) {
      try {
        if (isOurs(this.workspaceOf(id))) return this.follow(id);
      } catch {
        // The panel tells of a damaged journal. Here it must not hide the others.
      }
    }
    this.followed = undefined;
    return undefined;
  }

  private workspaceOf(id: string): string | undefined {
    const cwd = this.workspaces.get(id) ?? headOf(journalPath(this.home, id), '').cwd ?? undefined;
    if (cwd) this.workspaces.set(id, cwd);
    return cwd;
  }

  private follow(id: string): HookedRun {
    if (this.followed?.id !== id) {
      const tail = new JournalTail(journalPath(this.home, id));
      this.followed = { id, agent: hookedAgent(id) ?? '', guard: new GuardStatus(), tail, count: 0 };
    }
    const run = this.followed;
    run.tail.refresh();
    const { entries } = run.tail;
    if (entries[run.count - 1] !== run.last) [run.guard, run.count] = [new GuardStatus(), 0];
    for (const { event } of entries.slice(run.count)) run.guard.add(event);
    [run.count, run.last] = [entries.length, entries.at(-1)];
    return run;
  }
}
