import * as z from 'zod';
import { defineTool } from './tool';

export const enterPlanModeTool = defineTool({
  name: 'enter_plan_mode',
  aliases: ['EnterPlanMode'],
  description:
    'Before a large or unclear change: look without changing anything, until the user approves a plan.',
  needsPerson: true,
  needs: 'exit_plan_mode',
  schema: z.object({}),
  access: () => ({ kind: 'bookkeeping' }),
  subject: () => '',
  run: (_args, context) => context.enterPlanMode(),
});
