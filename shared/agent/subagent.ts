import type { Outcome } from '../protocol/outcome';
import { failed, ok } from '../tools/tool';
import { type Agent, startAgent, tell } from './agent';
import { clipped } from './digest';
import { runAgent } from './loop';

/** Runs a subagent with a history and a guard of its own, on the run's budget and permissions. */
export async function delegate(
  { run, registry }: Agent,
  callId: string,
  prompt: string,
  outputLimit: number,
): Promise<Outcome> {
  const subagent = startAgent(run, `agent-${run.state.agentCount}`, registry.forSubagent(), callId);
  tell(subagent, { text: prompt });
  const { ending, reason } = await runAgent(subagent);
  const report = clipped(subagent.state.lastText, outputLimit);
  return ending === 'success'
    ? ok(report)
    : failed(`The subagent did not finish. ${reason}\n\n${report}`.trim());
}
