import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A collector on loopback. The last status repeats; 0 never answers. */
export async function startCollector(statuses = [200]) {
  const requests: { path?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const count = requests.push({ path: request.url, headers: request.headers, body: await text(request) });
    const status = statuses[count - 1] ?? statuses.at(-1);
    if (status) response.writeHead(status).end();
    server.emit('batch');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    nextBatch: () => once(server, 'batch'),
    spans: () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans),
    close: () => server.close().closeAllConnections(),
  };
}
