import * as z from 'zod';
import { rename } from './arguments';
import {
  cancelledOutcome,
  exitOutcome,
  MAX_TIMEOUT,
  roomForOutput,
  Timeout,
  warnOfWithheld,
  withStatus,
} from './command-outcome';
import { commandWritesMask, MASK_ADVICE } from './masks';
import { defineTool, failed, ok } from './tool';

export const bashTool = defineTool({
  name: 'bash',
  aliases: ['Bash'],
  description: 'Run a command in a new shell at the workspace root. No stdin.',
  schema: z.object({
    command: z.string(),
    timeout: Timeout,
    background: z.boolean().optional().describe('Return a job id at once'),
  }),
  ignores: ['dangerouslyDisableSandbox'],
  translate: (fields) => rename(fields, 'run_in_background', 'background'),
  access: ({ command }) => ({ kind: 'command', command }),
  subject: ({ command }) => command,
  async run({ command, timeout, background }, context) {
    const { shell, signal, onOutput } = context;
    if (command.trim() === '') return failed('The command is empty.');
    if (commandWritesMask(command, context)) return failed(`Not run. ${MASK_ADVICE}`);
    if (background) {
      const id = await shell.startJob(command, timeout);
      return ok(`Started job ${id}. Use the job tool to wait for it or stop it.`);
    }
    const outputLimit = roomForOutput(context);
    const { ended, exitCode, output } = await shell.run(command, {
      signal,
      timeout,
      outputLimit,
      onOutput,
      keepCut: true,
    });
    if (exitCode !== 0 && ended !== 'cancelled') warnOfWithheld(command, output, context);
    if (exitCode !== undefined) return exitOutcome(output, exitCode);
    if (ended === 'cancelled') return cancelledOutcome(output);
    const advice = `If it needs longer, raise timeout (at most ${MAX_TIMEOUT}); for a server or watcher, set background`;
    return failed(withStatus(output, `timed out after ${timeout ?? shell.defaultTimeout} s. ${advice}`));
  },
});
