import { hookedAgent } from '../journal/hooked';
import { findSession, latestSession } from '../journal/list';
import { UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import type { StoredSession } from './stored';

/** Makes `stored` the session whose id begins with `prefix`, or else the latest of the workspace, and locks it. */
export async function resumeSession(
  stored: StoredSession,
  root: string,
  prefix: string | undefined,
): Promise<{ history: AgentEvent[]; warnings: string[] }> {
  const { home } = stored;
  const id = prefix === undefined ? latestSession(home, root) : findSession(home, prefix.trim());
  const agent = hookedAgent(id);
  if (agent)
    throw new UsageError(
      `Session ${id} was recorded by a hook, so only ${agent} can resume it. See it with: headless-runner report ${id}`,
    );
  const { events, problems } = await stored.resume(id);
  const cwd = events.find((event) => event.type === 'run_start')?.cwd ?? root;
  const moved = cwd === root ? [] : [`Session ${id} began in ${cwd}, and now goes on in ${root}.`];
  return { history: events, warnings: [...problems, ...moved] };
}
