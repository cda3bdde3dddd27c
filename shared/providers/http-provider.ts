import * as z from 'zod';
import type { Reply } from '../protocol/messages';
import { ReplyDraft } from './draft';
import { Failures } from './failures';
import { parseJson } from './framing';
import { withMarkupCalls } from './markup';
import { type ModelRequest, type Provider, ProviderError, type ReplyOptions } from './provider';
import { post } from './transport';
import type { Endpoint, Wire } from './wire';

const END_MARKER = '[DONE]';
/** Providers charge an image by its pixels, so an estimate counts this in place of its encoding. */
const IMAGE_BYTES = 6000;

/** A provider that speaks `wire` to a server. */
export function httpProvider(wire: Wire, endpoint: Endpoint): Provider {
  const route = wire.route(endpoint);
  const url = new URL(endpoint.baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + route.path;
  const headers = { 'content-type': 'application/json', 'user-agent': 'headway', ...route.headers };
  const failures = new Failures(endpoint);

  async function reply(request: ModelRequest, { signal, onDelta }: ReplyOptions): Promise<Reply> {
    const body = Buffer.from(serialise(wire.body(request, endpoint)));
    const draft = new ReplyDraft(endpoint.provider, onDelta);
    const reader = new BodyReader(wire, draft, failures);
    const onText = (text: string): 'done' | 'cut' | undefined => {
      reader.feed(text);
      if (!draft.closed) return undefined;
      return draft.stop === 'cut' ? 'cut' : 'done';
    };
    await post({ url, headers, body, signal, silenceSeconds: endpoint.streamTimeout, failures, onText });
    reader.end();
    const finished = draft.finish(body.length - imageExcess(request));
    if (!finished) throw failures.of('transient', 'ended its stream before the reply was complete');
    return request.toolsOff ? finished : withMarkupCalls(finished, request.tools);
  }

  return { name: endpoint.provider, model: endpoint.model, reply };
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
