// The lines that a run has seen, as two generations of a Bloom filter: fixed in size, and plain JSON.
// About one new line in fifty is taken for seen, which at worst costs a one-line result its credit.

const WORDS = 4096;
const BITS = WORDS * 32;
const LINES_PER_GENERATION = 10_000;
const PROBES = 3;

export interface SeenLines {
  young: number[];
  old: number[];
  size: number;
}

const blank = (): number[] => new Array<number>(WORDS).fill(0);

export const noLines = (): SeenLines => ({ young: blank(), old: [], size: 0 });

/** Adds lines, given as hashes, and answers with those that were new. */
export function addLines(seen: SeenLines, lines: readonly number[]): number[] {
  const unseen: number[] = [];
  for (const line of lines) {
    const { young, old } = seen;
    const stride = (line >>> 15) | 1;
    let inYoung = true;
    let inOld = old.length > 0;
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = (line + probe * stride) & (BITS - 1);
      const index = bit >>> 5;
      const mask = 1 << bit;
      const word = young[index] ?? 0;
      inYoung &&= (word & mask) !== 0;
      inOld &&= ((old[index] ?? 0) & mask) !== 0;
      young[index] = word | mask;
    }
    if (inYoung) continue;
    if (!inOld) unseen.push(line);
    if (++seen.size >= LINES_PER_GENERATION) Object.assign(seen, { old: young, young: blank(), size: 0 });
  }
  return unseen;
}
