// Asks a server for its models, and says why if it gives none. Nothing here needs the editor.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import * as z from 'zod';
import { codeOf, messageOf } from '../../shared/protocol/errors';
import { parseJson } from '../../shared/protocol/json';
import type { ProtocolName } from '../../shared/protocol/providers';
import { leaseAgent, proxyFor } from '../../shared/providers/proxy';
import type { Server } from './servers';

const MAX_LIST_MIB = 8;
/** A wrong key gets 400 from Gemini, and from LiteLLM without a database. */
const WRONG_KEY = /API_KEY_INVALID|no_db_connection/;
/** LM Studio answers an unknown path with 200 and this. */
const WRONG_PATH = /"Unexpected endpoint/;

interface Fault {
  kind: 'key' | 'path' | 'answer' | 'connection';
  /** One short sentence. */
  cause: string;
  advice: string;
}

export interface Listing {
  baseUrl: string;
  models?: string[];
  fault?: Fault;
}

interface Asking {
  key: string | undefined;
  env: NodeJS.ProcessEnv;
  seconds: number;
}

interface Response {
  status: number;
  text: string;
  location?: string;
}

const Names = z.union([
  z.object({ data: z.array(z.object({ id: z.string() })) }).transform(({ data }) => data.map(({ id }) => id)),
  z
    .object({ models: z.array(z.object({ name: z.string() })) })
    .transform(({ models }) => models.map(({ name }) => name.replace(/^models\//, ''))),
  // Ollama, before any model is pulled.
  z.object({ object: z.literal('list'), data: z.null() }).transform((): string[] => []),
]);

const LIST_PATHS: Record<ProtocolName, string> = {
  anthropic: '/v1/models',
  gemini: '/v1beta/models',
  ollama: '/api/tags',
  openai: '/models',
  'openai-responses': '/models',
};

function headersFor(provider: ProtocolName, key: string | undefined): Record<string, string> {
  if (provider === 'anthropic')
    return { 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) };
  if (!key) return {};
  return provider === 'gemini' ? { 'x-goog-api-key': key } : { authorization: `Bearer ${key}` };
}

/** Follows no redirect, which could lead the key to another server. */
async function get({ provider, baseUrl }: Server, path: string, asking: Asking): Promise<Response> {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  const proxy = proxyFor(url, asking.env);
  const lease = proxy && (await leaseAgent(proxy, url));
  const signal = AbortSignal.timeout(asking.seconds * 1000);
  const options = { headers: headersFor(provider, asking.key), agent: lease?.agent ?? false, signal };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // A request that waits for its proxy does not heed the signal.
      signal.addEventListener('abort', reject);
      (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject);
    });
    let text = '';
    for await (const piece of response.setEncoding('utf8'))
      if ((text += String(piece)).length > MAX_LIST_MIB * 2 ** 20) break;
    return { status: response.statusCode ?? 0, text, location: response.headers.location };
  } catch (error) {
    throw signal.aborted ? Object.assign(new Error('Timed out'), { code: 'ETIMEDOUT' }) : error;
  } finally {
    lease?.destroy();
  }
}

function connectionFault(error: unknown, { provider, baseUrl }: Server, { seconds }: Asking): Fault {
  const { host, hostname } = new URL(baseUrl);
  const fault = (cause: string, advice: string): Fault => ({ kind: 'connection', cause, advice });
  const code = codeOf(error) ?? '';
  if (code === 'ECONNREFUSED') {
    const advice = provider === 'ollama' ? 'Run "ollama serve".' : 'Start the server, or check the port.';
    return fault(`Nothing is listening at ${host}.`, advice);
  }
  if (code === 'ETIMEDOUT')
    return fault(`${host} gave no answer in ${seconds} s.`, 'It may be busy, or behind a firewall.');
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return fault(`The name ${hostname} was not found.`, 'Check its spelling and your connection.');
  if (code === 'EPROTO') return fault(`${host} does not speak https.`, 'Start the address with http://.');
  if (code.startsWith('HPE_')) return fault(`${host} does not speak HTTP.`, 'Check the port.');
  if (code === 'ECONNRESET')
    return fault(`${host} dropped the connection.`, 'Check the port, and whether it needs https://.');
  return fault(`${host} could not be reached.`, messageOf(error));
}

function faultIn({ status, text, location }: Response, { baseUrl }: Server, { key }: Asking): Fault {
  const { host, pathname } = new URL(baseUrl);
  if (status === 401 || status === 403 || (status === 400 && WRONG_KEY.test(text)))
    return key
      ? { kind: 'key', cause: `${host} refused the key.`, advice: 'Check it, or enter another.' }
      : { kind: 'key', cause: `${host} needs an API key.`, advice: 'Paste it here.' };
  if (status === 404 || status === 405 || WRONG_PATH.test(text)) {
    const advice = "Check the path. If the server only lacks a list of models, type a model's name.";
    return { kind: 'path', cause: `${host} has no model API at ${pathname} (not found).`, advice };
  }
  const fault = (cause: string, advice: string): Fault => ({ kind: 'answer', cause, advice });
  if (status < 300)
    return fault(
      `${host} answers, but not as a model API.`,
      'It may be a web page. Check the port and the path.',
    );
  if (status < 400)
    return fault(`${host} redirects to another address.`, `It leads to ${location ?? 'none'}.`);
  const advice = status === 503 ? 'It may still be loading its model.' : "The server's log may say why.";
  return fault(`${host} answered ${status} when asked for its models.`, advice);
}

async function listAt(server: Server, asking: Asking): Promise<Listing> {
  const { provider, baseUrl } = server;
  try {
    const response = await get(server, LIST_PATHS[provider], asking);
    const models = response.status === 200 ? Names.safeParse(parseJson(response.text)).data : undefined;
    if (!models) return { baseUrl, fault: faultIn(response, server, asking) };
    if (provider !== 'openai') return { baseUrl, models };
    // llama.cpp may list its models to anyone. It checks the key before the method, so a GET finds that out.
    const chat = await get(server, '/chat/completions', asking).catch(() => undefined);
    return { baseUrl, models, fault: chat?.status === 401 ? faultIn(chat, server, asking) : undefined };
  } catch (error) {
    return { baseUrl, fault: connectionFault(error, server, asking) };
  }
}

/** Tries one server's possible base URLs in order. Gives the one that lists models, or else the likeliest. */
export async function listModels(
  provider: ProtocolName,
  [baseUrl = '', ...others]: string[],
  asking: Asking,
): Promise<Listing> {
  const first = await listAt({ provider, baseUrl }, asking);
  if (first.models || first.fault?.kind === 'connection' || others.length === 0) return first;
  const next = await listModels(provider, others, asking);
  return next.models || (next.fault?.kind === 'key' && first.fault?.kind === 'path') ? next : first;
}
