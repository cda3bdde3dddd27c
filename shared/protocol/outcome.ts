import * as z from 'zod';
import { Image } from './messages';

export const PermissionMode = z.enum(['default', 'accept-edits', 'plan', 'bypass']);
export type PermissionMode = z.infer<typeof PermissionMode>;

export const Refusal = z.object({
  source: z.enum(['permission', 'plan_mode', 'hook', 'guard', 'person']),
  /** What refused, the same however the call or the message is worded. */
  rule: z.string(),
});
export type Refusal = z.infer<typeof Refusal>;

/** A version of a file that the model was shown, or made itself. */
export const Sighting = z.object({
  path: z.string(),
  hash: z.string(),
  /** Set for a read: the lines shown, counted from 1. */
  lines: z.object({ first: z.number(), last: z.number(), total: z.number() }).optional(),
});
export type Sighting = z.infer<typeof Sighting>;

/** How one call ended. The kind is host state: nothing is ever decided by searching `text`. */
export const Outcome = z.object({
  kind: z.enum(['ok', 'error', 'blocked', 'cancelled']),
  /** What the model is told. */
  text: z.string(),
  images: z.array(Image).optional(),
  /** Set when blocked. */
  refusal: Refusal.optional(),
  /** Set for a command that exited. */
  exit_code: z.number().optional(),
  /** A unified diff of a file tool's change, for people only. */
  diff: z.string().optional(),
  seen: z.array(Sighting).optional(),
  /** The person's own words in `text`, for people only: an answer, a reason for rejecting, or comments on a plan. */
  said: z.object({ text: z.string(), images: z.number() }).optional(),
});
export type Outcome = z.infer<typeof Outcome>;

export const Actor = z.enum(['model', 'check', 'hook', 'person', 'unknown']);
export type Actor = z.infer<typeof Actor>;

/** One path's change. Contents are named by their hash; `null` is no file: nothing, or a folder. */
export const FileChange = z.object({
  /** Relative to the workspace, with forward slashes. Absolute for a file tool's write outside it. */
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** Kind and permissions, as `stat` gives them. Unset where nothing is, and in journals that name no actor. */
  before_mode: z.number().optional(),
  after_mode: z.number().optional(),
  /** Unset means the model. */
  actor: Actor.optional(),
  /** For an `unknown` actor: whose work was under way, if anyone's. */
  during: Actor.optional(),
  /** Where the file was before; `null` for a place that is not tracked. */
  moved_from: z.string().nullable().optional(),
});
export type FileChange = z.infer<typeof FileChange>;
