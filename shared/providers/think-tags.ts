import type { Delta } from './provider';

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
