// Plays given bodies to a provider, whatever the shape of its requests.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { ConfigLayer } from '../../shared/config/schema';
import type { Message, Reply } from '../../shared/protocol/messages';
import type { ProtocolName } from '../../shared/protocol/providers';
import type { ModelRequest } from '../../shared/providers/provider';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { KEY, REQUEST } from './ask';

export const IMAGES = [{ media_type: 'image/png', base64: 'AAAA' }];

/** One request, answered with `body`. */
export async function exchange(
  provider: ProtocolName,
  body: string,
  {
    request = {},
    layer = {},
    status = 200,
  }: { request?: Partial<ModelRequest>; layer?: ConfigLayer; status?: number } = {},
) {
  const seen = { path: '', headers: {} as IncomingHttpHeaders, sent: JSON.parse('{}') };
  const server = createServer(async (incoming, response) => {
    Object.assign(seen, {
      path: incoming.url,
      headers: incoming.headers,
      sent: JSON.parse(await text(incoming)),
    });
    response.writeHead(status).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const choice = { provider, model: layer.model ?? 'm', baseUrl, apiKey: KEY };
    const model = await createProvider(choice, configWith(layer), {});
    const options = { signal: new AbortController().signal, onDelta: () => undefined };
    return { reply: await model.reply({ ...REQUEST, ...request }, options), ...seen };
  } finally {
    server.close().closeAllConnections();
  }
}

/** The conversation after a reply of two calls: the first gave an image, the second failed. */
export function after({ text, reasoning, calls }: Omit<Reply, 'stop' | 'usage'>): Message[] {
  const result = { role: 'tool', name: 'bash', isError: false } as const;
  return [
    ...REQUEST.messages,
    { role: 'assistant', text, reasoning, calls: calls.map((call, index) => ({ ...call, id: `c${index}` })) },
    { ...result, callId: 'c0', text: 'ok', images: IMAGES },
    { ...result, callId: 'c1', text: '', isError: true },
  ];
}
