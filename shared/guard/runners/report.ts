// What is known of a test run, and how a reader of one runner's output adds to it.
import type { TestCounts } from '../../protocol/proof';

export type Outcome = keyof TestCounts;

/** A test that is expected to fail, or was deselected, is `skipped`. */
export interface TestReport {
  /** Summed over all runners. Null if the output gives none. */
  counts: TestCounts | null;
  /** The names that the output gives, which may be fewer than it counts. Two tests may share a name. */
  failed: string[];
  passed: string[];
  skipped: string[];
  /** The runner says that it stopped before it had run all tests. */
  stoppedEarly: boolean;
}

export const noReport = (): TestReport => ({
  counts: null,
  failed: [],
  passed: [],
  skipped: [],
  stoppedEarly: false,
});

export function count(report: TestReport, outcome: Outcome, tests: number): void {
  report.counts ??= { passed: 0, failed: 0, skipped: 0 };
  report.counts[outcome] += tests;
}
