import { announcesAction } from '../guard/chanting';
import type { Batch } from '../guard/types';
import type { Reply } from '../protocol/messages';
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
  const { run, state, guard } = agent;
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
    const flaw = flawOf(agent, reply);
    idle = flaw ? idle + 1 : 0;

    let end: End | undefined;
    if (reply.calls.length > 0 || flaw) {
      const steps = await runBatch(agent, reply);
      run.signal.throwIfAborted();
      const tokens = reply.usage.input_tokens + reply.usage.output_tokens;
      const verdict = guard.observe({
        turn: state.turn,
        steps,
        reply: flaw,
        tokens,
        cost: reply.cost ?? undefined,
      });
      if (flaw && !verdict.note && !verdict.halt)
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

/** Why a reply without calls is no final answer, if it is none. */
function flawOf({ run }: Agent, { text, calls, stop }: Reply): Batch['reply'] {
  if (calls.length > 0) return undefined;
  if (stop !== 'end') return stop === 'cut' ? 'chant' : 'cut';
  if (!text.trim()) return 'empty';
  // A plan is all announcements.
  return run.config.guard.mode === 'enforce' && !run.plan.isOn && announcesAction(text)
    ? 'announcement'
    : undefined;
}
