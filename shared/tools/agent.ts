import * as z from 'zod';
import { defineTool } from './tool';

export const agentTool = defineTool({
  name: 'agent',
  aliases: ['Agent', 'Task'],
  description: 'Give a self-contained job to a subagent, which sees only the prompt. Returns its report.',
  schema: z.object({ prompt: z.string().trim().min(1) }),
  ignores: ['subagent_type', 'model', 'effort', 'team_name', 'name', 'run_in_background'],
  access: () => ({ kind: 'agent' }),
  subject: ({ prompt }) => prompt,
  run: ({ prompt }, context) => context.delegate(prompt),
});
