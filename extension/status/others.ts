import { journalPath } from '../../shared/journal/format';
import { hookedAgent } from '../../shared/journal/hooked';
import type { Entry } from '../../shared/protocol/entry';
import { GuardStatus } from '../../shared/views/guard-status';
import { JournalTail } from '../panel/tail';
import type { RecentSession } from './recent';

/** A run that no editor makes. */
export interface OtherRun extends RecentSession {
  /** The hooked agent's name, or `headless`. */
  agent: string;
  guard: GuardStatus;
  entries: readonly Entry[];
  running: boolean;
}

interface Followed {
  tail: JournalTail;
  guard: GuardStatus;
  count: number;
  last?: Entry;
}

/** Follows hooked and headless sessions, and reads only what they have gained. */
export class OtherRuns {
  private followed = new Map<string, Followed>();

  constructor(private readonly home: string) {}

  /** Of sessions that come latest first: the first that is running, or else the first. */
  latest(sessions: RecentSession[]): OtherRun | undefined {
    this.followed = new Map([...this.followed].filter(([id]) => sessions.some((it) => it.id === id)));
    let first: OtherRun | undefined;
    for (const session of sessions) {
      // An agent that was closed tells no hook, so a hooked session gives way to any later one.
      if (first && !session.isLive) continue;
      try {
        const run = this.follow(session);
        if (run?.running) return run;
        first ??= run;
      } catch {
        // The panel tells of a damaged journal. Here it must not hide the others.
      }
    }
    return first;
  }

  private follow(session: RecentSession): OtherRun | undefined {
    const { id, isLive } = session;
    const run = this.followed.get(id) ?? {
      tail: new JournalTail(journalPath(this.home, id)),
      guard: new GuardStatus(),
      count: 0,
    };
    this.followed.set(id, run);
    run.tail.refresh();
    const { entries } = run.tail;
    if (entries[run.count - 1] !== run.last) [run.guard, run.count] = [new GuardStatus(), 0];
    for (const { event } of entries.slice(run.count)) run.guard.add(event);
    [run.count, run.last] = [entries.length, entries.at(-1)];
    const { guard } = run;
    if (guard.surface !== 'headless' && guard.surface !== 'hooked') return undefined;
    const running = !guard.result && (isLive || guard.surface === 'hooked');
    return { ...session, agent: hookedAgent(id) ?? 'headless', guard, entries, running };
  }
}
