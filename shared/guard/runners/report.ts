// What is known of a test run, and how the reader of a runner's output adds to it.
import type { TestCounts } from '../../protocol/proof';

export type Outcome = keyof TestCounts;

/** A test that is expected to fail, or was deselected, is `skipped`. */
export interface TestReport {
  /** Summed over all runners, with a file that did not load as one failure. Null if the output gives none. */
  counts: TestCounts | null;
  /**
   * The tests that the output names, which may be only some of those it counts. Two tests may share a name.
   * A file that did not load goes by its path. A hook is not listed.
   */
  failed: string[];
  passed: string[];
  skipped: string[];
  /** The runner says that it stopped before it had run all tests. */
  stoppedEarly: boolean;
  /** How many of the failures are of a file or a hook, and so become no passing test once they are mended. */
  outsideTests?: number;
  /** The runner counts only when something fails, as Gradle does, so a passing run will give no counts. */
  silentOnSuccess?: true;
}

export interface Line {
  indent: number;
  /** Without colours, or space at either end. */
  text: string;
}

export interface Runner {
  /** Found in any output that `read` can use. It spares reading the rest. */
  hint: RegExp;
  /** Takes time in proportion to the text: a pattern starts at `^`, and no two of its repeats compete for a character. */
  read(lines: Line[], tally: Tally): void;
}

export const noCounts = (): TestCounts => ({ passed: 0, failed: 0, skipped: 0 });

const WORDS: [RegExp, Outcome][] = [
  [/^(?:pass|ok|succeeded)/i, 'passed'],
  [/^(?:fail|error|cancelled|timed|unexpected)/i, 'failed'],
  [/^(?:skip|pending|todo|ignored|filtered|deselected|xfail|xpass|expected|known)/i, 'skipped'],
];

/** What a runner means by a word such as "ok", "FAILED" or "xfailed". */
export const outcomeOf = (word = ''): Outcome | undefined => WORDS.find(([words]) => words.test(word))?.[1];

/** The counts in such as "3 passed, 1 failed". */
export function countsIn(summary: string): TestCounts {
  const counts = noCounts();
  for (const [, tests, word] of summary.matchAll(/\b(\d+) (?:tests? )?([a-z]+)/g)) {
    const outcome = outcomeOf(word);
    if (outcome) counts[outcome] += Number(tests);
  }
  return counts;
}

export const total = ({ passed, failed, skipped }: TestCounts): number => passed + failed + skipped;

export class Tally {
  counts: TestCounts | null = null;
  /** How many of the failures are of a file that did not load, and how many of a hook. */
  broken = 0;
  hooks = 0;
  /** Failures in a run that gives no counts. Zero for such a run that passed. */
  uncounted?: number;
  stoppedEarly = false;
  silentOnSuccess = false;
  private readonly names: Record<Outcome, string[]> = { passed: [], failed: [], skipped: [] };
  private readonly named = new Set<string>();

  count({ passed = 0, failed = 0, skipped = 0 }: Partial<TestCounts>): void {
    this.counts ??= noCounts();
    this.counts.passed += Math.max(0, passed);
    this.counts.failed += failed;
    this.counts.skipped += skipped;
  }

  name(outcome: Outcome | undefined, name: string | undefined): void {
    if (outcome && name) this.names[outcome].push(name);
  }

  /** For a test that the runner may name twice. `id` tells it from others of that name. */
  nameOnce(outcome: Outcome | undefined, name: string | undefined, id = name): void {
    if (!outcome || id === undefined || this.named.has(outcome + id)) return;
    this.named.add(outcome + id);
    this.name(outcome, name);
  }

  /** Undefined unless something failed or passed. */
  failures(): number | undefined {
    const failed = (this.counts?.failed ?? 0) + (this.uncounted ?? 0);
    return failed > 0 || this.counts?.passed || this.uncounted === 0 ? failed : undefined;
  }

  report(): TestReport {
    const { counts, names, stoppedEarly, silentOnSuccess, uncounted = 0 } = this;
    const outsideTests = this.broken + this.hooks;
    return {
      counts: counts && { ...counts, failed: counts.failed + uncounted },
      ...names,
      stoppedEarly,
      ...(outsideTests > 0 && { outsideTests }),
      ...(silentOnSuccess && { silentOnSuccess }),
    };
  }
}
