import * as z from 'zod';
import { defineTool } from './tool';

const MAX_TODOS = 100;

export const todoWriteTool = defineTool({
  name: 'todo_write',
  aliases: ['TodoWrite'],
  description: 'Replace your to-do list. For work of several steps only.',
  schema: z.object({
    todos: z
      .array(
        z.object({ content: z.string().min(1), status: z.enum(['pending', 'in_progress', 'completed']) }),
      )
      .max(MAX_TODOS),
  }),
  ignores: ['activeForm', 'id', 'priority'],
  access: () => ({ kind: 'bookkeeping' }),
  subject: ({ todos }) => `${todos.length} ${todos.length === 1 ? 'item' : 'items'}`,
  run: ({ todos }, context) => context.writeTodos(todos),
});
