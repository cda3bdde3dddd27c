import { hash, type Key, mix } from '../keys';
import { NONE, type Tally, tally } from '../memory';
import { telling } from '../reading';
import { toolList } from '../words';
import type { Detector } from './detector';

const THRESHOLD = 3;
const LIMIT = 8;

/** Turn after turn in which every call meets the same error or refusal, whatever its arguments. */
export const storm: Detector<{ signature: Key; streak: Tally }> = {
  rule: 'storm',
  initial: () => ({ signature: 0, streak: NONE }),

  observe(state, batch) {
    const steps = telling(batch);
    if (steps.length === 0) return undefined;
    if (steps.some(({ status }) => status === 'success')) {
      state.streak = NONE;
      return undefined;
    }
    const responses = new Set(steps.map(({ tool, response }) => hash(tool, response)));
    const signature = [...responses].sort().reduce(mix);
    state.streak = tally(signature === state.signature ? state.streak : NONE, batch.turn);
    state.signature = signature;
    if (state.streak.count < THRESHOLD) return undefined;
    return {
      left: LIMIT - state.streak.count,
      what: `Every call of ${toolList(steps)} has met the same response for ${state.streak.count} turns`,
      advice: 'Other arguments are not changing it, so take another route.',
      turns: state.streak.turns,
      blocker: true,
    };
  },

  counter: ({ streak }) => ({ count: streak.count, threshold: THRESHOLD }),
};
