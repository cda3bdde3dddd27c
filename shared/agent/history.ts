// Measuring an agent's history, and replacing it with a digest: after compaction, or for a fresh start.
import type { Halt } from '../guard/types';
import { GUARD_TAG } from '../guard/words';
import { receiptsOnFile } from '../proof/receipts';
import type { EventOf } from '../protocol/events';
import type { Message } from '../protocol/messages';
import { type Agent, remindOfMode } from './agent';
import { CHARACTERS_PER_TOKEN } from './models';

const IMAGE_TOKENS = 1500;
/** What a protocol wraps each message and call in. */
const FRAME_CHARACTERS = 60;

export function tokensOf(messages: readonly Message[]): number {
  let characters = 0;
  let images = 0;
  for (const message of messages) {
    characters += message.text.length + FRAME_CHARACTERS;
    if (message.role !== 'assistant') images += message.images?.length ?? 0;
    else {
      for (const call of message.calls) characters += call.arguments.length + FRAME_CHARACTERS;
      for (const { text } of message.reasoning) characters += text.length;
    }
  }
  return Math.ceil(characters / CHARACTERS_PER_TOKEN) + images * IMAGE_TOKENS;
}

/** What every request of an agent holds besides its history. */
export function fixedTokens({ system, registry }: Agent): number {
  return Math.ceil((system.length + registry.characters) / CHARACTERS_PER_TOKEN);
}

/** The next request's size: by the server's last count where that is higher than our estimate. */
export function requestTokens(agent: Agent): number {
  const { messages, counted } = agent.state.conversation;
  const byCount = counted ? counted.tokens + tokensOf(messages.slice(counted.messages)) : 0;
  return Math.max(byCount, fixedTokens(agent) + tokensOf(messages));
}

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

const sections = (texts: Record<string, string>): string[] =>
  Object.entries(texts).map(([title, text]) => section(title, text.trim() ? [text.trim()] : []));

/** What the user has asked for. */
function orders({ run, state }: Agent): string[] {
  const [task = '', ...later] = state.asked;
  const { approvedPlan } = run.state;
  return [
    section('The task', [task]),
    section(
      'Later messages from the user',
      later.map((text, index) =>
        index === later.length - 1 ? text : clipped(text, EARLIER_MESSAGE_CHARACTERS),
      ),
    ),
    section('The approved plan', approvedPlan === undefined ? [] : [approvedPlan]),
  ];
}

/** What stands in for removed turns. All but `extra` comes from the events, so it cannot drift. */
export function digest(agent: Agent, opening: string, extra: Record<string, string>): string {
  const { name, run, state } = agent;
  const changed = run.workspace.changedFiles();
  const more = changed.length > LISTED_FILES ? [`and ${changed.length - LISTED_FILES} more`] : [];
  const { readiness } = run.state;
  const { ledger } = readiness;
  return [
    opening,
    ...orders(agent),
    section(
      'To-do list',
      readiness
        .of(name)
        .todos.map(
          ({ content, status, evidence }) => `- [${status}] ${content}${evidence ? ` (${evidence})` : ''}`,
        ),
    ),
    section('Files changed', [...changed.slice(0, LISTED_FILES), ...more]),
    section('Receipts', ledger.latest.length > 0 ? [receiptsOnFile(ledger)] : []),
    section(
      'Dead ends: do not repeat these',
      [...state.deadEnds.values()].map((message) => `- ${message}`),
    ),
    ...sections(extra),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** From here on the history is `text` and its last `keep` messages. */
export function replaceHistory(
  agent: Agent,
  text: string,
  keep: number,
  start?: Pick<EventOf<'compaction'>, 'rescue' | 'attempt'>,
): void {
  const { run, name, state } = agent;
  const { messages } = state.conversation;
  const after =
    fixedTokens(agent) + tokensOf([{ role: 'user', text }, ...messages.slice(messages.length - keep)]);
  run.emit({
    type: 'compaction',
    agent: name,
    text,
    keep,
    ...start,
    tokens_before: requestTokens(agent),
    tokens_after: after,
  });
  run.permissions.plan.forget(name);
  remindOfMode(agent);
}

function logEntry(message: Message): string {
  const calls =
    message.role === 'assistant' ? message.calls.map((call) => `\n${call.name} ${call.arguments}`) : [];
  return `[${message.role}] ${clipped(message.text + calls.join(''), LOG_ENTRY_CHARACTERS)}`;
}

/** The history as short plain text that fits `limit`, for when the real one is too large to send. */
export function shortLog([first, ...rest]: readonly Message[], limit: number): string {
  const half = Math.floor(limit / 2);
  return `${clipped(first?.text ?? '', half)}\n\nWhat has happened since, shortened:\n${rest.map(logEntry).join('\n').slice(-half)}`;
}

const FRESH_START =
  'An earlier attempt at this task went round in circles and was set aside. Start afresh from the state below: ' +
  'look at the files as they are now, and take another approach than the one that failed.';
const MAX_DEAD_ENDS = 4;

/**
 * Gives a stuck agent one fresh start. The looping turns leave its context, since a model goes on with
 * what it sees; the stuck model is not asked for a summary, for the same reason.
 */
export async function rescue(agent: Agent, { turns }: Halt): Promise<void> {
  const { run, state } = agent;
  const model = await callRescuer(agent);
  const replies = turnsOf(state.conversation.messages);
  const looping = Math.max(1, state.turn - Math.min(state.turn, ...turns) + 1);
  const ran = replies.slice(-looping).filter((turn) => !turn.at(-1)?.text.startsWith(GUARD_TAG));
  const deadEnds = new Set(ran.map((turn) => turn.map(withoutProse).map(logEntry).join('\n')));
  const before = replies.slice(0, -looping).flat().map(withoutProse).map(logEntry).join('\n');
  const text = digest(agent, FRESH_START, {
    'What was done before the loop, shortened': before.slice(-run.models.current.limits.outputLimit()),
    'What was tried in vain': [...deadEnds].slice(0, MAX_DEAD_ENDS).join('\n'),
  });
  replaceHistory(agent, text, 0, { rescue: model });
}

/** Begins another attempt, with nothing of the earlier ones but `extra`. */
export async function restart(
  agent: Agent,
  attempt: number,
  opening: string,
  extra: Record<string, string>,
): Promise<void> {
  const model = await callRescuer(agent);
  const text = [opening, ...orders(agent), ...sections(extra)].filter(Boolean).join('\n\n');
  replaceHistory(agent, text, 0, { rescue: model, attempt });
}

/** Gives the name of the model that goes on. */
async function callRescuer({ run: { models, signal } }: Agent): Promise<string> {
  models.current = models.rescuer ?? models.current;
  await models.current.limits.discover(signal);
  return models.current.provider.model;
}

/** Each reply with its results. */
function turnsOf(messages: readonly Message[]): Message[][] {
  const turns: Message[][] = [];
  for (const message of messages) {
    if (message.role === 'assistant') turns.push([message]);
    else if (message.role === 'tool') turns.at(-1)?.push(message);
  }
  return turns;
}

/** The calls and what came of them, without the model's commentary or the guard's. */
function withoutProse(message: Message): Message {
  return {
    ...message,
    text: message.role === 'assistant' ? '' : (message.text.split(`\n\n${GUARD_TAG}`)[0] ?? ''),
  };
}
