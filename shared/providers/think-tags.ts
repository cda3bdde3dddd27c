import type { Delta } from './provider';
import { continuesSentence, withoutCode } from './quoting';

const OPEN = '<think>';
const CLOSE = '</think>';

/** Sorts streamed content into the `<think>` block that begins it and the answer. A later tag is only text. */
export class ThinkTags {
  private place: 'start' | 'inside' | 'after' | 'answer' = 'start';
  /** What may yet turn out to be part of a tag. */
  private held = '';

  constructor(private readonly emit: (delta: Delta) => void) {}

  feed(piece: string): void {
    let text = this.held + piece;
    this.held = '';
    if (this.place === 'start') {
      const begun = text.trimStart();
      if (begun.startsWith(OPEN)) [this.place, text] = ['inside', begun.slice(OPEN.length)];
      else if (OPEN.startsWith(begun)) [this.held, text] = [text, ''];
      else this.place = 'answer';
    }
    if (this.place === 'inside') {
      const end = text.indexOf(CLOSE);
      const last = text.lastIndexOf('<');
      if (end < 0 && last >= 0 && CLOSE.startsWith(text.slice(last))) this.held = text.slice(last);
      this.emit({ kind: 'reasoning', text: text.slice(0, end < 0 ? text.length - this.held.length : end) });
      if (end < 0) return;
      [this.place, text] = ['after', text.slice(end + CLOSE.length)];
    }
    if (this.place === 'after') text = text.trimStart();
    if (!text) return;
    this.place = 'answer';
    this.emit({ kind: 'text', text });
  }

  end(): void {
    this.emit({ kind: this.place === 'inside' ? 'reasoning' : 'text', text: this.held });
    this.held = '';
  }
}

/** Also in a namespace, as MiniMax's `</mm:think>`, and as Mistral, Gemma and Kimi spell it. */
const CLOSING = /<\/(?:\w{1,16}[:|])?think>|\[\/THINK\]|<channel\|>|<\|close\|>think<\|sep\|>/g;
const OPENING = /<(?:\w{1,16}[:|])?think>|\[THINK\]|<\|channel>thought|<\|open\|>think<\|sep\|>/;
/** The channels of gpt-oss: its reasoning, and the header of its answer. */
const CHANNELS =
  /^\s*(?:<\|start\|>assistant)?<\|channel\|>(?:final<\|message\|>|analysis<\|message\|>([^]*?)<\|end\|>(?:\s*(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>)?)([^]*?)(?:<\|return\|>)?$/;

/**
 * Parts reasoning from the answer where a stream could not: many templates open it in the prompt, so that only its
 * end shows. A tag in code, or one that is a word of a sentence, is the model talking about it.
 */
export function splitThought(text: string): { thought: string; answer: string } | undefined {
  const [channels, analysis = '', final = ''] = CHANNELS.exec(text) ?? [];
  if (channels) return { thought: analysis.trim(), answer: final.trimStart() };
  if (text.search(CLOSING) < 0) return undefined;
  const prose = withoutCode(text);
  const opening = OPENING.exec(prose);
  const start = opening && !prose.slice(0, opening.index).trim() ? opening.index + opening[0].length : 0;
  for (const { index, 0: tag } of prose.matchAll(CLOSING)) {
    const before = prose.slice(Math.max(0, index - 40), index);
    const end = index + tag.length;
    const isWord = /(?:[^.!?。] |:\s*|\p{Script=Han})$/u.test(before);
    if (isWord || continuesSentence(text.slice(end, end + 40).replace(/^(?:\*\*|["'])(?=\w)/, ''))) continue;
    // With its opening tag in the midst of the text, the pair is being shown.
    const shown = start === 0 && opening && opening.index < index;
    if (shown && !continuesSentence(prose.slice(opening.index + opening[0].length))) return undefined;
    return { thought: text.slice(start, index).trim(), answer: text.slice(end).trimStart() };
  }
  return undefined;
}
