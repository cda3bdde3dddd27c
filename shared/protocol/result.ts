import * as z from 'zod';
import { Usage } from './messages';
import { Proof } from './proof';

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

export const Result = z.object({
  type: z.literal('result'),
  subtype: Ending,
  is_error: z.boolean(),
  /** The model's last words. */
  result: z.string(),
  /** With an output schema, on success: the answer as a value. */
  structured_output: z.unknown().optional(),
  reason: z.string(),
  session_id: z.string(),
  num_turns: z.number(),
  duration_ms: z.number(),
  usage: Usage,
  /** Null when the model's price is unknown. */
  total_cost_usd: z.number().nullable(),
  files_changed: z.array(z.string()),
  /** Every declared check. `passed` holds for the workspace as the run left it; one not run on it is false. */
  checks: z.array(z.object({ command: z.string(), passed: z.boolean() })),
  /** Missing where another agent ran, and in older journals. */
  proof: Proof.optional(),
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
