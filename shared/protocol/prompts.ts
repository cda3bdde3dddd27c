import * as z from 'zod';
import type { Image } from './messages';

export interface CallToApprove {
  agent: string;
  callId: string;
  tool: string;
  subject: string;
  /** Why the policy asks. */
  reason: string;
  /** Allow rules that would cover this call from now on. With none, it can be allowed only once. */
  rules: string[];
}

/** Something that a run is waiting for a person to decide. */
export type Prompt = { id: number } & (
  | { kind: 'question'; question: string; options: string[] }
  /** `isEdit`: the diff editor can show it. */
  | (CallToApprove & { kind: 'approval'; isEdit: boolean })
  | { kind: 'plan'; plan: string }
  | { kind: 'pause'; reason: string }
);

/**
 * A question takes `text`. An approval takes `once`, `session`, `always` or `reject` (with a reason).
 * A plan takes `approve` or `send_back` (with comments). A pause takes `continue`, `hint` (with text), `rescue`,
 * `retry` (with the files taken back) or `stop`.
 */
export const Answer = z.object({
  choice: z.enum([
    'text',
    'once',
    'session',
    'always',
    'reject',
    'approve',
    'send_back',
    'continue',
    'hint',
    'rescue',
    'retry',
    'stop',
  ]),
  text: z.string().default(''),
});
export type Answer = z.output<typeof Answer> & { images?: Image[] };
