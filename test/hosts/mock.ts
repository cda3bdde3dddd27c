// A scripted model on loopback, for any agent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { protocolAt, type Reply } from './protocols';

/** Times are of `performance.now()`, and leave out the mock's own work between them. */
export interface Exchange {
  path: string;
  body: Buffer;
  /** When the last byte of the request came. */
  receivedAt: number;
  /** When the finished reply was handed to the socket. */
  repliedAt: number;
}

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

/** For its newer models, Codex lists the tools within the input. */
const toolsIn = ({ tools, input }) => tools ?? [input].flat().flatMap((item) => item?.tools ?? []);

export function asEvent(event) {
  const data = typeof event === 'string' ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
}

/** The newest tool result in a request, as JSON. */
export const lastResult = ({ path, body }: Exchange): string =>
  JSON.stringify(protocolAt(path).results(JSON.parse(body.toString())).at(-1) ?? '');

/**
 * `script` answers the agent's turns, counted from 0. Where it gives no reply, the request hangs.
 * A turn is a request that offers tools, among them `mainTool` if that is given.
 */
export async function startMock(script: (turn: number, asked) => Reply | undefined, mainTool?: string) {
  const turns: Exchange[] = [];
  const asides: Exchange[] = [];
  const isMain = (tool) => !mainTool || (tool.function ?? tool).name === mainTool;
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const receivedAt = performance.now();
      const [path] = request.url.split('?');
      const body = Buffer.concat(chunks);
      const protocol = protocolAt(path);
      if (!protocol || body.length === 0) return void response.writeHead(404).end();
      const asked = JSON.parse(body.toString());
      const isTurn = toolsIn(asked).some(isMain);
      const reply = isTurn ? script(turns.length, asked) : asideReply(asked);
      if (!reply) return;
      const whole = protocol.body(reply, asked);
      const streams = asked.stream || path.includes(':stream');
      const text = streams
        ? protocol
            .events(whole as never)
            .map(asEvent)
            .join('')
        : JSON.stringify(whole);
      response.writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' });
      (isTurn ? turns : asides).push({ path, body, receivedAt, repliedAt: performance.now() });
      response.end(text);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    turns,
    asides,
    close: () => server.close().closeAllConnections(),
  };
}
