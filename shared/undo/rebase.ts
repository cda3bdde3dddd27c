import { differences, joinLines, splitLines } from '../workspace/lines';

const distance = (a: string[], b: string[]): number =>
  differences(a, b).reduce((sum, { from, to, start, end }) => sum + to - from + end - start, 0);

/**
 * Text that was typed into either the `old` or the `current` version of a file, as it would be in the current one.
 * Undefined if it was typed on lines in which they differ.
 */
export function rebase(typed: string, old: string, current: string): string | undefined {
  const [mine, base, theirs] = [splitLines(typed), splitLines(old), splitLines(current)];
  if (distance(theirs, mine) < distance(base, mine)) return typed;
  const editsTo = (lines: string[]): { from: number; to: number; lines: string[] }[] =>
    differences(base, lines).map(({ from, to, start, end }) => ({
      from,
      to,
      lines: lines.slice(start, end),
    }));
  const edits = [...editsTo(theirs), ...editsTo(mine)].sort((a, b) => a.from - b.from || a.to - b.to);
  if (edits.some(({ from }, at) => from < (edits[at - 1]?.to ?? 0))) return undefined;
  return joinLines(
    edits.reduceRight((all, { from, to, lines }) => all.toSpliced(from, to - from, ...lines), base),
  );
}
