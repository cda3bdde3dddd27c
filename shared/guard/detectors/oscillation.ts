import { NONE, type Tally, tally } from '../memory';
import { onlyLogs } from '../reading';
import type { Detector } from './detector';

const THRESHOLD = 2;
const LIMIT = 5;

/** The workspace goes back to states that it has had, and nothing says anything new about them. */
export const oscillation: Detector<{ returns: Tally }> = {
  rule: 'oscillation',
  initial: () => ({ returns: NONE }),

  observe(state, { turn, steps, progress }) {
    // Only a host that sees the files can tell a return from a repeated write.
    const returned = steps.some(
      (step) =>
        step.workspace !== undefined &&
        step.workspace !== step.before &&
        !step.newWorkspace &&
        !onlyLogs(step),
    );
    if (progress) state.returns = NONE;
    else if (returned) state.returns = tally(state.returns, turn);
    const { count, turns } = state.returns;
    if (!returned || count < THRESHOLD) return undefined;
    return {
      what: `The files have gone back to an earlier state ${count} times, and the results have not changed`,
      advice: 'Neither version works, so the cause lies elsewhere. Find it before you edit again.',
      turns,
      left: LIMIT - count,
    };
  },

  counter: ({ returns }) => ({ count: returns.count, threshold: LIMIT }),
};
