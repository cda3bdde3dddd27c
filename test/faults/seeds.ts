import { play } from './play';

/** A run mostly waits, so more play at once than there are cores. */
const AT_ONCE = 4;

export async function playSeeds(first: number, last: number, report = (line: string): unknown => line) {
  const failures: string[] = [];
  const seen: Record<string, number> = {};
  let next = first;
  const work = async () => {
    for (let seed = next++; seed <= last; seed = next++) {
      try {
        const words = await play(seed);
        for (const word of words) seen[word] = (seen[word] ?? 0) + 1;
        report(`seed ${seed}: ${words.join(', ')}`);
      } catch (error) {
        failures.push(`seed ${seed} FAILED: ${error.message}`);
        report(failures.at(-1));
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return { failures, seen };
}
