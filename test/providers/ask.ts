import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import type { ConfigLayer } from '../../shared/config/schema';
import type { ModelRequest, ReplyOptions } from '../../shared/providers/provider';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { type ModelServer, type Script, startModelServer } from '../support/model-server';

export const KEY = 'test-key-0123456789';
export const PROTOCOLS = ['openai', 'anthropic'] as const;

const properties = { command: { type: 'string' }, timeout: { type: 'number' } };
export const REQUEST: ModelRequest = {
  agent: 'main',
  system: 'Be brief.',
  messages: [{ role: 'user', text: 'Go.' }],
  tools: [{ name: 'bash', description: 'Runs a command.', parameters: { type: 'object', properties } }],
  toolsOff: false,
};

/** Call inside `describe`. Gives a function that connects a provider to a server that lasts one test. */
export function useModels() {
  const servers: ModelServer[] = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
  return async (name: (typeof PROTOCOLS)[number], script: Script, layer: ConfigLayer = {}) => {
    const server = await startModelServer(script);
    servers.push(server);
    const baseUrl = name === 'openai' ? `${server.url}/v1/` : server.url;
    const provider = await createProvider(
      { provider: name, model: layer.model ?? 'm', baseUrl, apiKey: KEY },
      configWith(layer),
    );
    const ask = (request: Partial<ModelRequest> = {}, options: Partial<ReplyOptions> = {}) =>
      provider.reply(
        { ...REQUEST, ...request },
        { signal: new AbortController().signal, onDelta: () => undefined, ...options },
      );
    return { ...server, ask };
  };
}

/** Call inside `describe`. Gives a function that puts a server on loopback for one test, and gives its port. */
export function useLoopback() {
  const stops: (() => void)[] = [];
  afterEach(() => stops.splice(0).forEach((stop) => stop()));
  return async (server: Server) => {
    server.on('connection', (socket) => stops.push(() => socket.destroy()));
    stops.push(() => server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  };
}
