// Servers on loopback that list models and check keys in the ways that the real ones do.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { sse } from './model-server';

type Reply = [status: number, body: unknown, headers?: object];

export interface Seen {
  path: string;
  key: string | undefined;
  /** The model that a chat request named. */
  model?: string;
}

const NOT_FOUND: Reply = [404, { detail: 'Not Found' }];
const UNAUTHORIZED: Reply = [401, { error: 'Unauthorized' }];

function api({ path, model }: Seen, prefixes: string[]): Reply {
  const is = (ending: string) => prefixes.some((prefix) => path === prefix + ending);
  if (is('/models')) return [200, { object: 'list', data: [{ id: 'small' }, { id: 'large' }] }];
  if (!is('/chat/completions') || !model) return NOT_FOUND;
  const choice = { delta: { content: `I am ${model}.` }, finish_reason: 'stop' };
  return [200, sse({ choices: [choice] }, '[DONE]'), { 'content-type': 'text/event-stream' }];
}

/** Each takes the key `right`. Undefined is no answer. */
export const KINDS = {
  open: (seen) => api(seen, ['/v1']),
  vllm: (seen) => (seen.path.startsWith('/v1') && seen.key !== 'right' ? UNAUTHORIZED : api(seen, ['/v1'])),
  llamaCpp: (seen) =>
    seen.path.endsWith('/models') || seen.key === 'right' ? api(seen, ['', '/v1']) : UNAUTHORIZED,
  liteLlm(seen) {
    if (!seen.key) return UNAUTHORIZED;
    return seen.key === 'right' ? api(seen, ['', '/v1']) : [400, { error: { type: 'no_db_connection' } }];
  },
  lmStudio: (seen) =>
    seen.path.startsWith('/v1/') ? api(seen, ['/v1']) : [200, { error: 'Unexpected endpoint or method.' }],
  emptyOllama: ({ path }) => (path === '/v1/models' ? [200, { object: 'list', data: null }] : NOT_FOUND),
  withoutV1: (seen) => (seen.key === 'right' ? api(seen, ['']) : UNAUTHORIZED),
  page: () => [200, '<!doctype html><title>Sign in</title>'],
  loading: () => [503, { error: { message: 'Loading model' } }],
  silent: () => undefined,
} satisfies Record<string, (seen: Seen) => Reply | undefined>;

export async function startKeyedServer(answer: (seen: Seen) => Reply | undefined) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const key = request.headers.authorization?.replace('Bearer ', '');
    const seen = { path: request.url, key, model: body ? JSON.parse(body).model : undefined };
    requests.push(seen);
    const [status, sent, headers] = answer(seen) ?? [];
    if (status)
      response.writeHead(status, headers).end(typeof sent === 'string' ? sent : JSON.stringify(sent));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}`, requests, close: () => server.close().closeAllConnections() };
}
