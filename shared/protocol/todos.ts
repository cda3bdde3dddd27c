import * as z from 'zod';

export const Todo = z.object({
  content: z.string(),
  status: z.enum(['pending', 'in_progress', 'completed']),
  /** The receipt that closed the item, in words. A completed item without one is only claimed. */
  evidence: z.string().optional(),
});
export type Todo = z.infer<typeof Todo>;

export interface Evidence {
  command?: string;
  path?: string;
}
