import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { ConfigLayer } from '../../shared/config/schema';
import type { ProtocolName } from '../../shared/protocol/providers';
import type { ModelRequest } from '../../shared/providers/provider';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { REQUEST } from './ask';

/** Call inside `describe`. Connects a provider to fixed answers by path; one with an `error` has its `status`, or 400. */
export function useRoutes() {
  const servers: Server[] = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));
  return async (name: ProtocolName, routes: Record<string, string | object>, layer: ConfigLayer = {}) => {
    const seen: Record<string, { headers: IncomingHttpHeaders; body: ReturnType<typeof JSON.parse> }> = {};
    const server = createServer(async (request, response) => {
      const path = request.url ?? '';
      seen[path] = { headers: request.headers, body: JSON.parse((await text(request)) || '{}') };
      const answer = routes[path] ?? { error: 'no such route', status: 404 };
      if (typeof answer === 'string') return void response.end(answer);
      const { error, status = 400 } = answer as { error?: unknown; status?: number };
      response.writeHead(error ? status : 200).end(JSON.stringify(answer));
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}${name === 'openai' ? '/v1' : ''}`;
    const choice = { provider: name, model: layer.model ?? 'm', baseUrl, apiKey: undefined };
    const provider = await createProvider(choice, configWith(layer), {});
    const { signal } = new AbortController();
    const ask = (request: Partial<ModelRequest> = {}) =>
      provider.reply({ ...REQUEST, ...request }, { signal, onDelta: () => undefined });
    return { seen, ask, capabilities: (stop = signal) => provider.capabilities!(stop) };
  };
}
