import type { VNode } from 'preact';
import type { Todo } from '../../../shared/protocol/todos';
import type { ChatSummary } from '../../../shared/views/chat-items';
import { costOf } from '../../../shared/views/chat-words';
import { tokens } from '../../../shared/views/words';
import { Coded, Fold, Icon } from './parts';

const isClaimed = ({ status, evidence }: Todo): boolean => status === 'completed' && !evidence;

function TodoRow(todo: Todo): VNode {
  const { content, status, evidence } = todo;
  const [icon, tone, state] = isClaimed(todo)
    ? ['unverified', 'warn', '']
    : (
        {
          pending: ['circle-large', 'muted', 'To do: '],
          in_progress: ['arrow-circle-right', 'busy', 'In progress: '],
          completed: ['pass-filled', 'good', 'Done: '],
        } as const
      )[status];
  return (
    <li class="line">
      <Icon name={icon} tone={tone} />
      <div>
        <span class="unseen">{state}</span>
        <Coded text={content} />
        {status === 'completed' && (
          <div class="receipt">
            <Coded text={evidence || 'Claimed, with no evidence'} />
          </div>
        )}
      </div>
    </li>
  );
}

export function Todos({ todos }: { todos: Todo[] }): VNode {
  const claimed = todos.filter(isClaimed).length;
  const done = todos.filter(({ status }) => status === 'completed').length - claimed;
  const current =
    todos.find(({ status }) => status === 'in_progress') ?? todos.find(({ status }) => status === 'pending');
  const head = (
    <>
      <Icon name="checklist" />
      <span class="label">
        To-dos {done}/{todos.length}
      </span>
      {claimed > 0 && <span class="status warn">{claimed} claimed</span>}
      <span class="clip muted">
        <Coded text={current?.content ?? ''} />
      </span>
    </>
  );
  return (
    <Fold look="todos" head={head}>
      <ul aria-label="To-do list" tabIndex={0}>
        {todos.map((todo) => (
          <TodoRow {...todo} />
        ))}
      </ul>
    </Fold>
  );
}

export function Spend(summary: ChatSummary): VNode {
  const { inputTokens, cachedTokens, outputTokens } = summary;
  return (
    <div class="spend" title="Tokens and cost of this session, with its subagents">
      <span>
        {tokens(inputTokens)} tokens in{cachedTokens > 0 && ` (${tokens(cachedTokens)} cached)`} ·{' '}
        {tokens(outputTokens)} out
      </span>
      <span>{costOf(summary)}</span>
    </div>
  );
}
