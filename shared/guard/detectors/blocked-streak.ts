import { NONE, type Tally, tally } from '../memory';
import { telling } from '../reading';
import type { Detector } from './detector';

const THRESHOLD = 3;
const LIMIT = 8;

/** Turn after turn in which the host refuses every call, whatever the tools, order or wording. */
export const blockedStreak: Detector<{ streak: Tally }> = {
  rule: 'blocked_streak',
  initial: () => ({ streak: NONE }),

  observe(state, batch) {
    const steps = telling(batch);
    if (steps.length === 0) return undefined;
    state.streak = steps.every(({ status }) => status === 'refused') ? tally(state.streak, batch.turn) : NONE;
    if (state.streak.count < THRESHOLD) return undefined;
    return {
      left: LIMIT - state.streak.count,
      what: `Every call has been refused for ${state.streak.count} turns`,
      advice: 'A refusal is not lifted by other wording or another tool. Do what is allowed.',
      turns: state.streak.turns,
      blocker: true,
    };
  },

  counter: ({ streak }) => ({ count: streak.count, threshold: THRESHOLD }),
};
