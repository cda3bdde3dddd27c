import { type Agent, note } from './agent';
import { judgeAnswer } from './answer';
import { runBatch } from './batch';
import { askWithinWindow, makeRoom } from './compaction';
import { deliver } from './inbox';
import type { End } from './run';
import { applyVerdict } from './verdict';

/** Replies in a row that neither act nor answer, after which even a run without an enforcing guard ends. */
const MAX_IDLE_REPLIES = 6;

/**
 * Runs one agent, turn by turn, until it ends. Rejects when the run's signal fires or the provider
 * fails for good.
 */
export async function runAgent(agent: Agent): Promise<End> {
  const { run, name } = agent;
  let idle = 0;
  for (;;) {
    await deliver(agent);
    run.signal.throwIfAborted();
    if (run.halted) return run.halted;
    const exhausted = run.budget.takeTurn();
    if (exhausted) return { ending: 'error_budget', reason: exhausted };

    await makeRoom(agent);
    const reply = await askWithinWindow(agent, 'turn');
    if (reply.stop === 'refusal') return { ending: 'error_blocked', reason: 'The model refused to go on.' };
    await runBatch(agent, reply);
    run.signal.throwIfAborted();
    const verdict = run.monitor.verdictOf(name);
    idle = verdict?.flaw ? idle + 1 : 0;

    let end: End | undefined;
    if (verdict) {
      if (verdict.flaw && !verdict.note && !verdict.halt)
        note(agent, 'host', 'That was no answer. Make a tool call, or give a short final answer.');
      end = await applyVerdict(agent, verdict);
      if (verdict.halt) idle = 0;
      if (idle >= MAX_IDLE_REPLIES)
        end = {
          ending: 'error_stuck',
          reason: `${idle} replies in a row held neither a call nor an answer.`,
        };
    } else if (agent.inbox.length === 0) {
      end = await judgeAnswer(agent);
    }
    // A person who wrote while the answer was being checked is still owed a reply.
    if (end && !(end.ending === 'success' && agent.inbox.length > 0)) return end;
  }
}
