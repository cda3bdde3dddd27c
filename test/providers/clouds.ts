// Stand-ins for the clouds on loopback: their answers, and the files and programs that hand out credentials.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { EventStreamCodec } from '@smithy/core/event-streams';
import type { Answer } from '../wires/case';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (words) => Buffer.from(words),
);

const message = (headers: Record<string, string>, body: object) =>
  codec.encode({
    headers: Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, { type: 'string' as const, value }]),
    ),
    body: Buffer.from(JSON.stringify(body)),
  });

/** Bedrock's binary stream of `events`, which an exception of that type may end. */
export function amazonStream(events: object[], exception?: string, words = 'It went wrong.'): Answer {
  const chunks = events.map((event) =>
    message(
      { ':message-type': 'event', ':event-type': 'chunk', ':content-type': 'application/json' },
      { bytes: Buffer.from(JSON.stringify(event)).toString('base64') },
    ),
  );
  if (exception)
    chunks.push(message({ ':message-type': 'exception', ':exception-type': exception }, { message: words }));
  return { headers: { 'content-type': 'application/vnd.amazon.eventstream' }, bytes: Buffer.concat(chunks) };
}

export const json = (value: object, status = 200) => ({
  status,
  headers: { 'content-type': 'application/json' },
  bytes: JSON.stringify(value),
});

/** Google's workload identity federation, the kind of credential file that names its own token endpoint. */
export const googleFile = (url: string) =>
  JSON.stringify({
    type: 'external_account',
    audience: '//iam.googleapis.com/locations/global/workforcePools/pool/providers/provider',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/token`,
    credential_source: { url: `${url}/subject` },
  });

export function googleTokens(path: string, token: string) {
  if (path === '/subject') return { headers: {}, bytes: 'subject-token' };
  return path === '/token'
    ? json({ access_token: token, token_type: 'Bearer', expires_in: 3600 })
    : undefined;
}

export interface Seen {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Call inside `describe`. An answer is sent in small pieces, which cut through its messages. */
export function useCloud() {
  const servers: Server[] = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));
  return async (answer: (request: Seen, count: number) => Answer & { status?: number }) => {
    const seen: Seen[] = [];
    const server = createServer(async (request, response) => {
      const count = seen.push({ url: request.url, headers: request.headers, body: await text(request) });
      const { status = 200, headers, bytes } = answer(seen.at(-1), count);
      const whole = Buffer.from(bytes);
      response.writeHead(status, headers);
      for (let at = 0; at < whole.length; at += 61) response.write(whole.subarray(at, at + 61));
      response.end();
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
  };
}
