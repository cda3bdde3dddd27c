/** Longer than any name of ours, and short enough to compare quickly. */
const MAX_LENGTH = 64;

const plain = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const above = row;
    row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const changed = (above[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      row.push(Math.min(changed, (above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1));
    }
  }
  return row[b.length] ?? 0;
}

/** The name that `typed` most likely misspells, if any is close. Of equals, the first. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  if (typed.length > MAX_LENGTH) return undefined;
  let best: string | undefined;
  let least = typed.length < 4 ? 2 : 3;
  for (const name of names) {
    const distance = editDistance(plain(typed), plain(name));
    if (distance < least) [best, least] = [name, distance];
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(name: string | undefined): string {
  return name === undefined ? '' : ` Did you mean ${name}?`;
}
