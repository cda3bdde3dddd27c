import type { Halt } from '../guard/types';
import { GUARD_TAG } from '../guard/words';
import type { Message } from '../protocol/messages';
import { type Agent, freshProof } from './agent';
import { digest, logEntry, replaceHistory } from './digest';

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
  run.model = run.rescuer ?? run.model;
  await run.model.limits.discover(run.signal);

  const replies = turnsOf(state.conversation.messages);
  const looping = Math.max(1, state.turn - Math.min(state.turn, ...turns) + 1);
  const ran = replies.slice(-looping).filter((turn) => !turn.at(-1)?.text.startsWith(GUARD_TAG));
  const deadEnds = new Set(ran.map((turn) => turn.map(withoutProse).map(logEntry).join('\n')));
  const before = replies.slice(0, -looping).flat().map(withoutProse).map(logEntry).join('\n');
  const text = digest(agent, FRESH_START, {
    'What was done before the loop, shortened': before.slice(-run.model.limits.outputLimit()),
    'What was tried in vain': [...deadEnds].slice(0, MAX_DEAD_ENDS).join('\n'),
  });
  replaceHistory(agent, text, 0, run.model.provider.model);
  Object.assign(agent, freshProof());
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
