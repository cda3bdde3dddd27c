import type { Evidence, Todo } from '../protocol/todos';
import { confirm, type Ledger, receiptsOnFile } from './receipts';
import { preview } from '../guard/words';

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

const LISTED = 10;

export function listTodos(todos: readonly Todo[]): string {
  const more = todos.length > LISTED ? ` and ${todos.length - LISTED} more` : '';
  return (
    todos
      .slice(0, LISTED)
      .map(({ content }) => `"${preview(content, 200)}"`)
      .join(', ') + more
  );
}
