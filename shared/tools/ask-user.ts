import * as z from 'zod';
import { defineTool } from './tool';

export const askUserTool = defineTool({
  name: 'ask_user',
  aliases: ['AskUserQuestion'],
  description:
    'Ask the user something that only they can decide. They may pick an option or write an answer.',
  needsPerson: true,
  schema: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).max(8).optional() }),
  ignores: ['header'],
  access: () => ({ kind: 'bookkeeping' }),
  subject: ({ question }) => question,
  run: ({ question, options = [] }, context) => context.ask({ question, options }),
});
