// One request to the model. If the server refuses part of the history, that part is found by trial and left out
// from then on, so that no session is ruined by its own past.
import { ChantWatch, withoutChant } from '../guard/chanting';
import type { EventOf } from '../protocol/events';
import type { Message, Reply, ToolCall } from '../protocol/messages';
import { withCallsInText } from '../providers/history';
import { type Delta, hostOf, type ProviderError } from '../providers/provider';
import { ABOUT_IMAGES, ABOUT_REASONING, ABOUT_TURNS, isRejection, saidIn } from '../providers/rejection';
import { limitPassed } from '../tools/arguments';
import type { Agent } from './agent';
import { digest, replaceHistory, shortLog } from './history';
import type { Model } from './models';
import { withOmission } from './state';

/** One request, kept up through outages and refusals, and entered in the history and the budget. */
export async function askModel(
  agent: Agent,
  purpose: EventOf<'request'>['purpose'],
  messages: readonly Message[] = agent.state.conversation.messages,
): Promise<Reply> {
  const { name, run, state } = agent;
  const { models, signal, emit } = run;
  const { budget } = models;
  const toolsOff = purpose !== 'turn';
  const turn = toolsOff ? state.turn : state.turn + 1;
  const request = { agent: name, system: agent.system, tools: agent.registry.specs, toolsOff };
  const send = async ({ provider, limits }: Model, history: readonly Message[]): Promise<Reply> => {
    if (history.length > 1) await limits.discover(signal);
    const sent = limits.dropsCalls ? history.map(withCallsInText) : history;
    const watches = { text: new ChantWatch(), reasoning: new ChantWatch() };
    const shown = { text: '', reasoning: '' };
    const onDelta = (delta: Delta): 'cut' | undefined => {
      if (purpose !== 'compaction') {
        shown[delta.kind] += delta.text;
        emit({ type: 'delta', agent: name, ...delta });
      }
      return run.config.guard.mode === 'enforce' && watches[delta.kind].hears(delta.text) ? 'cut' : undefined;
    };
    const onWarning = (message: string): void => emit({ type: 'warning', message });
    try {
      return await provider.reply({ ...request, messages: sent }, { signal, onDelta, onWarning });
    } catch (error) {
      const { text, reasoning } = shown;
      if (text || reasoning)
        emit({ type: 'cut_off', agent: name, text, reasoning: reasoning ? [{ text: reasoning }] : [] });
      throw error;
    }
  };

  emit({ type: 'request', agent: name, turn, purpose, host: hostOf(models.current.provider) });
  const replying = models.whenAvailable(name, async (model) => ({
    ...model,
    answer: await sendWithRepairs(agent, messages, (sent) => send(model, sent)),
  }));
  // Beside the first request, so that it costs no time.
  void models.current.limits.discover(signal);
  const { answer, limits, price } = await replying;
  if (!toolsOff) budget.turns++;
  limits.accepted(answer.usage.input_tokens);

  // Not every server honours "no tools"; such calls neither run nor enter the history.
  const reply = { ...answer, calls: toolsOff ? [] : withUniqueIds(answer.calls, run.state.callIds) };
  // Left in the history, a chant is what the model would go on with.
  if (reply.stop === 'cut') Object.assign(reply, { text: withoutChant(reply.text), reasoning: [] });
  const calls = reply.calls.map((call) =>
    limitPassed(call.arguments) ? { ...call, arguments: '{}' } : call,
  );
  const cost = budget.spend(reply.usage, price);
  emit({ type: 'reply', agent: name, turn, purpose, ...reply, calls, cost_usd: cost });
  return reply;
}

function withUniqueIds(calls: ToolCall[], used: Set<string>): ToolCall[] {
  return calls.map((call) => {
    let { id } = call;
    for (let serial = used.size; !id || used.has(id); serial++) id = `call${String(serial).padStart(5, '0')}`;
    used.add(id);
    return { ...call, id };
  });
}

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
async function sendWithRepairs(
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
  const log = shortLog(messages, run.models.current.limits.outputLimit());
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
