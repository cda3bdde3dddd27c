import type { EventOf } from '../protocol/events';
import type { Message, Reply, ToolCall } from '../protocol/messages';
import { withRetries } from '../providers/retry';
import { limitPassed } from '../tools/arguments';
import type { Agent } from './agent';

/** One request, retried while its failures are transient, and entered in the history and the budget. */
export async function askModel(
  agent: Agent,
  purpose: EventOf<'request'>['purpose'],
  messages: readonly Message[] = agent.state.conversation.messages,
): Promise<Reply> {
  const { name, run, state } = agent;
  const { budget, limits, signal, emit } = run;
  const toolsOff = purpose !== 'turn';
  const turn = toolsOff ? state.turn : state.turn + 1;
  const request = { agent: name, system: agent.system, messages, tools: agent.registry.specs, toolsOff };
  const attempt = (): Promise<Reply> =>
    run.provider.reply(request, {
      signal,
      onDelta: (delta) => {
        if (purpose !== 'compaction') emit({ type: 'delta', agent: name, ...delta });
        return undefined;
      },
    });

  emit({ type: 'request', agent: name, turn, purpose });
  const replying = withRetries(attempt, {
    signal,
    onRetry: (retry) => emit({ type: 'retry', agent: name, ...retry }),
  });
  // Beside the first request, so that it costs no time.
  void limits.discover(signal);
  const answer = await replying;
  if (!toolsOff) budget.turns++;
  limits.accepted(answer.usage.input_tokens);

  // Not every server honours "no tools"; such calls neither run nor enter the history.
  const reply = { ...answer, calls: toolsOff ? [] : withUniqueIds(answer.calls, run.state.callIds) };
  const calls = reply.calls.map((call) =>
    limitPassed(call.arguments) ? { ...call, arguments: '{}' } : call,
  );
  emit({ type: 'reply', agent: name, turn, purpose, ...reply, calls, cost_usd: budget.spend(reply.usage) });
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
