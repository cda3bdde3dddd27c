import type { CallToolResult } from '@modelcontextprotocol/client';
import type { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';

/** How long a server has to acknowledge that a task is no longer wanted. */
const CANCEL_MS = 1000;

/** Waits for the task with which a server answered a call. One that is given up is cancelled. */
export async function resultOfTask(
  tasks: TasksClientExtension,
  id: string,
  signal: AbortSignal | undefined,
): Promise<CallToolResult> {
  const task = await tasks
    .waitFor(id, {
      signal,
      onUpdate({ status }) {
        if (status === 'input_required') throw new Error('Its task asks for input, which is not supported.');
      },
    })
    .catch(async (error: unknown) => {
      await tasks.cancel(id, { timeout: CANCEL_MS }).catch(() => undefined);
      throw error;
    });
  if (task.status === 'completed') return { content: [], ...task.result };
  throw new Error(task.status === 'failed' ? task.error.message : 'It cancelled the task.');
}
