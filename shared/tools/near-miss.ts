import { Listing } from './listing';
import { linesOf, MAX_LINE_CHARACTERS, numbered } from './text-file';

const MAX_LINES_SHOWN = 20;

const squeeze = (line: string): string => line.replace(/\s+/g, '');

/** Why `wanted` is not in `text`, with the nearest lines, so that the next try can match. */
export function explainMiss(text: string, wanted: string, outputLimit: number): string {
  const unnumbered = wanted.replace(/^ *\d+\t/gm, '');
  if (unnumbered !== '' && text.includes(unnumbered)) {
    return 'Leave out the line numbers and tabs that read_file puts in front.';
  }
  const lines = linesOf(text);
  const squeezed = lines.map(squeeze);
  const show = (first: number, last: number): string => {
    const listing = new Listing(outputLimit / 2, MAX_LINES_SHOWN);
    lines
      .slice(first, last + 1)
      .every((line, index) => listing.add(numbered(line, first + index, MAX_LINE_CHARACTERS)));
    return listing.text(listing.overflowed && `Read on from line ${first + listing.lines.length + 1}.`);
  };

  const target = squeeze(wanted);
  const at = target === '' ? -1 : squeezed.join('').indexOf(target);
  if (at !== -1) {
    const near = show(lineAt(squeezed, at), lineAt(squeezed, at + target.length - 1));
    return `Only whitespace differs from these lines. Copy them exactly:\n${near}`;
  }
  // The longest line is the likeliest to mark the place that was meant.
  const present = new Set(squeezed);
  const wantedLines = linesOf(wanted).map(squeeze);
  const [anchor] = wantedLines.filter((line) => present.has(line)).sort((a, b) => b.length - a.length);
  if (!anchor) return 'Read the file again and copy the text exactly.';
  const first = squeezed.indexOf(anchor) - wantedLines.indexOf(anchor);
  return `The nearest lines are:\n${show(Math.max(first, 0), first + wantedLines.length - 1)}`;
}

function lineAt(lines: string[], offset: number): number {
  let end = 0;
  return lines.findIndex((line) => (end += line.length) > offset);
}
