import * as z from 'zod';
import { COLUMNS } from '../../shared/views/sorting';
import type { RunReport, RunSummary } from '../../shared/views/summary';
import type { StepDetail } from '../../shared/views/timeline';

/** An id becomes part of a file's name. */
const session = z.string().regex(/^[^/\\\0]+$/);
/** Left out, it is the session's latest run, whichever that comes to be. */
const run = z.int().nonnegative().optional();

export const Route = z.discriminatedUnion('page', [
  z.object({ page: z.literal('runs') }),
  z.object({ page: z.literal('editor'), run }),
  z.object({ page: z.literal('stored'), session, run }),
  z.object({ page: z.literal('file'), path: z.string(), run }),
  /** `place` is that of the run among the file's. */
  z.object({ page: z.literal('transcript'), path: z.string(), place: z.int().nonnegative(), run }),
]);
export type Route = z.infer<typeof Route>;

const Filter = z.object({
  text: z.string(),
  surface: z.string(),
  ending: z.string(),
  rule: z.string(),
  tool: z.string(),
});

const Sort = z.object({ column: z.enum(COLUMNS), isDescending: z.boolean() });

export const ToHost = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  /** The first page since `ready` is on the screen. */
  z.object({ type: z.literal('drawn') }),
  z.object({ type: z.literal('showRuns') }),
  z.object({ type: z.literal('showRun'), session, run }),
  /** Another run of the session on show. */
  z.object({ type: z.literal('turnTo'), run }),
  z.object({ type: z.literal('details'), request: z.int(), steps: z.array(z.int().nonnegative()) }),
  z.object({ type: z.literal('export'), format: z.enum(['json', 'csv']), filter: Filter, sort: Sort }),
  z.object({ type: z.literal('openJournal') }),
  z.object({ type: z.literal('openChat') }),
]);
export type ToHost = z.infer<typeof ToHost>;

export type Page =
  /** `pending` journals have yet to be read in full. */
  | { kind: 'runs'; runs: RunSummary[]; pending: number; problems: string[] }
  | { kind: 'run'; report: RunReport; runCount: number; problems: string[] }
  | { kind: 'notice'; text: string };

export type ToView =
  { type: 'page'; route: Route; page: Page } | { type: 'details'; request: number; details: StepDetail[] };
