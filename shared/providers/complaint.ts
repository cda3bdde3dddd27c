// What a server says when it turns a request down, in any vendor's shape, and what kind of failure that is.
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { isObject, parseJson } from '../protocol/json';
import type { ProviderError } from './provider';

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

/** An error inside a stream has no status of its own, so its type or code stands for one. The first match wins. */
const IMPLIED_STATUS: [labels: RegExp, status: number][] = [
  [/rate_?limit|too_?many_?requests|throttl|resource_exhausted|slow_down/i, 429],
  [/overloaded|unavailable|capacity/i, 503],
  [/authentication|permission|invalid_api_key/i, 401],
  [/not_found/i, 404],
  [/invalid|validation|context_length|image|policy|quota|mismatch/i, 400],
];

/** Such as "try again in 1m12.5s" and "retry after 6 seconds". */
const NAMED_WAIT = /\b(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?[a-z]+ ?){1,3})/i;
const AMOUNT = /([\d.]+) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hours?)(?![a-z])/gi;
/** Gateways wrap the vendor's error in their own. */
const MAX_WRAPPINGS = 3;

const ErrorBody = z.lazy(() => {
  const word = z.string().optional().catch(undefined);
  return z.object({
    message: word,
    detail: word,
    type: word,
    status: word,
    param: word,
    code: z.unknown().optional(),
    n_ctx: z.number().optional().catch(undefined),
    details: z.array(z.object({ reason: word, retryDelay: word })).catch([]),
    // OpenRouter: `raw` is what the vendor behind it said.
    metadata: z.object({ provider_name: word, raw: z.unknown().optional() }).optional().catch(undefined),
  });
});

export interface Complaint {
  /** The server's sentence. */
  words: string;
  /** Its machine-readable type, code and parameter. */
  labels: string;
  status?: number;
  retryAfterMs?: number;
  /** The server's own word on whether another try is worthwhile. */
  shouldRetry?: boolean;
}

export function complaintInResponse(status: number, headers: IncomingHttpHeaders, body: string): Complaint {
  const said = complaintIn(parseJson(body), body);
  const advice = headers['x-should-retry'];
  return {
    ...said,
    status,
    retryAfterMs: retryAfter(headers) ?? said.retryAfterMs,
    shouldRetry: advice === 'true' || advice === 'false' ? advice === 'true' : undefined,
  };
}

/** Undefined for an event that is no error. */
export function complaintInEvent(event: unknown, text: string): Complaint | undefined {
  if (!isObject(event)) return undefined;
  const holder = isObject(event.response) && event.response.error ? event.response : event;
  if (!holder.error && holder.type !== 'error' && holder.object !== 'error') return undefined;
  const said = complaintIn(holder, text);
  const implied = IMPLIED_STATUS.find(([labels]) => labels.test(said.labels))?.[1];
  return { ...said, status: said.status ?? implied ?? 500 };
}

export const isOutOfQuota = ({ labels, words }: Complaint): boolean => NO_QUOTA.test(`${labels} ${words}`);

export function kindOf(complaint: Complaint): ProviderError['kind'] {
  const { status = 500, labels, words, shouldRetry } = complaint;
  const said = `${labels} ${words}`;
  if (isOutOfQuota(complaint)) return 'fatal';
  // Rate limits also speak of too many tokens.
  if (status === 413 || (status !== 429 && OVERFLOW.test(said))) return 'overflow';
  return (shouldRetry ?? ([408, 409, 429].includes(status) || status >= 500)) ? 'transient' : 'fatal';
}

/** The window in tokens, if the server named it. */
export function windowIn({ labels, words }: Complaint): number | undefined {
  return Number(WINDOW.exec(`${labels}; ${words}`)?.slice(1).join('').replaceAll(',', '')) || undefined;
}

function complaintIn(json: unknown, text: string, depth = 0): Complaint {
  const outer: unknown = Array.isArray(json) ? json[0] : json;
  const inner = isObject(outer) ? (outer.error ?? outer) : undefined;
  const body = typeof inner === 'string' ? { message: inner } : inner;
  const error = ErrorBody.safeParse(body).data ?? { details: [] };
  const { type, code, param, n_ctx, details, metadata } = error;
  const own = error.message ?? error.detail ?? text;
  const raw = depth < MAX_WRAPPINGS ? metadata?.raw : undefined;
  const rawText = typeof raw === 'string' ? raw : JSON.stringify(raw);
  const upstream = raw ? complaintIn(parseJson(rawText), rawText, depth + 1) : undefined;
  const words = upstream ? `${own} (${metadata?.provider_name ?? 'upstream'}: ${upstream.words})` : own;
  const reasons = details.map(({ reason }) => reason);
  const status = Number(code);
  return {
    words,
    labels: [type, code, error.status, param, n_ctx && `n_ctx ${n_ctx}`, ...reasons, upstream?.labels].join(
      ' ',
    ),
    retryAfterMs:
      durationIn(details.find((it) => it.retryDelay)?.retryDelay) ??
      upstream?.retryAfterMs ??
      durationIn(NAMED_WAIT.exec(words)?.[1]),
    status: status >= 400 && status < 600 ? status : undefined,
  };
}

/** In milliseconds. */
function durationIn(text = ''): number | undefined {
  const parts = [...text.matchAll(AMOUNT)].map(([, amount, unit = '']) => Number(amount) * lengthOf(unit));
  return parts.length > 0 ? Math.ceil(parts.reduce((sum, part) => sum + part)) : undefined;
}

function lengthOf(unit: string): number {
  if (/^(ms|milli)/i.test(unit)) return 1;
  return /^s/i.test(unit) ? 1000 : /^m/i.test(unit) ? 60_000 : 3_600_000;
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
