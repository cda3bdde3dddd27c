import type { IncomingHttpHeaders } from 'node:http';
import { codeOf, messageOf } from '../protocol/errors';
import { PROTOCOLS } from '../protocol/providers';
import type { Fault } from '../protocol/result';
import {
  type Complaint,
  complaintInEvent,
  complaintInResponse,
  isOutOfQuota,
  kindOf,
  windowIn,
} from './complaint';
import { type FailureDetails, ProviderError } from './provider';
import { isBusy } from './retry';
import type { Endpoint } from './wire';

const MAX_QUOTED = 500;
/** A shorter key is a placeholder for a local server, and hiding it would garble ordinary words. */
const MIN_SECRET = 8;

/** Gemini answers a wrong key with 400. */
const WRONG_KEY = /API_KEY_INVALID/;
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^EPROTO$/;

/** Words the ways in which a request fails, and says which are worth another try. */
export class Failures {
  private readonly host: string;
  private readonly keyFault: Fault;

  constructor(private readonly endpoint: Endpoint) {
    this.host = new URL(endpoint.baseUrl).host;
    this.keyFault = endpoint.credentials ? 'sign_in' : 'key';
  }

  /** `what` continues a sentence that the host begins; `words` are the server's. */
  of(kind: ProviderError['kind'], what: string, words = '', details?: FailureDetails): ProviderError {
    const quoted = this.quote(words);
    return new ProviderError(`${this.host} ${what}${quoted && `: ${quoted}`}`, kind, details);
  }

  connection(error: unknown): ProviderError {
    const code = codeOf(error) ?? '';
    const words = messageOf(error);
    const kind = BAD_CERTIFICATE.test(code) ? 'fatal' : 'transient';
    const isDropped = code === 'ECONNRESET';
    const what = isDropped ? 'dropped the connection' : 'could not be reached';
    return this.of(kind, what, words.includes(code) ? words : `${code} ${words}`, {
      fault: isDropped ? undefined : 'unreachable',
    });
  }

  status(status: number, headers: IncomingHttpHeaders, body: string): ProviderError {
    const said = complaintInResponse(status, headers, body);
    const { words, labels } = said;
    const what = `answered ${status}`;
    if (status < 400) return this.of('fatal', `${what}, a redirect; correct the base URL`, headers.location);
    const { provider, model, account } = this.endpoint;
    if (status === 404) {
      const unpulled = provider === 'ollama' && /model.*not found/.test(words);
      const hint = unpulled ? `run "ollama pull ${model}"` : "check the model's name and the base URL";
      return this.judge(`${what} (${hint})`, said);
    }
    if (words.includes('does not support tools')) {
      return this.of('fatal', `${what} (choose a model that can call tools)`, words);
    }
    if (status === 401 || WRONG_KEY.test(labels)) {
      return this.of('fatal', `${what} (${this.keyAdvice()})`, words, { status: 401, fault: this.keyFault });
    }
    // A cloud answers so both to expired credentials and to a model that the account may not use.
    if (status === 403 && account) {
      return this.judge(`${what} (${this.keyAdvice()}; the account also needs access to ${model})`, said);
    }
    return this.judge(what, said);
  }

  /** The error that an event of a successful response holds, if any. */
  inEvent(event: unknown, text: string): ProviderError | undefined {
    const said = complaintInEvent(event, text);
    return said && this.judge('sent an error', said);
  }

  private keyAdvice(): string {
    const { apiKey, provider, account, credentials } = this.endpoint;
    if (credentials) return credentials.source.advice;
    if (account && !apiKey) return 'check the headers that the gateway needs';
    const variable = account?.keyVariables.join(' or ') ?? PROTOCOLS[provider].keyVariable;
    return `${apiKey ? 'check' : 'set'} the key in ${variable}`;
  }

  private judge(what: string, said: Complaint): ProviderError {
    const { words, labels, status, retryAfterMs } = said;
    const kind = kindOf(said);
    const contextWindow = kind === 'overflow' ? windowIn(said) : undefined;
    return this.of(kind, what, words, {
      status,
      words: this.quote(words),
      labels,
      retryAfterMs,
      contextWindow,
      fault: kind === 'overflow' ? 'window' : this.faultOf(said),
    });
  }

  private faultOf(said: Complaint): Fault | undefined {
    const { status } = said;
    if (status === 402 || isOutOfQuota(said)) return 'quota';
    if (status === 401 || status === 403) return this.keyFault;
    if (status === 404) return 'not_found';
    return isBusy(said) ? 'busy' : undefined;
  }

  private quote(words: string): string {
    const { apiKey = '', headers, credentials } = this.endpoint;
    // A server may echo a token without the scheme before it.
    const secrets = [
      apiKey,
      ...(credentials?.secrets ?? []),
      ...Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')]),
    ];
    const safe = secrets
      .filter((secret) => secret.length >= MIN_SECRET)
      .reduce((text, secret) => text.replaceAll(secret, '[key]'), words);
    return safe.replace(/\s+/g, ' ').trim().slice(0, MAX_QUOTED);
  }
}
