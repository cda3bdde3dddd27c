// Apart from the figures, so that the pages that draw them need not load zod.
import * as z from 'zod';
import { Level } from '../protocol/proof';
import type { Spend } from './spend';

const SpendSchema: z.ZodType<Spend> = z.object({
  turns: z.number(),
  tokens: z.number(),
  cost: z.number().nullable(),
  estimated: z.number().optional(),
  unpriced: z.number().optional(),
  unmetered: z.number().optional(),
});
/** Pairs, since a name from outside is no safe key of an object. */
const Counts = z.array(z.tuple([z.string(), z.number()]));
export type Counts = z.infer<typeof Counts>;

export const RunSummary = z.object({
  session: z.string(),
  /** Its place in the session, from 0. Runs that were gone back on keep theirs. */
  run: z.number(),
  task: z.string(),
  /** The path that it was read from, unless that is a plain journal, whose name is `session`. */
  file: z.string().optional(),
  /**
   * The result's `subtype`; else `running`, `paused`, `replay`, `idle` if it is hooked and silent, or `interrupted`
   * if it died without one. `endingOf` gives what people see.
   */
  ending: z.string(),
  /** It has no result, and the guard's last act was a pause. */
  atPause: z.literal(true).optional(),
  /** In a replay: where the guard would have ended it. */
  stop: z.object({ turn: z.number(), rule: z.string() }).optional(),
  /** How much of it a rewind left behind. It still counts in every figure. */
  goneBack: z.enum(['all', 'part']).optional(),
  /** Empty if it was not recorded. */
  guardMode: z.string(),
  /** Of its proof, if it has one. */
  level: Level.optional(),
  surface: z.string(),
  model: z.string(),
  cwd: z.string(),
  startedAt: z.number().nullable(),
  durationMs: z.number().nullable(),
  spend: SpendSchema,
  withoutProgress: SpendSchema,
  /** In a replay: from a stop to the person's next message. None of it is in `withoutProgress`. */
  afterStop: SpendSchema,
  byRule: Counts,
  byTool: Counts,
  /** Reminders whose outcome is known, and those of them that were followed by recovery. */
  reminders: z.number(),
  recoveries: z.number(),
});
export type RunSummary = z.infer<typeof RunSummary>;
