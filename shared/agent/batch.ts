import type { Reply } from '../protocol/messages';
import type { Agent } from './agent';
import { runCall } from './call';
import { prepare, type PreparedCall } from './prepare';

const MAX_CALLS = 128;
/** How many calls of each kind may run side by side. All others run alone. */
const WIDTHS: Partial<Record<string, number>> = { read: 16, agent: 4 };

const kindOf = (call: PreparedCall): string => ('access' in call ? call.access.kind : 'invalid');

function objection({ stop }: Reply, index: number): string | undefined {
  if (stop === 'length')
    return 'Not run: your reply was cut off by the token limit. Do less in one turn, or write the file in parts.';
  return index < MAX_CALLS ? undefined : `Not run: a turn may have ${MAX_CALLS} calls.`;
}

/** Runs one reply's calls so that they take effect in order. Each ends with exactly one result. */
export async function runBatch(agent: Agent, reply: Reply): Promise<void> {
  if (reply.calls.length === 0) return;
  const { signal } = agent.run;
  const { limits } = agent.run.model;
  const groups: PreparedCall[][] = [];
  for (const call of reply.calls.map((each, index) => prepare(agent, each, objection(reply, index)))) {
    const group = groups.at(-1) ?? [];
    const [first] = group;
    if (first && kindOf(first) === kindOf(call) && group.length < (WIDTHS[kindOf(call)] ?? 1))
      group.push(call);
    else groups.push([call]);
  }
  await limits.discover(signal);
  const outputLimit = limits.outputLimit(reply.calls.length);
  for (const group of groups) await Promise.all(group.map((call) => runCall(agent, call, outputLimit)));
}
