import * as z from 'zod';
import { defineTool } from './tool';

export const exitPlanModeTool = defineTool({
  name: 'exit_plan_mode',
  aliases: ['ExitPlanMode'],
  description: "In plan mode: submit your plan for the user's approval.",
  needsPerson: true,
  schema: z.object({
    plan: z.string().trim().min(1).describe('Markdown, with each command to run in backticks'),
  }),
  ignores: ['allowedPrompts'],
  access: () => ({ kind: 'bookkeeping' }),
  subject: ({ plan }) => plan.replace(/^[#\s]+|\n.*/gs, ''),
  run: ({ plan }, context) => context.submitPlan(plan),
});
