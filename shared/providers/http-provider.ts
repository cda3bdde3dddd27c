import * as z from 'zod';
import { parseJson } from '../protocol/json';
import type { Reply } from '../protocol/messages';
import type { Credential, Outgoing } from './credentials';
import { ReplyDraft } from './draft';
import { Failures } from './failures';
import { withMarkupCalls } from './markup';
import {
  type Capabilities,
  type ModelRequest,
  type Provider,
  ProviderError,
  type ReplyOptions,
} from './provider';
import { getJson, post } from './transport';
import type { Ask, Endpoint, ModelFacts, Wire } from './wire';

const USUAL_HEADERS = { 'content-type': 'application/json', 'user-agent': 'headway' };
const END_MARKER = '[DONE]';
/** Providers charge an image by its pixels, so an estimate counts this in place of its encoding. */
const IMAGE_BYTES = 6000;
/** Code takes more tokens than prose, and guessing too few would let a server truncate. */
const DENSE_BYTES_PER_TOKEN = 3;
/** How long a server has to describe its model. */
const ASK_SECONDS = 3;
/** Longer where the answer sets the window: a busy laptop takes seconds to read a model's file. */
const INSPECT_SECONDS = 15;

/** A provider that speaks `wire` to a server. */
export function httpProvider(wire: Wire, endpoint: Endpoint): Provider {
  const { env, account, credentials } = endpoint;
  const route = wire.route(endpoint);
  const url = urlOf(endpoint, route.path, route.query);
  const failures = new Failures(endpoint);
  let inspected: Promise<ModelFacts> | undefined;

  function headersWith(credential: Credential | undefined): Record<string, string> {
    const route = wire.route({ ...endpoint, apiKey: credential?.apiKey ?? endpoint.apiKey });
    return Object.fromEntries(
      [USUAL_HEADERS, route.headers, credential?.headers ?? {}, endpoint.headers]
        .flatMap((it) => Object.entries(it))
        .map(([name, value]) => [name.toLowerCase(), value]),
    );
  }

  function asker(signal: AbortSignal, seconds: number): Ask {
    return async (path, body) => {
      // No cloud describes a model at the address that serves it.
      if (account) return undefined;
      const headers = headersWith(await credentials?.get(signal).catch(() => undefined));
      return getJson({ url: urlOf(endpoint, path), headers, body, signal, seconds, env });
    };
  }

  /** Sends with the present credential and, if the server refuses that, once more with a new one. */
  async function authorised(
    body: Buffer,
    signal: AbortSignal,
    send: (request: Outgoing) => Promise<void>,
    hasBegun: () => boolean,
  ): Promise<void> {
    for (let isLast = false; ; isLast = true) {
      const credential = await credentials?.get(signal);
      const request = { url, headers: headersWith(credential), body };
      try {
        await send({ ...request, headers: (await credential?.sign?.(request)) ?? request.headers });
        return;
      } catch (error) {
        if (!credential || !(error instanceof ProviderError) || !isRefusedKey(error)) throw error;
        credentials?.refused(credential);
        if (isLast || hasBegun()) throw error;
      }
    }
  }

  async function inspect(signal: AbortSignal): Promise<ModelFacts | undefined> {
    const facts = await (inspected ??= wire.inspect?.(endpoint, asker(signal, INSPECT_SECONDS)));
    if (signal.aborted) inspected = undefined;
    return facts;
  }

  async function capabilities(signal: AbortSignal): Promise<Capabilities> {
    const facts = await inspect(signal);
    if (facts) return { contextWindow: facts.contextWindow, images: facts.images };
    // The first request, beside which this is asked, leaves first.
    await new Promise(setImmediate);
    const { findCapabilities } = await import('./capabilities');
    return findCapabilities(endpoint, route.path, asker(signal, ASK_SECONDS));
  }

  async function reply(request: ModelRequest, options: ReplyOptions): Promise<Reply> {
    const facts = await inspect(options.signal);
    try {
      const finished = await exchange(request, options, facts);
      const read = withMarkupCalls(finished, request.tools);
      return request.toolsOff ? { ...read, calls: [] } : read;
    } catch (error) {
      if (!facts || !(error instanceof ProviderError)) throw error;
      if (error.kind === 'overflow') {
        const window = error.contextWindow ?? facts.contextWindow;
        const message = `${error.message} (the window is ${window} tokens; --context-window sets it)`;
        throw new ProviderError(message, 'overflow', { contextWindow: window });
      }
      // A server that was down could not describe the model either.
      inspected = undefined;
      throw error;
    }
  }

  async function exchange(
    request: ModelRequest,
    { signal, onDelta }: ReplyOptions,
    facts?: ModelFacts,
  ): Promise<Reply> {
    const body = Buffer.from(serialise(wire.body(request, endpoint, facts)));
    const bytes = body.length - imageExcess(request);
    if (facts?.truncates && bytes / DENSE_BYTES_PER_TOKEN > facts.contextWindow) {
      throw failures.of('overflow', 'might drop part of a prompt this long');
    }
    const draft = new ReplyDraft(endpoint.provider, onDelta);
    const reader = new BodyReader(wire, draft, failures);
    const onText = (text: string): 'done' | 'cut' | undefined => {
      reader.feed(text);
      if (!draft.closed) return undefined;
      return draft.stop === 'cut' ? 'cut' : 'done';
    };
    const reading = {
      signal,
      silenceSeconds: endpoint.streamTimeout,
      failures,
      decoder: wire.decoder,
      onText,
    };
    await authorised(
      body,
      signal,
      (outgoing) => post({ ...outgoing, ...reading, env }),
      () => reader.hasBegun,
    );
    reader.end();
    const finished = draft.finish(bytes);
    if (!finished) throw failures.of('transient', 'ended its stream before the reply was complete');
    if (facts && filledWindow(finished, facts))
      throw failures.of('overflow', 'ran out of room for the reply');
    return finished;
  }

  const name = account?.account ?? endpoint.provider;
  return { name, model: endpoint.model, secrets: credentials?.secrets, reply, capabilities };
}

function isRefusedKey({ status }: ProviderError): boolean {
  return status === 401 || status === 403;
}

function urlOf({ baseUrl }: Endpoint, path: string, query: Record<string, string> = {}): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

/** The window ended the reply or, on a server that truncates, slid on beneath it. */
function filledWindow({ stop, usage }: Reply, { contextWindow, truncates }: ModelFacts): boolean {
  const isFull = usage.input_tokens + usage.output_tokens >= contextWindow;
  return isFull && (stop === 'length' || (truncates && stop === 'end'));
}

/** Reads a body as the protocol's stream or, if it turns out to be none, as one JSON reply. */
class BodyReader {
  private readonly frames;
  /** The body so far, until its first event shows that it is a stream. */
  private whole: string | undefined = '';

  constructor(
    private readonly wire: Wire,
    private readonly draft: ReplyDraft,
    private readonly failures: Failures,
  ) {
    this.frames = wire.framing((frame) => {
      this.whole = undefined;
      this.read(frame.trim());
    });
  }

  get hasBegun(): boolean {
    return this.whole !== '';
  }

  feed(piece: string): void {
    // A BOM would hide the first event from the parser.
    const text = this.whole === '' ? piece.replace(/^\uFEFF/, '') : piece;
    if (this.whole !== undefined) this.whole += text;
    this.frames.feed(text);
  }

  end(): void {
    this.frames.end();
    const whole = this.whole?.trim();
    if (whole?.startsWith('<')) {
      throw this.failures.of('fatal', 'sent a web page, not a reply; check the base URL');
    }
    if (whole?.startsWith('{')) this.read(whole);
  }

  private read(frame: string): void {
    if (this.draft.closed || frame === '') return;
    if (frame === END_MARKER) {
      this.draft.close();
      return;
    }
    const event = parseJson(frame);
    const failure = this.failures.inEvent(event, frame);
    if (failure) throw failure;
    try {
      this.wire.read(event, this.draft);
    } catch (error) {
      // Skipping it could leave a hole in a command or a file's content.
      if (error instanceof z.ZodError) throw this.failures.of('transient', 'sent an unreadable event', frame);
      throw error instanceof ProviderError ? this.failures.of(error.kind, error.message) : error;
    }
  }
}

/** Half an emoji, as cutting output leaves, makes strict servers refuse this request and every later one. */
function serialise(body: object): string {
  const json = JSON.stringify(body);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

function imageExcess({ messages }: ModelRequest): number {
  let excess = 0;
  for (const message of messages) {
    if (message.role === 'assistant') continue;
    for (const { base64 } of message.images ?? []) excess += base64.length - IMAGE_BYTES;
  }
  return excess;
}
