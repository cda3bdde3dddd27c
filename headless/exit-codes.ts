import { constants } from 'node:os';
import type { Ending } from '../shared/protocol/result';

export const EXIT_FAULT = 1;
export const EXIT_USAGE = 2;

/** `isVerdict`: the run worked and judged the task, which is what `--exit-zero` forgives. */
export const ENDINGS: Record<Ending, { code: number; label: string; isVerdict?: true }> = {
  success: { code: 0, label: 'Finished' },
  error_provider: { code: EXIT_FAULT, label: 'The model failed' },
  error_internal: { code: EXIT_FAULT, label: 'Internal error' },
  error_stuck: { code: 3, label: 'Stuck', isVerdict: true },
  error_blocked: { code: 4, label: 'Blocked', isVerdict: true },
  error_unverified: { code: 5, label: 'Not verified', isVerdict: true },
  error_budget: { code: 6, label: 'Out of budget', isVerdict: true },
  error_interrupted: { code: 130, label: 'Stopped' },
};

export function exitCodeOf(ending: Ending, exitZero: boolean, signal?: NodeJS.Signals): number {
  // As a shell reports death by that signal.
  if (ending === 'error_interrupted' && signal)
    return 128 + ((constants.signals[signal] as number | undefined) ?? 0);
  return exitZero && ENDINGS[ending].isVerdict ? 0 : ENDINGS[ending].code;
}
