import * as z from 'zod';
import type { Outcome } from '../protocol/outcome';
import type { ToolContext } from './tool';

/** The most seconds that the model may give a command or a wait. */
export const MAX_TIMEOUT = 3600;
/** Room in a result for the line that says how the command ended. */
const STATUS_ROOM = 200;

export const Timeout = z
  .number()
  .positive()
  .max(MAX_TIMEOUT, `at most ${MAX_TIMEOUT}; the unit is seconds`)
  .optional()
  .describe('Seconds');

export function roomForOutput({ outputLimit }: ToolContext): number {
  return Math.max(1, outputLimit - STATUS_ROOM);
}

/** The output, then `status` in brackets as the last line. */
export function withStatus(output: string, status?: string): string {
  const text = output.trimEnd() || '(no output)';
  return status === undefined ? text : `${text}\n[${status}]`;
}

export function exitOutcome(output: string, code: number, statusOnSuccess?: string): Outcome {
  return code === 0
    ? { kind: 'ok', text: withStatus(output, statusOnSuccess), exit_code: code }
    : { kind: 'error', text: withStatus(output, `exit code ${code}`), exit_code: code };
}

/** For a command that failed, which may have been for want of a withheld variable. */
export function warnOfWithheld(command: string, output: string, { shell, warn }: ToolContext): void {
  const line = shell.withheld.explain(command, output);
  if (line) warn(line);
}

export function cancelledOutcome(output: string): Outcome {
  return { kind: 'cancelled', text: withStatus(output, 'cancelled') };
}
