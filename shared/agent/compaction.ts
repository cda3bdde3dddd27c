// Keeps an agent's requests within the model's window, by having it summarise its earlier turns.
import { messageOf } from '../protocol/errors';
import type { Message, Reply } from '../protocol/messages';
import { ProviderError } from '../providers/provider';
import type { Agent } from './agent';
import { clipped, digest, fixedTokens, replaceHistory, requestTokens, shortLog, tokensOf } from './history';
import { CHARACTERS_PER_TOKEN } from './models';
import { askModel } from './request';

/** Shares of the window: kept free for the reply, kept of the latest turns, given to the summary. */
const REPLY_SHARE = 0.2;
const TAIL_SHARE = 0.2;
const SUMMARY_SHARE = 0.08;
/** With less than this to remove, compacting would cost a request every turn and free nothing. */
const WORTHWHILE_SHARE = 0.15;
const MAX_OVERFLOWS = 3;

const COMPACTED =
  'Earlier turns were removed to make room. This is where the work stands; carry on from here.';
const SUMMARISE =
  'The conversation is about to be shortened. Without calling a tool, write brief notes for yourself: what is done, ' +
  'the facts you will need (names, paths, values), what failed, and what is next. The task itself is kept.';

const isOverflow = (error: unknown): error is ProviderError =>
  error instanceof ProviderError && error.kind === 'overflow';

/** Compacts before the window fills. */
export async function makeRoom(agent: Agent): Promise<void> {
  const { models, config } = agent.run;
  const { window } = models.current.limits;
  if (window === undefined) return;
  const forReply = Math.max(window * REPLY_SHARE, Math.min(config.maxOutputTokens ?? 0, window / 2));
  const tokens = requestTokens(agent);
  if (tokens <= window - forReply) return;
  const { messages } = agent.state.conversation;
  const keep = tailLength(messages, window * TAIL_SHARE);
  const lasting =
    fixedTokens(agent) + tokensOf(messages.slice(0, 1)) + tokensOf(messages.slice(messages.length - keep));
  if (messages.length - keep > 1 && tokens - lasting >= window * WORTHWHILE_SHARE)
    await compact(agent, window, keep);
}

/** Asks for a turn or the wrap-up, compacting when the server says that the request is too large. */
export async function askWithinWindow(agent: Agent, purpose: 'turn' | 'wrap_up'): Promise<Reply> {
  for (let overflows = 1; ; overflows++) {
    try {
      return await askModel(agent, purpose);
    } catch (error) {
      if (!isOverflow(error)) throw error;
      const { messages } = agent.state.conversation;
      if (overflows > MAX_OVERFLOWS || !messages.some(({ role }) => role === 'assistant')) {
        throw new ProviderError(
          `The request does not fit the model's window, and no more can be left out. ${error.message}`,
          'fatal',
          { fault: 'window' },
        );
      }
      const { limits } = agent.run.models.current;
      limits.overflowed(requestTokens(agent), error.contextWindow);
      const window = limits.window ?? 0;
      await compact(agent, window, tailLength(messages, (window * TAIL_SHARE) / overflows));
    }
  }
}

/** How many of the last messages make whole turns within `tokens`. */
function tailLength(messages: readonly Message[], tokens: number): number {
  let keep = 0;
  let sum = 0;
  for (let index = messages.length - 1; index > 1; index--) {
    sum += tokensOf(messages.slice(index, index + 1));
    if (sum > tokens) break;
    if (messages[index]?.role === 'assistant') keep = messages.length - index;
  }
  return keep;
}

async function compact(agent: Agent, window: number, keep: number): Promise<void> {
  const summary = clipped(
    await summarise(agent, window),
    Math.floor(window * SUMMARY_SHARE * CHARACTERS_PER_TOKEN),
  );
  replaceHistory(agent, digest(agent, COMPACTED, { 'Your own summary': summary }), keep);
}

/** Tries the real history, which the provider has cached, then a shortened one. The digest stands without either. */
async function summarise(agent: Agent, window: number): Promise<string> {
  const { run, state } = agent;
  const { messages } = state.conversation;
  const last = messages.at(-1);
  const room = (window * (1 - REPLY_SHARE) - fixedTokens(agent)) * CHARACTERS_PER_TOKEN;
  const attempts: Message[][] = [
    [{ role: 'user', text: `${shortLog(messages, Math.max(room / 2, 1000))}\n\n${SUMMARISE}` }],
  ];
  if (last && requestTokens(agent) < window * (1 - SUMMARY_SHARE)) {
    attempts.unshift([...messages.slice(0, -1), { ...last, text: `${last.text}\n\n${SUMMARISE}` }]);
  }
  for (const attempt of attempts) {
    if (run.models.budget.spent()) break;
    try {
      return (await askModel(agent, 'compaction', attempt)).text;
    } catch (error) {
      run.signal.throwIfAborted();
      if (isOverflow(error)) continue;
      run.emit({
        type: 'warning',
        message: `The history is compacted without a summary. ${messageOf(error)}`,
      });
      break;
    }
  }
  return '';
}
