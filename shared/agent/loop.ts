import type { Reply } from '../protocol/messages';
import { type Agent, note } from './agent';
import { judgeAnswer } from './answer';
import { runBatch } from './batch';
import { askWithinWindow, makeRoom } from './compaction';
import { deliver } from './inbox';
import type { End } from './run';
import { applyVerdict } from './verdict';

/** Replies in a row that are neither calls nor an answer, before the run ends. */
const MAX_UNUSABLE_REPLIES = 3;

/**
 * Runs one agent, turn by turn, until it ends. Rejects when the run's signal fires or the provider
 * fails for good.
 */
export async function runAgent(agent: Agent): Promise<End> {
  const { run, state, guard } = agent;
  let unusable = 0;
  for (;;) {
    await deliver(agent);
    run.signal.throwIfAborted();
    if (run.halted) return run.halted;
    const exhausted = run.budget.takeTurn();
    if (exhausted) return { ending: 'error_budget', reason: exhausted };

    await makeRoom(agent);
    const reply = await askWithinWindow(agent, 'turn');
    if (reply.stop === 'refusal') return { ending: 'error_blocked', reason: 'The model refused to go on.' };
    const flaw = flawOf(reply);
    unusable = flaw ? unusable + 1 : 0;

    let end: End | undefined;
    if (flaw && unusable >= MAX_UNUSABLE_REPLIES) {
      end = { ending: 'error_stuck', reason: `${unusable} replies in a row were ${flaw}.` };
    } else if (flaw) {
      note(agent, 'host', `Your reply was ${flaw}. Make a tool call, or give a short final answer.`);
    } else if (reply.calls.length > 0) {
      const steps = await runBatch(agent, reply);
      run.signal.throwIfAborted();
      end = await applyVerdict(agent, guard.observe({ turn: state.turn, steps }));
    } else if (agent.inbox.length === 0) {
      end = await judgeAnswer(agent);
    }
    // A person who wrote while the answer was being checked is still owed a reply.
    if (end && !(end.ending === 'success' && agent.inbox.length > 0)) return end;
  }
}

function flawOf({ text, calls, stop }: Reply): string | undefined {
  if (calls.length > 0) return undefined;
  if (stop === 'length') return 'cut off by the token limit';
  return text.trim() ? undefined : 'empty';
}
