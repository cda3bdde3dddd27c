import { ChantWatch, withoutChant } from '../guard/chanting';
import type { EventOf } from '../protocol/events';
import type { Message, Reply, ToolCall } from '../protocol/messages';
import { withCallsInText } from '../providers/history';
import { limitPassed } from '../tools/arguments';
import type { Agent } from './agent';
import { whenAvailable } from './availability';
import { sendWithRepairs } from './repair';
import type { Model } from './run';

export interface PricedReply extends Reply {
  cost: number | null;
}

/** One request, kept up through outages and refusals, and entered in the history and the budget. */
export async function askModel(
  agent: Agent,
  purpose: EventOf<'request'>['purpose'],
  messages: readonly Message[] = agent.state.conversation.messages,
): Promise<PricedReply> {
  const { name, run, state } = agent;
  const { budget, signal, emit } = run;
  const toolsOff = purpose !== 'turn';
  const turn = toolsOff ? state.turn : state.turn + 1;
  const request = { agent: name, system: agent.system, tools: agent.registry.specs, toolsOff };
  const send = async ({ provider, limits }: Model, history: readonly Message[]): Promise<Reply> => {
    if (history.length > 1) await limits.discover(signal);
    const sent = limits.dropsCalls ? history.map(withCallsInText) : history;
    const watches = { text: new ChantWatch(), reasoning: new ChantWatch() };
    return provider.reply(
      { ...request, messages: sent },
      {
        signal,
        onDelta: (delta) => {
          if (purpose !== 'compaction') emit({ type: 'delta', agent: name, ...delta });
          return run.config.guard.mode === 'enforce' && watches[delta.kind].hears(delta.text)
            ? 'cut'
            : undefined;
        },
        onWarning: (message) => emit({ type: 'warning', message }),
      },
    );
  };

  emit({ type: 'request', agent: name, turn, purpose });
  const replying = whenAvailable(agent, async (model) => ({
    ...model,
    answer: await sendWithRepairs(agent, messages, (sent) => send(model, sent)),
  }));
  // Beside the first request, so that it costs no time.
  void run.model.limits.discover(signal);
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
  return { ...reply, cost };
}

function withUniqueIds(calls: ToolCall[], used: Set<string>): ToolCall[] {
  return calls.map((call) => {
    let { id } = call;
    for (let serial = used.size; !id || used.has(id); serial++) id = `call${String(serial).padStart(5, '0')}`;
    used.add(id);
    return { ...call, id };
  });
}
