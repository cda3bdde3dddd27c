import * as z from 'zod';

/** From best to worst. */
export const Level = z.enum(['proven', 'passing', 'doubtful', 'failing', 'unchecked']);
export type Level = z.infer<typeof Level>;

export const TestCounts = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
export type TestCounts = z.infer<typeof TestCounts>;

/** `tests` is null where the output gives no counts. */
const CheckRun = z.object({ passed: z.boolean(), tests: TestCounts.nullable() });
export type CheckRun = z.infer<typeof CheckRun>;

const Concern = z.object({
  kind: z.enum(['tests_dropped', 'tests_changed', 'check_changed', 'silenced', 'flaky']),
  paths: z.array(z.string()),
  message: z.string(),
});
export type Concern = z.infer<typeof Concern>;

/** How far a run's "done" can be believed. */
export const Proof = z.object({
  level: Level,
  /** A run is null if it was not made. */
  checks: z.array(z.object({ command: z.string(), before: CheckRun.nullable(), after: CheckRun.nullable() })),
  concerns: z.array(Concern),
  /** What a reviewer should know, but is no concern. */
  notes: z.array(z.string()),
  /** The changed files that are tests, and those that say how a check runs. Absent if there is no check. */
  changed: z.object({ tests: z.array(z.string()), recipes: z.array(z.string()) }).optional(),
});
export type Proof = z.infer<typeof Proof>;
