/** A cut moves by up to this many characters to fall between lines. */
const LINE_REACH = 200;

const cutNotice = (count: number): string => `[... ${count} characters cut ...]`;

/** The nearest index at or before `index` that does not split a surrogate pair. */
export function characterBoundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** Keeps the start and the end of a text of any length, in memory bounded by `capacity`. */
export class Clip {
  private head = '';
  private tail = '';
  private length = 0;

  constructor(private readonly capacity: number) {}

  /** The start and the end, run together. For searching, not for showing. */
  get kept(): string {
    return this.head + this.tail;
  }

  add(text: string): void {
    this.length += text.length;
    const room = this.capacity - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * this.capacity) this.tail = this.tail.slice(-this.capacity);
  }

  /** At most `limit` characters, unless that is too few even to say how much was cut. */
  text(limit: number = this.capacity): string {
    const { kept } = this;
    const most = Math.min(limit, this.capacity);
    if (this.length <= most) return kept;

    const half = Math.max(0, Math.floor((most - cutNotice(this.length).length - 3) / 2));
    const reach = Math.min(LINE_REACH, half / 2);
    let start = kept.slice(0, characterBoundary(kept, half));
    let end = kept.slice(characterBoundary(kept, kept.length - half));
    const lastBreak = start.lastIndexOf('\n');
    if (lastBreak >= start.length - reach) start = start.slice(0, lastBreak + 1);
    const firstBreak = end.indexOf('\n');
    if (firstBreak < reach) end = end.slice(firstBreak + 1);

    const notice = cutNotice(this.length - start.length - end.length);
    return `${start}${start.endsWith('\n') ? '' : '\n'}${notice}\n${end}`;
  }
}
