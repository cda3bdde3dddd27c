/** Room for the last line, which says how to get the rest. */
const FOOTER_CHARACTERS = 200;

/** The lines of a result, up to a number of lines and of characters. */
export class Listing {
  readonly lines: string[] = [];
  /** Whether a line was turned away. */
  overflowed = false;
  private room: number;

  constructor(
    outputLimit: number,
    private readonly maxLines: number,
  ) {
    this.room = outputLimit - FOOTER_CHARACTERS;
  }

  /** Whether there are characters enough left for all of these. */
  fits(lines: string[]): boolean {
    return lines.join('\n').length < this.room;
  }

  /** False once it is full. */
  add(line: string): boolean {
    this.room -= line.length + 1;
    this.overflowed = this.room < 0 || this.lines.length >= this.maxLines;
    if (!this.overflowed) this.lines.push(line);
    return !this.overflowed;
  }

  text(footer: string | false): string {
    return [...this.lines, ...(footer ? [`[${footer}]`] : [])].join('\n');
  }
}
