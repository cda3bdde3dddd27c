import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { codeOf, messageOf } from '../protocol/errors';
import { isObject, parseJson } from '../protocol/json';
import { PROTOCOLS } from '../protocol/providers';
import { ProviderError } from './provider';
import type { Endpoint } from './wire';

const MAX_QUOTED = 500;
/** A shorter key is a placeholder for a local server, and hiding it would garble ordinary words. */
const MIN_SECRET = 8;

const OVERFLOW = new RegExp(
  [
    'context[ _](length|window|size|limit)',
    'maximum (context|prompt|model) ',
    '(prompt|input|request)( is)?[ _]too[ _](long|large)',
    'input (token count|length|tokens).{0,80}exceed',
    'too many (input )?tokens',
    'reduce the length of the (messages|prompt)',
    'max_new_tokens` must be',
    'exceeded model token limit',
    'token count of \\d+ exceeds',
  ].join('|'),
  'i',
);
/** How servers name the window when they refuse a prompt. */
const WINDOW = new RegExp(
  [
    String.raw`(?:maximum (?:context|model|prompt) length|context (?:length|window|size)|configured limit|model token limit)(?: is| of|:)?(?: only)? \(?(\d[\d,]*)`,
    String.raw`> (\d+) maximum`,
    String.raw`context limit: \d+ \+ \d+ > (\d+)`,
    String.raw`tokens allowed \(?(\d+)`,
    String.raw`\bn_ctx (\d+)`,
  ].join('|'),
  'i',
);
const NO_QUOTA = /insufficient[_ ](quota|credits|balance)|credit balance|billing_(hard_limit|error)/i;
const BAD_KEY = /authentication_error|permission_error|invalid_api_key/;
/** Gemini answers a wrong key with 400. */
const WRONG_KEY = /API_KEY_INVALID/;
const BAD_REQUEST = /invalid_request_error|not_found_error/;
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^EPROTO$/;

const Complaint = z.lazy(() => {
  const word = z.string().optional().catch(undefined);
  return z.object({
    message: word,
    detail: word,
    type: word,
    code: z.unknown().optional(),
    n_ctx: z.number().optional().catch(undefined),
    details: z.array(z.object({ reason: word, retryDelay: word })).catch([]),
  });
});

interface Said {
  words: string;
  labels: string;
  status?: number;
  retryAfterMs?: number;
}

/** Words the ways in which a request fails, and says which are worth another try. */
export class Failures {
  private readonly host: string;

  constructor(private readonly endpoint: Endpoint) {
    this.host = new URL(endpoint.baseUrl).host;
  }

  /** `what` continues a sentence that the host begins; `words` are the server's. */
  of(
    kind: ProviderError['kind'],
    what: string,
    words = '',
    retryAfterMs?: number,
    labels = '',
  ): ProviderError {
    const { apiKey = '', headers } = this.endpoint;
    // A server may echo a token without the scheme before it.
    const secrets = [
      apiKey,
      ...Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')]),
    ];
    const safe = secrets
      .filter((secret) => secret.length >= MIN_SECRET)
      .reduce((text, secret) => text.replaceAll(secret, '[key]'), words);
    const quoted = safe.replace(/\s+/g, ' ').trim().slice(0, MAX_QUOTED);
    const window = kind === 'overflow' ? windowIn(`${labels}; ${words}`) : undefined;
    return new ProviderError(`${this.host} ${what}${quoted && `: ${quoted}`}`, kind, retryAfterMs, window);
  }

  connection(error: unknown): ProviderError {
    const code = codeOf(error) ?? '';
    const words = messageOf(error);
    const kind = BAD_CERTIFICATE.test(code) ? 'fatal' : 'transient';
    const what = code === 'ECONNRESET' ? 'dropped the connection' : 'could not be reached';
    return this.of(kind, what, words.includes(code) ? words : `${code} ${words}`);
  }

  status(status: number, headers: IncomingHttpHeaders, body: string): ProviderError {
    const said = complaintIn(parseJson(body), body);
    const { words, labels } = said;
    const what = `answered ${status}`;
    if (status < 400) return this.of('fatal', `${what}, a redirect; correct the base URL`, headers.location);
    const { apiKey, provider, model } = this.endpoint;
    if (status === 404) {
      const unpulled = provider === 'ollama' && /model.*not found/.test(words);
      const hint = unpulled ? `run "ollama pull ${model}"` : "check the model's name and the base URL";
      return this.of('fatal', `${what} (${hint})`, words);
    }
    if (words.includes('does not support tools')) {
      return this.of('fatal', `${what} (choose a model that can call tools)`, words);
    }
    if (status === 401 || WRONG_KEY.test(labels)) {
      const hint = `${apiKey ? 'check' : 'set'} the key in ${PROTOCOLS[provider].keyVariable}`;
      return this.of('fatal', `${what} (${hint})`, words);
    }
    return this.judge(status, what, { ...said, retryAfterMs: retryAfter(headers) ?? said.retryAfterMs });
  }

  /** The error that an event of a successful response holds, if any. */
  inEvent(event: unknown, text: string): ProviderError | undefined {
    if (!isObject(event) || !(event.error || event.type === 'error' || event.object === 'error')) return;
    const said = complaintIn(event, text);
    const { labels, status } = said;
    const implied = BAD_KEY.test(labels) || BAD_REQUEST.test(labels) ? 400 : 500;
    return this.judge(status ?? implied, 'sent an error', said);
  }

  private judge(status: number, what: string, { words, labels, retryAfterMs }: Said): ProviderError {
    return this.of(kindOf(status, `${labels} ${words}`), what, words, retryAfterMs, labels);
  }
}

function kindOf(status: number, said: string): ProviderError['kind'] {
  if (NO_QUOTA.test(said)) return 'fatal';
  // Rate limits also speak of too many tokens.
  if (status === 413 || (status !== 429 && OVERFLOW.test(said))) return 'overflow';
  return [408, 409, 429].includes(status) || status >= 500 ? 'transient' : 'fatal';
}

function windowIn(said: string): number | undefined {
  return Number(WINDOW.exec(said)?.slice(1).join('').replaceAll(',', '')) || undefined;
}

function complaintIn(json: unknown, text: string): Said {
  const outer: unknown = Array.isArray(json) ? json[0] : json;
  const inner = isObject(outer) ? (outer.error ?? outer) : undefined;
  if (typeof inner === 'string') return { words: inner, labels: '' };
  const { message, detail, type, code, n_ctx, details = [] } = Complaint.safeParse(inner).data ?? {};
  const status = Number(code);
  const delay = Number.parseFloat(details.find((it) => it.retryDelay)?.retryDelay ?? '');
  return {
    words: message ?? detail ?? text,
    labels: [type, code, n_ctx && `n_ctx ${n_ctx}`, ...details.map((it) => it.reason)].join(' '),
    retryAfterMs: delay >= 0 ? Math.ceil(delay * 1000) : undefined,
    status: status >= 400 && status < 600 ? status : undefined,
  };
}

function retryAfter(headers: IncomingHttpHeaders): number | undefined {
  const value = headers['retry-after'] ?? '';
  const readings = [
    Number.parseFloat(String(headers['retry-after-ms'])),
    value ? Number(value) * 1000 : NaN,
    Date.parse(value) - Date.now(),
  ];
  const ms = readings.find((reading) => !Number.isNaN(reading));
  return ms === undefined ? undefined : Math.max(0, ms);
}
