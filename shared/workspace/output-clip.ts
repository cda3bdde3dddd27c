/** A cut moves by up to this many characters to fall between lines. */
const LINE_REACH = 200;

/** The most characters of one output that are kept in a file. In any script, that is small enough to read. */
export const KEPT_CHARACTERS = 4_000_000;

/** Stores a text without secrets where the model may read it. Gives the path, or undefined if that failed. */
export type Keep = (text: string) => string | undefined;

function cutNotice(count: number, line: number, path?: string): string {
  const where = path === undefined ? '' : `; grep or read_file them from line ${line} of ${path}`;
  return `[... ${count} characters cut${where} ...]`;
}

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
    const half = Math.ceil(this.capacity / 2);
    const room = half - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * half) this.tail = this.tail.slice(-half);
  }

  /** At most `limit` characters, unless that is too few even to say what was cut. A text that is cut goes to `keep`. */
  text(limit: number = this.capacity, keep?: Keep): string {
    const { kept } = this;
    const most = Math.min(limit, this.capacity);
    if (this.length <= most) return kept;

    const path = keep?.(this.text());
    const half = Math.max(0, Math.floor((most - cutNotice(this.length, most, path).length - 3) / 2));
    const reach = Math.min(LINE_REACH, half / 2);
    let start = kept.slice(0, characterBoundary(kept, half));
    let end = kept.slice(characterBoundary(kept, kept.length - half));
    const lastBreak = start.lastIndexOf('\n');
    if (lastBreak >= start.length - reach) start = start.slice(0, lastBreak + 1);
    const firstBreak = end.indexOf('\n');
    if (firstBreak < reach) end = end.slice(firstBreak + 1);

    const notice = cutNotice(this.length - start.length - end.length, start.split('\n').length, path);
    return `${start}${start.endsWith('\n') ? '' : '\n'}${notice}\n${end}`;
  }
}

/** The same for a text that is already whole. */
export function shorten(text: string, limit: number, keep?: Keep): string {
  const clip = new Clip(Math.max(limit, KEPT_CHARACTERS));
  clip.add(text);
  return clip.text(limit, keep);
}
