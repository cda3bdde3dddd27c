// A scripted model on loopback, for other people's agents: Anthropic messages, OpenAI Responses and Gemini.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface Call {
  name: string;
  args: object;
}
export interface Reply {
  text?: string;
  calls?: Call[];
}

const INPUT_TOKENS = 500;
const OUTPUT_TOKENS = 20;
const newId = (kind) => `${kind}_${randomUUID().replaceAll('-', '')}`;

// Each protocol turns a reply into one body, and that body into the events of a stream.
const anthropic = {
  path: /\/v1\/messages$/,
  body: ({ text, calls = [] }: Reply, { model }) => ({
    type: 'message',
    id: newId('msg'),
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ name, args }) => ({ type: 'tool_use', id: newId('toolu'), name, input: args })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS },
  }),
  events: ({ content, stop_reason, ...head }) => [
    { type: 'message_start', message: { ...head, content: [] } },
    ...content.flatMap((block, index) => {
      const [empty, delta] = block.input
        ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
        : [{ text: '' }, { type: 'text_delta', text: block.text }];
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason }, usage: head.usage },
    { type: 'message_stop' },
  ],
};

const responses = {
  path: /\/v1\/responses$/,
  body: ({ text, calls = [] }: Reply) => ({
    id: newId('resp'),
    status: 'completed',
    output: [
      ...(text
        ? [{ type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] }]
        : []),
      ...calls.map(({ name, args }) => ({
        type: 'function_call',
        call_id: newId('call'),
        name,
        arguments: JSON.stringify(args),
      })),
    ],
    usage: {
      input_tokens: INPUT_TOKENS,
      output_tokens: OUTPUT_TOKENS,
      total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  }),
  events: (response) => [
    { type: 'response.created', response: { id: response.id } },
    ...response.output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response },
  ],
};

const gemini = {
  path: /:(generateContent|streamGenerateContent)$/,
  body: ({ text, calls = [] }: Reply) => ({
    candidates: [
      {
        content: {
          role: 'model',
          parts: [...(text ? [{ text }] : []), ...calls.map((functionCall) => ({ functionCall }))],
        },
        finishReason: 'STOP',
      },
    ],
    usageMetadata: { promptTokenCount: INPUT_TOKENS, candidatesTokenCount: OUTPUT_TOKENS },
  }),
  events: (body) => [body],
};

/** A value that fits a JSON schema and claims nothing. */
function neutral({ type, properties = {}, enum: choices }) {
  if (choices) return choices[0];
  const kind = String(type).toLowerCase();
  if (kind !== 'object') return { array: [], boolean: false, number: 0, integer: 1 }[kind] ?? 'none';
  return Object.fromEntries(Object.keys(properties).map((key) => [key, neutral(properties[key])]));
}

/** For what an agent asks beside its task, such as a title or which model to use. */
function asideReply({ generationConfig: config }): Reply {
  const schema = config?.responseJsonSchema ?? config?.responseSchema;
  return { text: schema ? JSON.stringify(neutral(schema)) : 'none' };
}

/** `script` answers the requests that offer tools, counted from 0. Where it gives no reply, the request hangs. */
export async function startMock(script: (turn: number) => Reply | undefined) {
  /** The body of each request that the script answered. */
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const [path] = (request.url ?? '').split('?');
    const raw = await readText(request).catch(() => '');
    const protocol = [anthropic, responses, gemini].find((it) => it.path.test(path));
    if (!protocol || !raw) return void response.writeHead(404).end();
    const asked = JSON.parse(raw);
    const isTurn = asked.tools?.length > 0;
    const reply = isTurn ? script(requests.length) : asideReply(asked);
    if (!reply) return;
    if (isTurn) requests.push(raw);
    const body = protocol.body(reply, asked);
    if (!asked.stream && !path.includes(':stream'))
      return void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of protocol.events(body as never))
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
