import type { Reasoning, Reply, Usage } from '../protocol/messages';
import { NO_USAGE } from '../protocol/stream';
import { CallAssembler } from './calls';
import type { Delta, ReplyOptions } from './provider';
import { ThinkTags } from './think-tags';

const BYTES_PER_TOKEN = 4;

/** A reply while it streams in. */
export class ReplyDraft {
  readonly calls = new CallAssembler();
  /** Unset until the server says why the reply ended. */
  stop: Reply['stop'] | undefined;
  /** Nothing more is to be read: the end marker came, or the reply was cut. */
  closed = false;
  private text = '';
  private readonly reasoning: Reasoning[] = [];
  private readonly usage = { ...NO_USAGE };
  private readonly content = new ThinkTags((delta) => this.take(delta));

  constructor(
    private readonly provider: string,
    private readonly onDelta: ReplyOptions['onDelta'],
  ) {}

  addText(text: string | null | undefined): void {
    if (text && !this.closed) this.content.feed(text);
  }

  beginThought(): Reasoning {
    const callsBefore = this.calls.calls.length;
    const place = callsBefore > 0 ? { callsBefore } : this.text ? { afterText: true } : {};
    const thought = { text: '', provider: this.provider, ...place };
    this.reasoning.push(thought);
    return thought;
  }

  addThinking(text: string | null | undefined): void {
    if (text && !this.closed) this.take({ kind: 'reasoning', text });
  }

  addSignature(signature: string | null | undefined): void {
    if (signature) this.thought.signature = (this.thought.signature ?? '') + signature;
  }

  /** Counts are running totals, so one that a later event leaves out or zeroes stays. */
  count(usage: { [Key in keyof Usage]?: number | null }): void {
    for (const key of Object.keys(usage) as (keyof Usage)[]) {
      this.usage[key] = Math.max(this.usage[key], usage[key] ?? 0);
    }
  }

  endWith(stop: Reply['stop']): void {
    // A later, blander reason must not hide that the reply is incomplete.
    if (this.stop === undefined || this.stop === 'end') this.stop = stop;
  }

  close(): void {
    this.endWith('end');
    this.closed = true;
  }

  /** Undefined if the server never said that the reply was over. */
  finish(requestBytes: number): Reply | undefined {
    this.content.end();
    const { text, reasoning, stop } = this;
    if (stop === undefined) return undefined;
    const { calls } = this.calls;
    // Budgets must bite on a server that counts nothing, and a cut reply's count never arrives.
    const usage = { ...this.usage };
    usage.input_tokens ||= tokensIn(requestBytes);
    if (usage.output_tokens === 0 || stop === 'cut') {
      const written = [text, ...reasoning.map((it) => it.text), ...calls.map((it) => it.name + it.arguments)];
      usage.output_tokens = Math.max(usage.output_tokens, tokensIn(Buffer.byteLength(written.join(''))));
    }
    // A filter, like a cut, can stop a reply in the middle of a call.
    return { text, reasoning, calls: stop === 'cut' || stop === 'refusal' ? [] : calls, stop, usage };
  }

  get latestThought(): Reasoning | undefined {
    return this.reasoning.at(-1);
  }

  get thought(): Reasoning {
    return this.latestThought ?? this.beginThought();
  }

  private take(delta: Delta): void {
    if (!delta.text || this.stop === 'cut') return;
    if (delta.kind === 'text') this.text += delta.text;
    else this.thought.text += delta.text;
    if (this.onDelta(delta) !== 'cut') return;
    this.stop = 'cut';
    this.closed = true;
  }
}

/** Most servers count reasoning within the output, but some beside it. The total tells which, or else the sizes do. */
export function billedOutput(
  counts: Record<'input' | 'output' | 'reasoning' | 'total', number | null | undefined>,
): number {
  const [input, output, reasoning] = [counts.input ?? 0, counts.output ?? 0, counts.reasoning ?? 0];
  const byTotal = input > 0 ? (counts.total ?? 0) - input : 0;
  return Math.max(byTotal, reasoning > output ? output + reasoning : output);
}

function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}
