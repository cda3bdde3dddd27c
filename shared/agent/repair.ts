// No session is ruined by its own history: what a server refuses of it is found by trial, and left out from then on.
import type { EventOf } from '../protocol/events';
import type { Message, Reply } from '../protocol/messages';
import type { ProviderError } from '../providers/provider';
import { ABOUT_IMAGES, ABOUT_REASONING, ABOUT_TURNS, isRejection, saidIn } from '../providers/rejection';
import type { Agent } from './agent';
import { withOmission } from './conversation';
import { digest, replaceHistory, shortLog } from './digest';

type Omission = Pick<EventOf<'omission'>, 'what' | 'from' | 'to' | 'reason'>;

interface Repair {
  messages: Message[];
  /** Makes it last, in the journal too. Called only once the server has taken `messages`. */
  keep: () => void;
}

const TOO_MANY = /many|number of images|(at most|maximum of|up to|limit of) \d+ image/i;
const NAMES = { images: 'images', reasoning: "the model's earlier reasoning" };
const SHORTENED =
  'The server refused the earlier turns, so they were replaced with this account. Carry on from here.';

/** Calls `send` with `messages` and, if the server rejects them, with less and less of them. Rejects with the first refusal. */
export async function sendWithRepairs(
  agent: Agent,
  messages: readonly Message[],
  send: (messages: readonly Message[]) => Promise<Reply>,
): Promise<Reply> {
  try {
    return await send(messages);
  } catch (refusal) {
    if (!isRejection(refusal)) throw refusal;
    for (const repair of repairsFor(agent, messages, refusal)) {
      try {
        const reply = await send(repair.messages);
        repair.keep();
        return reply;
      } catch (error) {
        if (!isRejection(error)) throw error;
      }
    }
    throw refusal;
  }
}

function repairsFor(agent: Agent, messages: readonly Message[], refusal: ProviderError): Repair[] {
  const { run, name } = agent;
  const warn = (outcome: string): void =>
    run.emit({ type: 'warning', message: `${refusal.message} ${outcome}` });
  const repairs = omissionsFor(messages, refusal).map((omissions): Repair => ({
    messages: omissions.reduce(withOmission, [...messages]),
    keep() {
      for (const omission of omissions) run.emit({ type: 'omission', agent: name, ...omission });
      warn(`(The run goes on without ${omissions.map(({ what }) => NAMES[what]).join(' and ')}.)`);
    },
  }));

  // The last resort loses detail, so it needs a server that puts the fault in the turns themselves.
  const isOwnHistory = messages === agent.state.conversation.messages;
  const blamesTurns = [ABOUT_TURNS, ABOUT_REASONING].some((about) => about.test(saidIn(refusal)));
  if (!isOwnHistory || !blamesTurns || !messages.some(({ role }) => role === 'assistant')) return repairs;
  const log = shortLog(messages, run.model.limits.outputLimit());
  const text = digest(agent, SHORTENED, { 'The earlier turns': log });
  const keep = (): void => {
    replaceHistory(agent, text, 0);
    warn('(The run goes on from a summary of the earlier turns.)');
  };
  return [...repairs, { messages: [{ role: 'user', text }], keep }];
}

/** What to leave out, in the order of trying: first what the server's words point to, and then the least. */
function omissionsFor(messages: readonly Message[], refusal: ProviderError): Omission[][] {
  const said = saidIn(refusal);
  const omit = (what: Omission['what'], from: number, to: number): Omission[] =>
    messages.slice(from, to).some((message) => holds(message, what))
      ? [{ what, from, to, reason: refusal.words ?? '' }]
      : [];
  // The server has taken all that came before its last reply.
  const unseen = messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  const older = omit('images', 0, unseen);
  const newer = omit('images', unseen, messages.length);
  const allImages = omit('images', 0, messages.length);
  const reasoning = omit('reasoning', 0, messages.length);

  const images = [...(TOO_MANY.test(said) ? [older, newer] : [newer, older])];
  if (older.length > 0 && newer.length > 0) images.push(allImages);
  const both = allImages.length > 0 && reasoning.length > 0 ? [...allImages, ...reasoning] : [];
  const isAboutImages = ABOUT_IMAGES.test(said);
  // A 404 is mostly a wrong name or address.
  if (refusal.status === 404 && !isAboutImages && !ABOUT_REASONING.test(said)) return [];
  const trials = isAboutImages ? [...images, reasoning, both] : [reasoning, ...images, both];
  return trials.filter((omissions) => omissions.length > 0);
}

function holds(message: Message, what: Omission['what']): boolean {
  if (message.role !== 'assistant') return what === 'images' && (message.images ?? []).length > 0;
  return (
    what === 'reasoning' && (message.reasoning.length > 0 || message.calls.some((call) => call.signature))
  );
}
