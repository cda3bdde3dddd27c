import { Listing } from './listing';
import { fold, hiddenDifferences } from './look-alikes';
import { linesOf, MAX_LINE_CHARACTERS, numbered } from './text-file';

const MAX_LINES_SHOWN = 20;
/** The most characters that are searched for hidden differences. */
const MAX_COMPARED = 100_000;
/** A stretch is near if it has this share of the triples of characters that were asked for. */
const MIN_LIKENESS = 0.5;
const BUCKETS = 2 ** 18;

/** The first and the last of a run of characters or lines. */
type Span = [number, number];

/** Why `wanted` is not in `text`, with the nearest lines, so that the next try can match. */
export function explainMiss(text: string, wanted: string, outputLimit: number): string {
  const unnumbered = wanted.replace(/^ *\d+\t/gm, '');
  if (unnumbered !== '' && text.includes(unnumbered)) {
    return 'Leave out the line numbers and tabs that read_file puts in front.';
  }
  const [folded, wantedLines] = [linesOf(fold(text)), linesOf(fold(wanted))];
  const [whole, target] = [folded.join(''), wantedLines.join('')];
  const at = target === '' ? -1 : whole.indexOf(target);
  const span: Span | undefined = at === -1 ? likeliest(whole, target) : [at, at + target.length - 1];
  const place = span ? span.map((offset) => lineAt(folded, offset)) : aroundAnchor(folded, wantedLines);
  const [first, last] = place;
  if (first === undefined || last === undefined) return 'Read the file again and copy the text exactly.';

  const near = linesOf(text).slice(first, last + 1);
  const listing = new Listing(outputLimit / 2, MAX_LINES_SHOWN);
  const width = Math.min(MAX_LINE_CHARACTERS, Math.floor(outputLimit / 4));
  near.every((line, index) => listing.add(numbered(line, first + index, width)));
  const shown = listing.text(listing.overflowed && `Read on from line ${first + listing.lines.length + 1}.`);
  const hidden = hiddenDifferences(near.join('\n').slice(0, MAX_COMPARED), wanted.slice(0, MAX_COMPARED));
  const lead =
    at === -1
      ? 'The nearest lines are:'
      : 'Only whitespace or look-alike characters differ from these lines. Copy them exactly:';
  return `${[...hidden, lead].join(' ')}\n${shown}`;
}

const tripleAt = (text: string, at: number): number =>
  (text.charCodeAt(at) * 16_129 + text.charCodeAt(at + 1) * 127 + text.charCodeAt(at + 2)) % BUCKETS;

/** The stretch of `text` that shares the most triples with `target`, found in one pass. */
function likeliest(text: string, target: string): Span | undefined {
  const width = target.length - 2;
  if (width < 1) return undefined;
  const lacking = new Int32Array(BUCKETS);
  const change = (triple: number, by: number): number => (lacking[triple] = (lacking[triple] ?? 0) + by);
  for (let at = 0; at < width; at++) change(tripleAt(target, at), 1);
  const asked = lacking.slice();
  let [shared, most, last] = [0, 0, 0];
  for (let at = 0; at < text.length - 2; at++) {
    if (at >= width && change(tripleAt(text, at - width), 1) > 0) shared--;
    if (change(tripleAt(text, at), -1) >= 0) shared++;
    if (shared > most) [most, last] = [shared, at];
  }
  if (most < width * MIN_LIKENESS) return undefined;
  let first = Math.max(last - width + 1, 0);
  while (asked[tripleAt(text, first)] === 0) first++;
  return [first, last + 2];
}

/** Of the lines that the file has too, the longest is the likeliest to mark the place that was meant. */
function aroundAnchor(lines: string[], wanted: string[]): Span | [] {
  const asked = new Set(wanted);
  const [anchor] = lines.filter((line) => line !== '' && asked.has(line)).sort((a, b) => b.length - a.length);
  if (!anchor) return [];
  const first = lines.indexOf(anchor) - wanted.indexOf(anchor);
  return [Math.max(first, 0), first + wanted.length - 1];
}

function lineAt(lines: string[], offset: number): number {
  let end = 0;
  return lines.findIndex((line) => (end += line.length) > offset);
}
