import type { Step } from '../guard/types';
import type { Reply } from '../protocol/messages';
import type { Agent } from './agent';
import { type PreparedCall, prepare, runCall } from './call';

/** How many calls of each kind may run side by side. All others run alone. */
const WIDTHS: Partial<Record<string, number>> = { read: 16, agent: 4 };

const kindOf = (call: PreparedCall): string => ('access' in call ? call.access.kind : 'invalid');

/** Runs one reply's calls so that they take effect in order. Each ends with exactly one result. */
export async function runBatch(agent: Agent, reply: Reply): Promise<Step[]> {
  const groups: PreparedCall[][] = [];
  for (const call of reply.calls.map((each) => prepare(agent, each, reply.stop))) {
    const group = groups.at(-1) ?? [];
    const [first] = group;
    if (first && kindOf(first) === kindOf(call) && group.length < (WIDTHS[kindOf(call)] ?? 1))
      group.push(call);
    else groups.push([call]);
  }
  const steps: Step[] = [];
  for (const group of groups) steps.push(...(await Promise.all(group.map((call) => runCall(agent, call)))));
  return steps;
}
