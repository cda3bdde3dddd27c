// Apart from the figures, so that the pages that draw them need not load zod.
import * as z from 'zod';
import { Level } from '../protocol/proof';
import type { Spend } from './spend';

const SpendSchema: z.ZodType<Spend> = z.object({
  turns: z.number(),
  tokens: z.number(),
  cost: z.number().nullable(),
});
/** Pairs, since a name from outside is no safe key of an object. */
const Counts = z.array(z.tuple([z.string(), z.number()]));
export type Counts = z.infer<typeof Counts>;

export const RunSummary = z.object({
  session: z.string(),
  /** Its place in the session, from 0. */
  run: z.number(),
  task: z.string(),
  /** The result's `subtype`; else `running`, `replay`, `idle` if it is hooked and silent, or `unfinished` if it died without one. */
  ending: z.string(),
  /** Of its proof, if it has one. */
  level: Level.optional(),
  surface: z.string(),
  model: z.string(),
  cwd: z.string(),
  startedAt: z.number().nullable(),
  durationMs: z.number().nullable(),
  spend: SpendSchema,
  withoutProgress: SpendSchema,
  byRule: Counts,
  byTool: Counts,
  /** Reminders whose outcome is known, and those of them that were followed by recovery. */
  reminders: z.number(),
  recoveries: z.number(),
});
export type RunSummary = z.infer<typeof RunSummary>;
