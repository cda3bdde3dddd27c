// A loopback proxy that asks the model each distinct request once. A reply is replayed byte for byte, with its
// call ids and usage, so runs stay identical until Headway itself says something different.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Model } from './model';

interface Reply {
  status: number;
  body: string;
}

/** Not `fetch`, which gives up after five minutes of silence. */
async function post(url: string, request: string): Promise<Reply> {
  const options = { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } };
  const sent = (url.startsWith('https:') ? https : http).request(url, options).end(request);
  const [response] = (await once(sent, 'response')) as [http.IncomingMessage];
  return { status: response.statusCode ?? 502, body: await text(response) };
}

/** Calls `use` with a stand-in for `model`. Fails if the model is lost, so that this is never taken for a result. */
export async function withMemo<T>(model: Model, folder: string, use: (memo: Model) => Promise<T>) {
  mkdirSync(folder, { recursive: true });
  const pending = new Map<string, Promise<Reply>>();

  async function record(request: string, path: string) {
    const reply = await post(`${model.url.replace(/\/+$/, '')}/chat/completions`, request);
    if (reply.status === 200 && reply.body.includes('data: [DONE]')) {
      writeFileSync(`${path}.part`, reply.body);
      renameSync(`${path}.part`, path);
    }
    pending.delete(path);
    return reply;
  }

  async function ask(request: string) {
    const key = createHash('sha256').update(JSON.stringify(JSON.parse(request)));
    const path = join(folder, `${key.digest('hex')}.sse`);
    if (existsSync(path)) return { status: 200, body: readFileSync(path, 'utf8') };
    // A retry waits for the reply that is under way.
    if (!pending.has(path)) pending.set(path, record(request, path));
    return pending.get(path)!;
  }

  async function serve(incoming: http.IncomingMessage, response: http.ServerResponse) {
    if (!incoming.url?.endsWith('/chat/completions')) return void response.writeHead(404).end();
    const request = await text(incoming);
    const { status, body } = await ask(request);
    const type = status === 200 ? 'text/event-stream' : 'application/json';
    response.writeHead(status, { 'content-type': type }).end(body);
  }

  const server = http.createServer((incoming, response) => {
    serve(incoming, response).catch((error) => server.emit('error', error));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const lost = new Promise<never>((_, reject) => server.on('error', reject));
  try {
    return await Promise.race([use({ ...model, url }), lost]);
  } finally {
    server.close().closeAllConnections();
  }
}
