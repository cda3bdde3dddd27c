// Keys and tokens that expire: fetched when first needed, and again when they are old or refused.
import { codeOf, messageOf } from '../protocol/errors';
import { isObject } from '../protocol/json';
import { ProviderError } from './provider';

const FETCH_SECONDS = 60;
/** For a credential that does not say when it expires. */
const USUAL_AGE_MS = 5 * 60_000;
const EXPIRY_MARGIN_MS = 5 * 60_000;
/** A source that gives an almost expired credential, or fails, is not asked again at every request. */
const PAUSE_MS = 30_000;
const NETWORK_FAULT = /^(ECONN|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|E(NET|HOST)UNREACH|EPIPE|REQUEST_SEND_ERROR)/;

export interface Outgoing {
  url: URL;
  headers: Record<string, string>;
  body: Buffer;
}

export interface Credential {
  /** Sent as the protocol sends a key. */
  apiKey?: string;
  /** Headers to send besides. */
  headers?: Record<string, string>;
  /** All the headers of the request, with its signature. */
  sign?: (request: Outgoing) => Promise<Record<string, string>>;
  secrets: string[];
  /** As `Date.now()` counts. */
  expires?: number;
}

export interface CredentialSource {
  /** Completes "Could not get". */
  name: string;
  /** What to do when it fails, or the server refuses what it gave. */
  advice: string;
  fetch(signal: AbortSignal): Promise<Credential>;
}

interface Fetching {
  result: Promise<Credential>;
  stopper: AbortController;
  waiting: number;
}

export class Credentials {
  /** Of every credential so far: an old one may still be valid. */
  readonly secrets: string[] = [];
  private held: { credential: Credential; renewAt: number } | undefined;
  private fetching: Fetching | undefined;

  constructor(
    readonly source: CredentialSource,
    private readonly seconds = FETCH_SECONDS,
  ) {}

  /** Requests that run side by side share one fetch, which ends when the last of them is stopped. */
  async get(signal: AbortSignal): Promise<Credential> {
    signal.throwIfAborted();
    if (this.held && Date.now() < this.held.renewAt) return this.held.credential;
    const fetching = (this.fetching ??= this.start());
    fetching.waiting++;
    try {
      return await unlessAborted(fetching.result, signal);
    } finally {
      if (--fetching.waiting === 0) {
        this.fetching = undefined;
        fetching.stopper.abort();
      }
    }
  }

  refused(credential: Credential): void {
    if (this.held?.credential === credential) this.held = undefined;
  }

  private start(): Fetching {
    const stopper = new AbortController();
    return { stopper, waiting: 0, result: this.renew(stopper) };
  }

  private async renew(stopper: AbortController): Promise<Credential> {
    const { signal } = stopper;
    const late = Object.assign(new Error(`no answer in ${this.seconds} s`), { code: 'ETIMEDOUT' });
    const deadline = setTimeout(() => stopper.abort(late), this.seconds * 1000);
    try {
      const credential = await unlessAborted(this.source.fetch(signal), signal);
      const { secrets, expires } = credential;
      this.secrets.push(...secrets.filter((secret) => !this.secrets.includes(secret)));
      const due = expires === undefined ? Date.now() + USUAL_AGE_MS : expires - EXPIRY_MARGIN_MS;
      this.held = { credential, renewAt: Math.max(due, Date.now() + PAUSE_MS) };
      return credential;
    } catch (error) {
      // The server has not refused the old one, so the run can go on with it.
      if (!this.held) throw this.failure(error);
      this.held.renewAt = Date.now() + PAUSE_MS;
      return this.held.credential;
    } finally {
      clearTimeout(deadline);
    }
  }

  /** Only a source that has worked is waited for: a wrong set-up must fail at once. */
  private failure(error: unknown): ProviderError {
    const { name, advice } = this.source;
    const isOutage =
      NETWORK_FAULT.test(codeOf(error) ?? '') || (isObject(error) && Number(error.status) >= 500);
    const cause = this.secrets.reduce((text, secret) => text.replaceAll(secret, '[key]'), messageOf(error));
    return new ProviderError(
      `Could not get ${name} (${advice}): ${cause.replace(/\s+/g, ' ').trim().slice(0, 1000)}`,
      isOutage && this.secrets.length > 0 ? 'transient' : 'fatal',
      { fault: 'sign_in' },
    );
  }
}

/** The clouds' libraries take no signal. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
