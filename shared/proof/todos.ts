// To-do items, which close only on a receipt.
import type { GuardMode } from '../guard/settings';
import { preview } from '../guard/words';
import type { Evidence, Todo } from '../protocol/todos';
import { confirm, type Ledger, receiptsOnFile } from './receipts';
import { listed, type Verifier } from './verifiers';

const isSame = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

/** The model's new list. Evidence comes from the old list alone, so the model cannot write its own. */
export function rewriteTodos(old: readonly Todo[], written: readonly Todo[]): Todo[] {
  return written.map(({ content, status }) => {
    const evidence = old.find((todo) => isSame(todo.content, content))?.evidence;
    return evidence === undefined ? { content, status } : { content, status, evidence };
  });
}

export type Closing = { todos: Todo[]; receipt: string } | { problem: string };

export function closeTodo(todos: readonly Todo[], step: string, evidence: Evidence, ledger: Ledger): Closing {
  if (!todos.some(({ content }) => isSame(content, step))) {
    return {
      problem: `No to-do item reads "${preview(step)}". ${todos.length > 0 ? `The items: ${listTodos(todos)}.` : 'The list is empty.'}`,
    };
  }
  const confirmation = confirm(ledger, evidence);
  if ('problem' in confirmation)
    return { problem: `Not closed: ${confirmation.problem}. ${receiptsOnFile(ledger)}` };
  const { receipt } = confirmation;
  const close = (todo: Todo): Todo =>
    isSame(todo.content, step) ? { ...todo, status: 'completed', evidence: receipt } : todo;
  return { todos: todos.map(close), receipt };
}

/** Items that are open or, where evidence can be given, marked done without it. */
export function unfinished(todos: readonly Todo[], needsEvidence: boolean): Todo[] {
  return todos.filter(
    ({ status, evidence }) => status !== 'completed' || (needsEvidence && evidence === undefined),
  );
}

export const listTodos = (todos: readonly Todo[]): string =>
  listed(todos.map(({ content }) => `"${preview(content, 200)}"`));

export interface TodoList {
  todos: Todo[];
  /** Whether the agent has the tool with which evidence is given. */
  needsEvidence: boolean;
}

const CITE_RECEIPTS =
  'Close each finished item with complete_step, citing a receipt you already have; run nothing just to get one.';

/** Open items hold an answer back only after a write, under an enforcing guard, with nobody watching. */
export function todoItems(state: { ledger: Ledger; of(agent: string): TodoList }, mode: GuardMode): Verifier {
  return {
    name: 'todos',
    appliesTo: ({ wrote }) => wrote && mode !== 'off',
    verify({ agent, watched }) {
      const { todos, needsEvidence } = state.of(agent);
      const open = unfinished(todos, needsEvidence);
      if (open.length === 0) return [];
      const what = `To-do items are open or lack evidence: ${listTodos(open)}`;
      const advice = needsEvidence
        ? `${CITE_RECEIPTS} ${receiptsOnFile(state.ledger)}`
        : 'Finish them and update the list.';
      return [{ what, advice, weight: mode === 'enforce' && !watched ? 'minor' : 'note' }];
    },
  };
}
