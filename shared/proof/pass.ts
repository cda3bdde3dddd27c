import type { Verdict } from '../guard/types';

/**
 * Whether the next answer is taken as a report of what blocks the work, and so is not sent back.
 * `obstructed`: errors or refusals by the host armed it, and no call has succeeded since.
 */
export type Pass = 'none' | 'armed' | 'obstructed';

export function nextPass(pass: Pass, { obstacle, succeeded }: Verdict): Pass {
  if (obstacle === 'errors') return 'obstructed';
  const kept = succeeded === 'work' ? 'none' : pass === 'obstructed' && succeeded ? 'armed' : pass;
  return kept === 'none' && obstacle === 'guard' ? 'armed' : kept;
}
