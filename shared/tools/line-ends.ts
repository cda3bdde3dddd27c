export const withoutCr = (text: string): string => text.replaceAll('\r\n', '\n');

const terminated = (text: string): string[] => text.match(/\r?\n/g) ?? [];

/** The more common line end, if there is any. */
export function usualLineEnd(text: string): string | undefined {
  if (!text.includes('\r\n')) return text.includes('\n') ? '\n' : undefined;
  const ends = terminated(text);
  return ends.filter((end) => end === '\r\n').length * 2 > ends.length ? '\r\n' : '\n';
}

/**
 * `text` with the line ends of the `old` text that it replaces. Where those are mixed, a line that stays
 * keeps its own. `fallback` serves where `old` has none.
 */
export function withLineEndsOf(old: string, text: string, fallback: string | undefined): string {
  const usual = usualLineEnd(old) ?? fallback;
  if (usual === undefined) return text;
  const oldEnds = terminated(old);
  const oldLines = old.split(/\r?\n/);
  const lines = text.split(/\r?\n/);
  if (new Set(oldEnds).size < 2) return lines.join(usual);

  const endsByLine = new Map<string, string[]>();
  for (const [index, end] of [...oldEnds.entries()].reverse()) {
    const line = oldLines[index] ?? '';
    const ends = endsByLine.get(line) ?? [];
    ends.push(end);
    endsByLine.set(line, ends);
  }
  const endOf = (line: string, index: number): string | undefined =>
    lines.length === oldLines.length ? oldEnds[index] : endsByLine.get(line)?.pop();
  return lines
    .map((line, index) => (index === lines.length - 1 ? line : line + (endOf(line, index) ?? usual)))
    .join('');
}
