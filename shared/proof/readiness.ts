import type { Todo } from '../protocol/todos';
import { type Ledger, receiptsOnFile } from './receipts';
import type { Pass } from './pass';
import type { GuardMode } from '../guard/settings';
import { listTodos, unfinished } from './todos';
import { GUARD_TAG } from '../guard/words';

/** How often an unready answer is sent back with no progress between, and how often in all. */
const SEND_BACKS = 2;
const MAX_SEND_BACKS = 25;

export interface ReadinessState {
  sinceProgress: number;
  inAll: number;
  sentBackForTodos: boolean;
}

export const initialReadiness = (): ReadinessState => ({
  sinceProgress: 0,
  inAll: 0,
  sentBackForTodos: false,
});

/** What the host knows when the model gives a final answer. */
export interface AnswerFacts {
  turn: number;
  /** What the user asked for and does not hold, such as a failing check. One sentence each, without its full stop. */
  unmet: string[];
  /** Whether declared checks were run. */
  checked: boolean;
  /** Whether the workspace was written since the last message. */
  wrote: boolean;
  todos: readonly Todo[];
  ledger: Ledger;
}

export interface AnswerSetting {
  mode: GuardMode;
  pass: Pass;
  watched: boolean;
  tools: readonly string[];
}

export type Judgement =
  /** `leftOpen` is for people: to-do items that did not hold the answer back. */
  | { verdict: 'accept'; leftOpen?: string }
  | { verdict: 'send_back'; reason: string; note: string }
  | { verdict: 'end'; ending: 'error_blocked' | 'error_unverified'; reason: string };

function todoAdvice(tools: readonly string[], ledger: Ledger): string {
  if (!tools.includes('complete_step')) return 'Finish them and update the list.';
  const prefer =
    'Close each finished item with complete_step, citing a receipt you already have; run nothing just to get one.';
  return `${prefer} ${receiptsOnFile(ledger)}`;
}

export function judgeAnswer(state: ReadinessState, facts: AnswerFacts, setting: AnswerSetting): Judgement {
  const { mode, pass, watched, tools } = setting;
  const open = facts.wrote && mode !== 'off' ? unfinished(facts.todos, tools.includes('complete_step')) : [];
  const leftOpen = open.length > 0 ? `To-do items are open or lack evidence: ${listTodos(open)}` : undefined;
  const onlyTodosOnceMore = facts.checked && facts.unmet.length === 0 && state.sentBackForTodos;
  const todosHold = leftOpen !== undefined && mode === 'enforce' && !watched && !onlyTodosOnceMore;
  const reasons = todosHold ? [...facts.unmet, leftOpen] : facts.unmet;
  const reason = `${reasons.join('. ')}.`;

  if (pass === 'obstructed' || (pass === 'armed' && reasons.length > 0)) {
    const report = 'The model reported a blocker after repeated errors or refusals.';
    return {
      verdict: 'end',
      ending: 'error_blocked',
      reason: reasons.length > 0 ? `${report} ${reason}` : report,
    };
  }
  if (reasons.length === 0) return { verdict: 'accept', leftOpen };
  if (state.sinceProgress >= SEND_BACKS || state.inAll >= MAX_SEND_BACKS) {
    return { verdict: 'end', ending: 'error_unverified', reason };
  }
  state.sinceProgress++;
  state.inAll++;
  state.sentBackForTodos ||= facts.unmet.length === 0;
  const advice = [
    facts.unmet.length > 0 ? 'Use your tools to put that right, then answer again.' : '',
    todosHold ? todoAdvice(tools, facts.ledger) : '',
  ];
  return {
    verdict: 'send_back',
    reason,
    note: `${GUARD_TAG} You are not done. ${reason} ${advice.filter(Boolean).join(' ')}`,
  };
}
