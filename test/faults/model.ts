// The model of a plan, and the faults of its wire.
import { type ScriptedReply, type SeenRequest, sse, startModelServer } from '../support/model-server';
import type { Plan } from './plan';

export const agentOf = (request: SeenRequest) => /Task of (\w+)\./.exec(request.text)[1];

/** It depends on the history alone, so a retry gets the same reply. */
function nextReply(plan: Plan, request: SeenRequest): ScriptedReply {
  const agent = agentOf(request);
  const turn = request.body.messages.filter(({ role }) => role === 'assistant').length;
  const calls = plan.agents[agent][turn]?.map((call, at) => ({
    ...call,
    id: plan.reusesIds ? `call_${at}` : `call_${agent}_${turn}_${at}`,
  }));
  return { text: `Turn ${turn} of ${agent}.`, thinking: turn % 2 ? undefined : 'Next step.', calls };
}

async function streamOf(reply: ScriptedReply, path: string) {
  const server = await startModelServer([reply]);
  try {
    return await (await fetch(server.url + path, { method: 'POST', body: '{"messages":[]}' })).text();
  } finally {
    await server.close();
  }
}

export async function replyTo(plan: Plan, request: SeenRequest, number: number): Promise<ScriptedReply> {
  const reply = nextReply(plan, request);
  const fault = plan.faults.find(({ request }) => request === number);
  if (!fault) return reply;
  const { kind, share } = fault;
  if (kind === 'mute') return { fault: 'mute' };
  if (typeof kind === 'number')
    return { status: kind, headers: { 'retry-after': '0' }, body: { error: { message: `Status ${kind}` } } };
  const whole = await streamOf(reply, request.path);
  const body = whole.slice(0, Math.floor(whole.length * share));
  if (kind !== 'inside') return { body, fault: { drop: 'drop', stall: 'hang' }[kind] };
  const events = body.slice(0, body.lastIndexOf('\n\n') + 1);
  const error =
    plan.protocol === 'anthropic'
      ? `event: error\n${sse({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } })}`
      : sse({ error: { type: 'server_error', message: 'The server had an error' } });
  return { body: `${events}\n${error}` };
}
