import * as z from 'zod';
import {
  cancelledOutcome,
  exitOutcome,
  roomForOutput,
  Timeout,
  warnOfWithheld,
  withStatus,
} from './command-outcome';
import { defineTool, failed, ok } from './tool';

export const jobTool = defineTool({
  name: 'job',
  aliases: [],
  needs: 'bash',
  description: 'Wait for a background job to exit or print `until`, or stop it. Returns new output.',
  schema: z.object({
    id: z.coerce.number(),
    until: z.string().optional(),
    timeout: Timeout,
    stop: z.boolean().optional(),
  }),
  access: () => ({ kind: 'job' }),
  subject: ({ id, stop }) => `${stop ? 'stop' : 'wait for'} ${id}`,
  async run({ id, until, timeout, stop }, context) {
    const { shell, signal, onOutput } = context;
    const outputLimit = roomForOutput(context);
    const { state, ending, output } = stop
      ? await shell.stopJob(id, outputLimit)
      : await shell.waitForJob(id, { signal, timeout, until, outputLimit, onOutput });
    const say = (status: string): string => withStatus(output, `job ${id} ${status}`);

    if (state === 'cancelled') return cancelledOutcome(output);
    if (state === 'matched') return ok(say('is running'));
    if (!ending) return ok(say(`is still running after a wait of ${timeout ?? shell.defaultTimeout} s`));
    if (ending.exitCode || ending.ended === 'timeout')
      warnOfWithheld(shell.commandOfJob(id), output, context);
    if (ending.exitCode !== undefined) return exitOutcome(output, ending.exitCode, `job ${id} finished`);
    return ending.ended === 'timeout' ? failed(say('was ended by its timeout')) : ok(say('was stopped'));
  },
});
