import type { ReadBatch } from './reading';

/**
 * Leave to end with a report of the blocker, where readiness would ask for work that cannot be done.
 * `obstructed`: errors or host refusals armed it, and nothing but bookkeeping has succeeded since.
 */
export type Pass = 'none' | 'armed' | 'obstructed';

/** `armedBy` is what fired in this batch: errors and host refusals, or the guard's own refusal. */
export function nextPass(pass: Pass, { steps }: ReadBatch, armedBy: 'blocker' | 'guard' | undefined): Pass {
  if (armedBy === 'blocker') return 'obstructed';
  const successes = steps.filter(({ status, role }) => status === 'success' && role !== 'bookkeeping');
  const revoked = successes.some(
    ({ outcome, role, before, after }) =>
      (outcome === 'ok' && (role === 'write' || role === 'command')) || after !== before,
  );
  const kept = revoked ? 'none' : pass === 'obstructed' && successes.length > 0 ? 'armed' : pass;
  return kept === 'none' && armedBy === 'guard' ? 'armed' : kept;
}
