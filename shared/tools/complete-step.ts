import * as z from 'zod';
import { defineTool } from './tool';

export const completeStepTool = defineTool({
  name: 'complete_step',
  aliases: [],
  description:
    'Close a to-do item. Evidence is a command that succeeded, or a file you wrote, since you added it.',
  schema: z.object({
    step: z.string().describe("The item's content"),
    evidence: z.object({ command: z.string().optional(), path: z.string().optional() }),
  }),
  access: () => ({ kind: 'bookkeeping' }),
  subject: ({ step }) => step,
  run: ({ step, evidence }, context) => context.completeStep(step, evidence),
});
