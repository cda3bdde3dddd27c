// To-do items, which close only on a receipt.
import type { GuardMode } from '../guard/settings';
import { preview } from '../guard/words';
import type { Evidence, Todo } from '../protocol/todos';
import { confirm, type Ledger, receiptsOnFile } from './receipts';
import { listed, type Objection, type Verifier } from './verifiers';

const keyOf = (content: string): string => content.trim().toLowerCase();
const isSame = (a: string, b: string): boolean => keyOf(a) === keyOf(b);

/** The model's new list. Evidence comes from the old list alone, so the model cannot write its own. */
export function rewriteTodos(old: readonly Todo[], written: readonly Todo[]): Todo[] {
  return written.map(({ content, status }) => {
    const evidence = old.find((todo) => isSame(todo.content, content))?.evidence;
    return evidence === undefined ? { content, status } : { content, status, evidence };
  });
}

export type Closing = { todos: Todo[]; receipt: string } | { problem: string };

export function closeTodo(
  { todos, added }: Pick<TodoList, 'todos' | 'added'>,
  step: string,
  evidence: Evidence,
  ledger: Ledger,
): Closing {
  if (!todos.some(({ content }) => isSame(content, step))) {
    return {
      problem: `No to-do item reads "${preview(step)}". ${todos.length > 0 ? `The items: ${listTodos(todos)}.` : 'The list is empty.'}`,
    };
  }
  const confirmation = confirm(ledger, evidence, added.get(keyOf(step)));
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
  /** The ledger's time when each item came onto the list. */
  added: Map<string, number>;
  /** Items that left the list unfinished. */
  dropped: Todo[];
}

export const emptyList = (): TodoList => ({ todos: [], needsEvidence: false, added: new Map(), dropped: [] });

const FILLER = /^(?:the|an?|to|of|in|on|for|and|with|it|all)$/;
const KEPT_SHARE = 0.75;

const stemsOf = (content: string): string[] =>
  (keyOf(content).match(/[\p{L}\d]+/gu) ?? [])
    .filter((word) => !FILLER.test(word))
    .map((word) => word.replace(/(?<=.{3})(?:ing|ed|es|e|s)$/, ''));

/** Whether an item lives on in others, reworded or split: they have most of its words, or all but its verb. */
function livesOn({ content }: Todo, others: readonly Todo[]): boolean {
  const theirs = new Set(others.flatMap((other) => stemsOf(other.content)));
  const kept = stemsOf(content).map((stem) => theirs.has(stem));
  const hasNewVerb = kept.length > 2 && kept.slice(1).every(Boolean);
  return hasNewVerb || kept.filter(Boolean).length >= Math.max(1, KEPT_SHARE * kept.length);
}

/** Takes the list's next version. Where nothing was written, an item that is marked done needs no receipt. */
export function updateList(list: TodoList, todos: Todo[], time: number, wrote: boolean): void {
  const notIn =
    (others: Todo[]) =>
    (todo: Todo): boolean =>
      !others.some(({ content }) => isSame(content, todo.content));
  const gone = list.todos.filter(notIn(todos));
  const fresh = todos.filter(notIn(list.todos));
  const timeOf = (todo: Todo): number => {
    const earlier = fresh.includes(todo) ? gone.find((old) => livesOn(old, [todo])) : todo;
    return (earlier && list.added.get(keyOf(earlier.content))) ?? time;
  };
  list.added = new Map(todos.map((todo) => [keyOf(todo.content), timeOf(todo)]));
  list.dropped = [...list.dropped, ...unfinished(gone, list.needsEvidence && wrote)]
    .filter(notIn(todos))
    .filter((todo) => !livesOn(todo, fresh));
  list.todos = todos;
}

const CITE_RECEIPTS =
  'Close each finished item with complete_step, citing a receipt you already have; run nothing just to get one, unless yours are older than the item.';

/**
 * Open items hold an answer back only after a write, under an enforcing guard, with nobody watching. Dropped ones never
 * do, but one entry of `resultNotes` names those of the latest answer.
 */
export function todoItems(
  state: { ledger: Ledger; of(agent: string): TodoList },
  mode: GuardMode,
  resultNotes: string[] = [],
): Verifier {
  const entry = resultNotes.push('') - 1;
  return {
    name: 'todos',
    appliesTo: ({ planning }) => !planning,
    verify({ agent, isMain, wrote, watched }) {
      const { todos, needsEvidence, dropped } = state.of(agent);
      const loss =
        dropped.length > 0 && `To-do items were taken off the list unfinished: ${listTodos(dropped)}`;
      if (isMain) resultNotes[entry] = loss ? `${loss}.` : '';
      const notes: Objection[] = loss ? [{ what: loss, weight: 'note' }] : [];
      const open = wrote && mode !== 'off' ? unfinished(todos, needsEvidence) : [];
      if (open.length === 0) return notes;
      const what = `To-do items are open or lack evidence: ${listTodos(open)}`;
      const advice = needsEvidence
        ? `${CITE_RECEIPTS} ${receiptsOnFile(state.ledger)}`
        : 'Finish them and update the list.';
      return [{ what, advice, weight: mode === 'enforce' && !watched ? 'minor' : 'note' }, ...notes];
    },
  };
}
