import { existsSync } from 'node:fs';
import { hookedAgent } from '../journal/hooked';
import { contentStore } from '../journal/journal';
import { findSession, latestSession, storedSessions } from '../journal/list';
import { UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import { lostContents } from './drift';
import type { StoredSession } from './stored';

interface Resumed {
  history: AgentEvent[];
  warnings: string[];
  /** The journal file that it came from, if it was named by one. */
  file?: string;
}

/** A stored session comes first, so that a stray file cannot take its place. */
function namesFile(home: string, name: string): boolean {
  if (storedSessions(home, (id) => id.startsWith(name.trim())).length > 0) return false;
  return /[\\/.]/.test(name) || existsSync(name);
}

/**
 * Makes `stored` the session that `name` gives, as the start of an id or as a journal file, or else the latest of the
 * workspace, and locks it.
 */
export async function resumeSession(
  stored: StoredSession,
  root: string,
  name: string | undefined,
): Promise<Resumed> {
  const { home } = stored;
  const file = name !== undefined && namesFile(home, name) ? name : undefined;
  const imported =
    file === undefined ? undefined : (await import('../journal/import')).importJournal(home, root, file);
  const id =
    imported?.id ?? (name === undefined ? latestSession(home, root) : findSession(home, name.trim()));
  const agent = hookedAgent(id);
  if (agent)
    throw new UsageError(
      `Session ${id} was recorded by a hook, so only ${agent} can resume it. See it with: headless-runner report ${id}`,
    );
  const { events, problems } = await stored.resume(id);
  const cwd = imported?.cwd ?? events.find((event) => event.type === 'run_start')?.cwd ?? root;
  const moved = cwd === root ? [] : [`Session ${id} began in ${cwd}, and now goes on in ${root}.`];
  const lost = imported && (await lostContents(events, root, contentStore(home)));
  const warnings = [...(imported?.warnings ?? problems), ...moved, ...(lost ? [lost] : [])];
  return { history: events, warnings, file };
}
