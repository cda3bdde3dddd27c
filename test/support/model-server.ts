// A scripted model on loopback that speaks OpenAI chat completions and Anthropic messages.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface ScriptedReply {
  text?: string;
  /** `args` given as a string is sent as it is, so it may be malformed. */
  calls?: { name: string; args: unknown; id?: string }[];
  thinking?: string;
  /** By default 100 in and 10 out. */
  usage?: { input: number; output: number };
  /** The reply ends at the token limit. */
  truncated?: boolean;
  /** Sent in place of a generated stream: text as it is, anything else as JSON. */
  body?: unknown;
  status?: number;
  headers?: Record<string, string>;
  /** After the body: `drop` breaks the connection, `hang` leaves it open. `mute` sends not even headers. */
  fault?: 'drop' | 'hang' | 'mute';
}

export interface SeenRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** The request as sent. */
  body: ReturnType<typeof JSON.parse>;
  bytes: number;
  /** The names of the tools on offer. */
  tools: string[];
  toolsOff: boolean;
  /** Everything that the model was told, the system prompt included. */
  text: string;
  /** What it was told since its last reply. */
  latest: string;
  /** Which connection carried it, from 1. */
  connection: number;
  /** Settles when the response is complete or the client hangs up. */
  closed: Promise<unknown>;
}

export interface ModelServer {
  /** The origin. Add `/v1` for OpenAI's base URL. */
  url: string;
  requests: SeenRequest[];
  close(): Promise<void>;
}

/** The last of a list repeats. `turn` counts requests from 1. */
export type Script =
  ScriptedReply[] | ((request: SeenRequest, turn: number) => ScriptedReply | Promise<ScriptedReply>);

export async function startModelServer(script: Script): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const sockets: unknown[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const raw = await readText(incoming);
      const request = {
        ...summarise(raw),
        path: incoming.url ?? '',
        headers: incoming.headers,
        connection: sockets.indexOf(incoming.socket) + 1,
        closed: once(response, 'close'),
      };
      const turn = requests.push(request);
      const reply = Array.isArray(script) ? (script[turn - 1] ?? script.at(-1)) : await script(request, turn);
      respond(response, reply ?? {}, request.path.includes('/messages') ? messageEvents : chatChunks, turn);
    } catch (error) {
      response.writeHead(400).end(`The script failed: ${String(error)}`);
    }
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Server-sent events, one for each value. */
export function sse(...values: unknown[]): string {
  return values.map((value) => `data: ${asText(value)}\n\n`).join('');
}

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

function wordsOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => wordsOf(part.text ?? part.content)).join('\n');
  return typeof content === 'string' ? content : '';
}

function summarise(raw: string) {
  const body = JSON.parse(raw);
  const messages: { role: string }[] = body.messages;
  const offered: { name: string; function?: { name: string } }[] = body.tools ?? [];
  return {
    body,
    bytes: Buffer.byteLength(raw),
    tools: offered.map((tool) => (tool.function ?? tool).name),
    toolsOff: offered.length === 0 || (body.tool_choice?.type ?? body.tool_choice) === 'none',
    text: wordsOf([{ content: body.system }, ...messages]).trimStart(),
    latest: wordsOf(messages.slice(messages.map(({ role }) => role).lastIndexOf('assistant') + 1)),
  };
}

function respond(response: ServerResponse, reply: ScriptedReply, generate: typeof chatChunks, turn: number) {
  if (reply.fault === 'mute') return;
  const body = reply.body === undefined ? generate(reply, turn) : asText(reply.body);
  const type = typeof reply.body === 'object' ? 'application/json' : 'text/event-stream';
  response.writeHead(reply.status ?? 200, { 'content-type': type, ...reply.headers });
  if (reply.fault) response.write(body, () => reply.fault === 'drop' && response.destroy());
  else response.end(body);
}

function chatChunks(reply: ScriptedReply, turn: number): string {
  const { text, thinking, calls = [], usage = { input: 100, output: 10 } } = reply;
  const deltas = [
    { role: 'assistant', reasoning_content: thinking },
    { content: text },
    ...calls.map(({ id, name, args }, index) => ({
      tool_calls: [{ index, id: id ?? `call_${turn}_${index}`, function: { name, arguments: asText(args) } }],
    })),
  ];
  const finish_reason = reply.truncated ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
  return sse(
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason }] },
    { choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output } },
    '[DONE]',
  );
}

function messageEvents(reply: ScriptedReply, turn: number): string {
  const { text, thinking, calls = [], usage = { input: 100, output: 10 } } = reply;
  const events: ({ type: string } & Record<string, unknown>)[] = [
    { type: 'message_start', message: { content: [], usage: { input_tokens: usage.input } } },
  ];
  let index = 0;
  const block = (content_block: object, ...deltas: object[]) => {
    events.push({ type: 'content_block_start', index, content_block });
    for (const delta of deltas) events.push({ type: 'content_block_delta', index, delta });
    events.push({ type: 'content_block_stop', index: index++ });
  };
  if (thinking) {
    const signature = { type: 'signature_delta', signature: `signature-${turn}` };
    block({ type: 'thinking', thinking: '' }, { type: 'thinking_delta', thinking }, signature);
  }
  if (text) block({ type: 'text', text: '' }, { type: 'text_delta', text });
  for (const { id, name, args } of calls) {
    const start = { type: 'tool_use', id: id ?? `toolu_${turn}_${index}`, name, input: {} };
    block(start, { type: 'input_json_delta', partial_json: asText(args) });
  }
  const stop_reason = reply.truncated ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
  events.push({ type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output } });
  events.push({ type: 'message_stop' });
  return events.map((event) => `event: ${event.type}\n${sse(event)}`).join('');
}
