import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import { parseJson } from '../protocol/json';
import type { Failures } from './failures';
import { ProviderError } from './provider';
import { leaseAgent, proxyFor } from './proxy';
import type { Endpoint, Wire } from './wire';

const MAX_RESPONSE_MIB = 64;
const MAX_JSON_MIB = 8;
const MAX_ERROR_CHARACTERS = 64 * 1024;
/** How long a response may stay open after its end marker before its connection is given up. */
const LINGER_MS = 1000;

interface Target {
  url: URL;
  headers: Record<string, string>;
  signal: AbortSignal;
  /** For the proxy variables. */
  env: Endpoint['env'];
}

interface Post extends Target {
  body: Buffer;
  silenceSeconds: number;
  failures: Failures;
  decoder?: Wire['decoder'];
  /** Takes the body of a successful response, piece by piece. `done` keeps the connection; `cut` closes it. */
  onText: (text: string) => 'done' | 'cut' | undefined;
}

interface Failure {
  error: unknown;
  /** A connection that had been used before broke before any answer. */
  isStale: boolean;
}

interface Exchange {
  request: ClientRequest;
  /** Names the proxy, if there is one. */
  via?: string;
  /** Ends the request and its connection, at whatever stage they are. */
  giveUp: () => void;
}

/** Node's default agents keep connections alive, and so does a proxy's. */
async function open(method: string, { url, headers, signal, env }: Target): Promise<Exchange> {
  const client = url.protocol === 'https:' ? (await import('node:https')).default : http;
  const proxy = proxyFor(url, env);
  const lease = proxy && (await leaseAgent(proxy, url));
  signal.throwIfAborted();
  const request = client.request(url, { method, headers, agent: lease?.agent });
  let answered = false;
  request.on('response', (response) => {
    answered = true;
    response.on('end', () => lease?.release());
  });
  const giveUp = (): void => {
    request.destroy();
    if (!answered) lease?.destroy();
  };
  return { request, via: proxy?.label, giveUp };
}

/** Asks for a fact that a run can do without: undefined on any failure. A `body` makes it a POST. */
export async function getJson(options: Target & { body?: object; seconds: number }): Promise<unknown> {
  const { body, signal, seconds } = options;
  const headers = { ...(body && { 'content-type': 'application/json' }), ...options.headers };
  const exchange = await open(body ? 'POST' : 'GET', { ...options, headers }).catch(() => undefined);
  if (!exchange) return undefined;
  const { request, giveUp } = exchange;
  return new Promise((resolve) => {
    const deadline = setTimeout(fail, seconds * 1000);

    function settle(value?: unknown): void {
      clearTimeout(deadline);
      signal.removeEventListener('abort', fail);
      // The connection is free for the next request only after this turn of the event loop.
      setImmediate(resolve, value);
    }

    function fail(): void {
      settle();
      giveUp();
    }

    signal.addEventListener('abort', fail);
    request.on('error', fail).on('response', (response) => {
      const pieces: Buffer[] = [];
      let size = 0;
      response.on('error', fail);
      if (response.statusCode !== 200) {
        fail();
        return;
      }
      response.on('end', () => settle(parseJson(new TextDecoder().decode(Buffer.concat(pieces)))));
      response.on('data', (piece: Buffer) => {
        size += piece.length;
        if (size > MAX_JSON_MIB * 2 ** 20) fail();
        else pieces.push(piece);
      });
    });
    if (signal.aborted) fail();
    else request.end(body && JSON.stringify(body));
  });
}

/** One streamed POST. A server may close an idle connection just as we use it again, which is worth no wait or word. */
export async function post(options: Post): Promise<void> {
  if ((await send(options, true)) === 'stale') await send(options, false);
  // Let a response that has ended give its connection back before the next request looks for one.
  await new Promise(setImmediate);
}

async function send(options: Post, forgivesStale: boolean): Promise<'stale' | 'sent'> {
  const { body, signal, silenceSeconds, failures, decoder, onText } = options;
  const { request, via, giveUp } = await open('POST', options);
  const outcome = await new Promise<Failure | undefined>((resolve) => {
    let settled = false;
    let answered = false;
    const silence = setTimeout(
      () => fail(failures.of('transient', `was silent for ${silenceSeconds} s (--stream-timeout)`)),
      silenceSeconds * 1000,
    );
    const abort = (): void => fail(signal.reason);
    const broken = (error: Error): void =>
      fail(failures.connection(error), request.reusedSocket && !answered);

    function settle(failure?: Failure): void {
      settled = true;
      clearTimeout(silence);
      signal.removeEventListener('abort', abort);
      resolve(failure);
    }

    function fail(error: unknown, isStale = false): void {
      settle({ error, isStale });
      giveUp();
    }

    function refusedByProxy(status: number): void {
      const hint = status === 407 ? ' (check the user name and password in its URL)' : '';
      const kind = status >= 500 || status === 408 || status === 429 ? 'transient' : 'fatal';
      fail(failures.of(kind, `was not reached: the proxy answered ${status}${hint}`));
    }

    function readError(response: IncomingMessage, status: number): void {
      let text = '';
      const refuse = (): void => fail(failures.status(status, response.headers, text));
      response.setEncoding('utf8').on('end', refuse).on('error', refuse);
      response.on('data', (piece: string) => {
        text += piece;
        if (text.length > MAX_ERROR_CHARACTERS) refuse();
      });
    }

    function readReply(response: IncomingMessage): void {
      let size = 0;
      const decode = decoder?.(response.headers['content-type'] ?? '');
      if (!decode) response.setEncoding('utf8');
      response.on('end', () => settle()).on('error', broken);
      response.on('data', (piece: string | Buffer) => {
        if (settled) return;
        silence.refresh();
        try {
          size += Buffer.byteLength(piece);
          if (size > MAX_RESPONSE_MIB * 2 ** 20) {
            throw failures.of('fatal', `sent more than ${MAX_RESPONSE_MIB} MiB in one reply`);
          }
          const verdict = onText(typeof piece === 'string' ? piece : (decode?.(piece) ?? ''));
          if (verdict === 'cut') request.destroy();
          if (verdict === 'done') drain(response);
          if (verdict) settle();
        } catch (error) {
          fail(error);
        }
      });
    }

    signal.addEventListener('abort', abort);
    request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) refusedByProxy(statusCode);
    });
    request.on('error', broken).on('response', (response) => {
      answered = true;
      silence.refresh();
      const status = response.statusCode ?? 0;
      if (status < 300) readReply(response);
      else if (via && status === 407) refusedByProxy(status);
      else readError(response, status);
    });
    if (signal.aborted) abort();
    else request.end(body);
  });
  if (outcome?.isStale && forgivesStale) return 'stale';
  if (outcome) throw naming(via, outcome.error);
  return 'sent';
}

/** Behind a proxy, any failure may be the proxy's doing. */
function naming(proxy: string | undefined, error: unknown): unknown {
  if (proxy && error instanceof ProviderError) error.message += `, through the proxy ${proxy}`;
  return error;
}

/** Lets the response end by itself, so that its connection is used again, but never waits for that. */
function drain(response: IncomingMessage): void {
  if (response.complete) return;
  const linger = setTimeout(() => response.destroy(), LINGER_MS).unref();
  response.socket.unref();
  response.on('close', () => clearTimeout(linger));
}
