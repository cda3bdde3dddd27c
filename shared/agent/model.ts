import type { EventOf } from '../protocol/events';
import type { Reply, ToolCall } from '../protocol/messages';
import { withRetries } from '../providers/retry';
import type { Agent } from './agent';

/** One request, retried while its failures are transient, and entered in the history and the budget. */
export async function askModel(agent: Agent, purpose: EventOf<'request'>['purpose']): Promise<Reply> {
  const { name, run, state } = agent;
  const { budget, signal, emit } = run;
  const turns = purpose === 'turn' ? 1 : 0;
  const turn = state.turn + turns;
  const toolsOff = purpose !== 'turn';
  const request = {
    agent: name,
    system: agent.system,
    messages: state.conversation.messages,
    tools: agent.registry.specs,
    toolsOff,
  };

  emit({ type: 'request', agent: name, turn, purpose });
  budget.turnsAsked += turns;
  const attempt = (): Promise<Reply> =>
    run.provider.reply(request, {
      signal,
      onDelta: (delta) => {
        emit({ type: 'delta', agent: name, ...delta });
        return undefined;
      },
    });
  const answer = await withRetries(attempt, {
    signal,
    onRetry: (retry) => emit({ type: 'retry', agent: name, ...retry }),
  });
  budget.turns += turns;
  budget.spend(answer.usage);

  // Not every server honours "no tools"; such calls neither run nor enter the history.
  const reply = { ...answer, calls: toolsOff ? [] : withUniqueIds(answer.calls, run.state.callIds) };
  emit({ type: 'reply', agent: name, turn, purpose, ...reply, cost_usd: budget.cost(reply.usage) });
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
