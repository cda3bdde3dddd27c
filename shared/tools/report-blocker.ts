import * as z from 'zod';
import { defineTool } from './tool';

export const reportBlockerTool = defineTool({
  name: 'report_blocker',
  aliases: [],
  description: 'End the work because the task cannot be done. Use it rather than weaken a test or a check.',
  schema: z.object({
    reason: z.string().trim().min(1).describe('What blocks you, and what a person should do'),
  }),
  access: () => ({ kind: 'bookkeeping' }),
  subject: ({ reason }) => reason,
  run: ({ reason }, context) => context.reportBlocker(reason),
});
