import { Listing } from './listing';
import { sliceWhole } from './text-file';
import type { ToolContext } from './tool';

const MAX_MATCHES = 200;
const MAX_CONTEXT_LINES = 100;
const MAX_EXCERPT_CHARACTERS = 300;

const bounded = (lines: number): number => Math.min(Math.max(Math.floor(lines), 0), MAX_CONTEXT_LINES);

function excerpt(line: string, at: number): string {
  if (line.length <= MAX_EXCERPT_CHARACTERS) return line;
  const start = Math.max(at - MAX_EXCERPT_CHARACTERS / 3, 0);
  const end = start + MAX_EXCERPT_CHARACTERS;
  return `${start > 0 ? '…' : ''}${sliceWhole(line, start, end)}${end < line.length ? '…' : ''}`;
}

/** Matches as grep prints them: `path:7:match`, `path-8-context`, and `--` between hunks that do not touch. */
export class Hunks {
  readonly listing: Listing;
  /** Whether something was left out. */
  isFull = false;
  private matches = 0;
  private readonly before: number;
  private readonly after: number;

  constructor(
    private readonly context: ToolContext,
    before: number,
    after: number,
  ) {
    this.listing = new Listing(context.outputLimit, Infinity);
    [this.before, this.after] = [bounded(before), bounded(after)];
  }

  /** Adds one file's matches. False once it is full. */
  add(name: string | undefined, lines: string[], regex: RegExp): boolean {
    const { listing, before, after } = this;
    const row = (index: number, at = -1): string => {
      const mark = at === -1 ? '-' : ':';
      // Masked first, since a cut could leave half of a secret.
      const text = excerpt(this.context.redact(lines[index] ?? ''), at);
      return `${name === undefined ? '' : name + mark}${index + 1}${mark}${text}`;
    };
    let [lastShown, lastMatch] = [-Infinity, -Infinity];
    this.isFull = !lines.every((line, index) => {
      const at = line.search(regex);
      if (at === -1 && index > lastMatch + after) return true;
      if (at !== -1) {
        if (++this.matches > MAX_MATCHES) return false;
        const first = Math.max(index - before, lastShown + 1, 0);
        const lead = Array.from({ length: index - first }, (_, step) => row(first + step));
        const isEmpty = listing.lines.length === 0;
        if (before + after > 0 && !isEmpty && first > lastShown + 1) lead.unshift('--');
        const fits = (): boolean => listing.fits([...lead, row(index, at)]);
        // Context must not crowd out the only match.
        while (isEmpty && lead.length > 0 && !fits()) lead.shift();
        if (!fits()) return false;
        for (const each of lead) listing.add(each);
        lastMatch = index;
      }
      lastShown = index;
      return listing.add(row(index, at));
    });
    return !this.isFull;
  }
}
