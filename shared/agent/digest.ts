// What stands in for the turns that compaction or a fresh start removes. All but the summary is host state, so it cannot drift.
import { receiptsOnFile } from '../proof/receipts';
import type { Message } from '../protocol/messages';
import { type Agent, note } from './agent';
import { fixedTokens, requestTokens, tokensOf } from './size';

const LISTED_FILES = 50;
const EARLIER_MESSAGE_CHARACTERS = 1000;
const LOG_ENTRY_CHARACTERS = 400;

export function clipped(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n[…]\n${text.slice(-half)}`;
}

const section = (title: string, lines: string[]): string =>
  lines.length > 0 ? `## ${title}\n${lines.join('\n')}` : '';

export function digest({ run, state }: Agent, opening: string, extra: Record<string, string>): string {
  const [task = '', ...later] = state.asked;
  const changed = run.workspace.changedFiles();
  const more = changed.length > LISTED_FILES ? [`and ${changed.length - LISTED_FILES} more`] : [];
  const { ledger, approvedPlan } = run.state;
  return [
    opening,
    section('The task', [task]),
    section(
      'Later messages from the user',
      later.map((text, index) =>
        index === later.length - 1 ? text : clipped(text, EARLIER_MESSAGE_CHARACTERS),
      ),
    ),
    section('The approved plan', approvedPlan === undefined ? [] : [approvedPlan]),
    section(
      'To-do list',
      state.todos.map(
        ({ content, status, evidence }) => `- [${status}] ${content}${evidence ? ` (${evidence})` : ''}`,
      ),
    ),
    section('Files changed', [...changed.slice(0, LISTED_FILES), ...more]),
    section('Receipts', ledger.latest.length > 0 ? [receiptsOnFile(ledger)] : []),
    section(
      'Dead ends: do not repeat these',
      [...state.deadEnds.values()].map((message) => `- ${message}`),
    ),
    ...Object.entries(extra).map(([title, text]) => section(title, text.trim() ? [text.trim()] : [])),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** From here on the history is `text` and its last `keep` messages. `rescue` names the model of a fresh start. */
export function replaceHistory(agent: Agent, text: string, keep: number, rescue?: string): void {
  const { run, name, state } = agent;
  const { messages } = state.conversation;
  const after =
    fixedTokens(agent) + tokensOf([{ role: 'user', text }, ...messages.slice(messages.length - keep)]);
  run.emit({
    type: 'compaction',
    agent: name,
    text,
    keep,
    rescue,
    tokens_before: requestTokens(agent),
    tokens_after: after,
  });
  run.plan.forget(name);
  const reminder = run.plan.reminder(name, state.turn, agent.registry);
  if (reminder) note(agent, 'plan', reminder);
}

export function logEntry(message: Message): string {
  const calls =
    message.role === 'assistant' ? message.calls.map((call) => `\n${call.name} ${call.arguments}`) : [];
  return `[${message.role}] ${clipped(message.text + calls.join(''), LOG_ENTRY_CHARACTERS)}`;
}

/** The history as short plain text that fits `limit`, for when the real one is too large to send. */
export function shortLog([first, ...rest]: readonly Message[], limit: number): string {
  const half = Math.floor(limit / 2);
  return `${clipped(first?.text ?? '', half)}\n\nWhat has happened since, shortened:\n${rest.map(logEntry).join('\n').slice(-half)}`;
}
