import { hookedAgent } from '../../shared/journal/hooked';
import { Journal } from '../../shared/journal/journal';
import { findSession, latestSession } from '../../shared/journal/list';
import { UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';

export interface Resumed {
  id: string;
  journal: Journal;
  history: AgentEvent[];
  warnings: string[];
}

/** Locks and reads the session whose id begins with `prefix`, or else the latest of the workspace. */
export async function resumeSession(
  home: string,
  root: string,
  prefix: string | undefined,
  onFailure: (message: string) => void,
): Promise<Resumed> {
  const id = prefix === undefined ? latestSession(home, root) : findSession(home, prefix.trim());
  const agent = hookedAgent(id);
  if (agent)
    throw new UsageError(
      `Session ${id} was recorded by a hook, so only ${agent} can resume it. See it with: headless-runner report ${id}`,
    );
  const { journal, events, problems } = await Journal.resume({ home, id, onFailure });
  const cwd = events.find((event) => event.type === 'run_start')?.cwd ?? root;
  const moved = cwd === root ? [] : [`Session ${id} began in ${cwd}, and now goes on in ${root}.`];
  return { id, journal, history: events, warnings: [...problems, ...moved] };
}
