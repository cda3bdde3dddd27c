import * as z from 'zod';
import { Usage } from './messages';
import { Level, Proof } from './proof';

export const Ending = z.enum([
  'success',
  'error_provider',
  'error_internal',
  'error_stuck',
  'error_blocked',
  'error_unverified',
  'error_budget',
  'error_interrupted',
]);
export type Ending = z.infer<typeof Ending>;

/**
 * Why the model could not be used. `key` is missing, refused or expired; `sign_in` is the same of what a key command
 * or a cloud's login gives. `not_found` is a wrong model name or base URL, and `busy` an overload or a rate limit.
 */
export const Fault = z.enum(['key', 'sign_in', 'not_found', 'unreachable', 'quota', 'busy', 'window']);
export type Fault = z.infer<typeof Fault>;

const FileStat = z.object({
  path: z.string(),
  status: z.enum(['added', 'modified', 'deleted']),
  lines: z.object({ added: z.number(), removed: z.number() }).optional(),
  /** Why `lines` is missing. */
  uncounted: z.enum(['binary', 'too_large', 'not_kept']).optional(),
  /** Before or after the change, so that no view may show its contents. */
  holds_secret: z.boolean().optional(),
});
export type FileStat = z.infer<typeof FileStat>;

/** One try at the task. Its turns, tokens and cost are its own. */
export const Attempt = z.object({
  /** Counted from 1. */
  attempt: z.number(),
  subtype: Ending,
  reason: z.string(),
  model: z.string(),
  level: Level,
  /** Null if a failing check gives no counts, or the checks did not run. */
  failing_tests: z.number().nullable(),
  /** Tests that failed no longer run, or a protected file has changed. */
  dodged: z.boolean(),
  files_changed: z.array(z.string()),
  num_turns: z.number(),
  tokens: z.number(),
  cost_usd: z.number().nullable(),
});
export type Attempt = z.infer<typeof Attempt>;

export const Result = z.object({
  type: z.literal('result'),
  subtype: Ending,
  is_error: z.boolean(),
  /** The model's last words. */
  result: z.string(),
  /** With an output schema, on success: the answer as a value. */
  structured_output: z.unknown().optional(),
  reason: z.string(),
  /** For `error_provider`, where the cause is one of these. */
  fault: Fault.optional(),
  /** The person in the editor chose to stop, with the button or at a pause. */
  by_person: z.boolean().optional(),
  session_id: z.string(),
  num_turns: z.number(),
  duration_ms: z.number(),
  usage: Usage,
  /** Null when the model's price is unknown. */
  total_cost_usd: z.number().nullable(),
  files_changed: z.array(z.string()),
  /** Line counts for those that the model had a hand in. Missing if there are none, and in older journals. */
  diffstat: z.array(FileStat).optional(),
  /** Every declared check. `passed` holds for the workspace as the run left it; one not run on it is false. */
  checks: z.array(z.object({ command: z.string(), passed: z.boolean() })),
  /** Missing where another agent ran, and in older journals. */
  proof: Proof.optional(),
  /** Where more than one was allowed or made. The run leaves the files of the one that is `kept`. */
  attempts: z.array(Attempt.extend({ kept: z.boolean() })).optional(),
  permission_denials: z.array(
    z.object({
      tool_name: z.string(),
      tool_use_id: z.string(),
      tool_input: z.unknown(),
      reason: z.string(),
    }),
  ),
});
export type Result = z.infer<typeof Result>;
