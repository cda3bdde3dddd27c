import { diffArrays } from 'diff';

/** Past this many changed lines, all from the first difference to the last counts as one change. */
const MAX_EDIT_LINES = 2000;

/** Each line with its own end. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const withoutEnd = (line: string): string => line.replace(/\r?\n$/, '');

/** The line end that all of a text's lines share, if there is one. */
export function sharedEnd(text: string): string | undefined {
  const crlf = text.includes('\r\n');
  if (crlf === /(?<!\r)\n/.test(text)) return undefined;
  return crlf ? '\r\n' : '\n';
}

/** A line that was the file's last gets an end when another now follows it. */
export function joinLines(lines: string[]): string {
  const end = sharedEnd(lines.join('')) ?? '\n';
  return lines
    .map((line, at) => (line.endsWith('\n') || at === lines.length - 1 ? line : line + end))
    .join('');
}

/** Lines `from` up to `to` of the old text became lines `start` up to `end` of the new. */
export interface Difference {
  from: number;
  to: number;
  start: number;
  end: number;
}

export function differences(old: string[], next: string[]): Difference[] {
  const most = Math.min(old.length, next.length);
  let head = 0;
  while (head < most && old[head] === next[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const whole = { from: head, to: old.length - tail, start: head, end: next.length - tail };
  if (head + tail === most) return old.length === next.length ? [] : [whole];
  const parts = diffArrays(old.slice(head, whole.to), next.slice(head, whole.end), {
    maxEditLength: MAX_EDIT_LINES,
  });
  if (!parts) return [whole];
  const found: Difference[] = [];
  let [from, start] = [head, head];
  for (const { added, removed, count } of parts) {
    const [to, end] = [from + (added ? 0 : count), start + (removed ? 0 : count)];
    if (added || removed) {
      const last = found.at(-1);
      if (last?.to === from && last.end === start) Object.assign(last, { to, end });
      else found.push({ from, to, start, end });
    }
    [from, start] = [to, end];
  }
  return found;
}
