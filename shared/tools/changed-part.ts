const BLOCK = 4096;
export const CONTEXT_LINES = 3;

/** The lines in which two texts differ, with a few on either side. */
export interface ChangedPart {
  before: string;
  after: string;
  /** How many lines come before it. */
  skipped: number;
}

/** Lets the work on a small edit stay small, however large the file. */
export function changedPart(before: string, after: string): ChangedPart {
  const most = Math.min(before.length, after.length);
  let start = sharedLength(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  const last = (text: string, from: number, to: number): string =>
    text.slice(text.length - to, text.length - from);
  const tail = sharedLength(most - start, (from, to) => last(before, from, to) === last(after, from, to));
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 0 ? before.lastIndexOf('\n', start - 1) : -1;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  return {
    before: before.slice(start + 1, end),
    after: after.slice(start + 1, end + after.length - before.length),
    skipped: lineEndsBefore(before, start + 1),
  };
}

function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const step of [BLOCK, 1])
    while (length + step <= most && isSame(length, length + step)) length += step;
  return length;
}

export function lineEndsBefore(text: string, position: number): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < position; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
