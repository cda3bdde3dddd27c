import http, { type IncomingMessage } from 'node:http';
import type { Failures } from './failures';

const MAX_RESPONSE_MIB = 64;
const MAX_ERROR_CHARACTERS = 64 * 1024;
/** How long a response may stay open after its end marker before its connection is given up. */
const LINGER_MS = 1000;

interface Post {
  url: URL;
  headers: Record<string, string>;
  body: Buffer;
  signal: AbortSignal;
  silenceSeconds: number;
  failures: Failures;
  /** Takes the body of a successful response, piece by piece. `done` keeps the connection; `cut` closes it. */
  onText: (text: string) => 'done' | 'cut' | undefined;
}

/** One streamed POST, on Node's default agents, which keep connections alive. */
export async function post(options: Post): Promise<void> {
  const { url, headers, body, signal, silenceSeconds, failures, onText } = options;
  const client = url.protocol === 'https:' ? (await import('node:https')).default : http;
  signal.throwIfAborted();
  const request = client.request(url, { method: 'POST', headers });
  const outcome = await new Promise<{ error: unknown } | undefined>((resolve) => {
    let settled = false;
    const silence = setTimeout(
      () => fail(failures.of('transient', `was silent for ${silenceSeconds} s (--stream-timeout)`)),
      silenceSeconds * 1000,
    );
    const abort = (): void => fail(signal.reason);
    const broken = (error: Error): void => fail(failures.connection(error));

    function settle(failure?: { error: unknown }): void {
      settled = true;
      clearTimeout(silence);
      signal.removeEventListener('abort', abort);
      resolve(failure);
    }

    function fail(error: unknown): void {
      settle({ error });
      request.destroy();
    }

    function readError(response: IncomingMessage, status: number): void {
      let text = '';
      const refuse = (): void => fail(failures.status(status, response.headers, text));
      response.on('end', refuse).on('error', refuse);
      response.on('data', (piece: string) => {
        text += piece;
        if (text.length > MAX_ERROR_CHARACTERS) refuse();
      });
    }

    function readReply(response: IncomingMessage): void {
      let size = 0;
      response.on('end', () => settle()).on('error', broken);
      response.on('data', (piece: string) => {
        if (settled) return;
        silence.refresh();
        try {
          size += Buffer.byteLength(piece);
          if (size > MAX_RESPONSE_MIB * 2 ** 20) {
            throw failures.of('fatal', `sent more than ${MAX_RESPONSE_MIB} MiB in one reply`);
          }
          const verdict = onText(piece);
          if (verdict === 'cut') request.destroy();
          if (verdict === 'done') drain(response);
          if (verdict) settle();
        } catch (error) {
          fail(error);
        }
      });
    }

    signal.addEventListener('abort', abort);
    request.on('error', broken).on('response', (response) => {
      silence.refresh();
      response.setEncoding('utf8');
      const status = response.statusCode ?? 0;
      if (status < 300) readReply(response);
      else readError(response, status);
    });
    request.end(body);
  });
  if (outcome) throw outcome.error;
  // Let a response that has ended give its connection back before the next request looks for one.
  await new Promise((resolve) => setImmediate(resolve));
}

/** Lets the response end by itself, so that its connection is used again, but never waits for that. */
function drain(response: IncomingMessage): void {
  if (response.complete) return;
  const linger = setTimeout(() => response.destroy(), LINGER_MS).unref();
  response.socket.unref();
  response.on('close', () => clearTimeout(linger));
}
