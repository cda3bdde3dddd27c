import { canonical } from '../keys';
import { NONE, type Tally, tally } from '../memory';
import type { Reading } from '../reading';
import type { GuardSettings } from '../settings';
import { preview } from '../words';
import type { Detector, Sighting } from './detector';

const ARGUMENTS_PREVIEW = 200;

/** Whole-name, case-insensitive, with `*` for any run of characters. */
function matches(pattern: string, name: string): boolean {
  const pieces = pattern.split('*').map((piece) => piece.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`, 'is').test(name);
}

function isWatched({ tool }: Reading, { include, exclude }: GuardSettings['repeat']): boolean {
  const covers = (pattern: string): boolean => matches(pattern, tool);
  return (include.length === 0 || include.some(covers)) && !exclude.some(covers);
}

function reminder({ tool, args }: Reading, { count, turns }: Tally, isFirst: boolean): Sighting {
  const what = `${preview(tool)} was called ${count} times in a row with the same arguments`;
  if (isFirst)
    return { weight: 'advice', what, advice: 'Use the result you have, or try something else.', turns };
  return {
    weight: 'advice',
    what: `${what}, ${preview(canonical(args), ARGUMENTS_PREVIEW)}`,
    advice:
      'It will not answer differently. Read its last result again, then change your approach or conclude.',
    turns,
  };
}

/** The same call again and again. It only advises. */
export const repeat: Detector<{ key: string; chain: Tally }> = {
  rule: 'repeat',
  initial: () => ({ key: '', chain: NONE }),

  observe(state, { turn, steps }, { repeat: settings }) {
    if (!settings.enabled) return undefined;
    const counted = new Set<string>();
    let sighting: Sighting | undefined;
    for (const step of steps) {
      if (step.outcome === 'cancelled' || counted.has(step.key) || !isWatched(step, settings)) continue;
      counted.add(step.key);
      state.chain = tally(step.key === state.key && !step.newResult ? state.chain : NONE, turn);
      state.key = step.key;
      const { count } = state.chain;
      if (settings.thresholds.includes(count)) {
        sighting = reminder(step, state.chain, count === Math.min(...settings.thresholds));
      }
    }
    return sighting;
  },

  counter({ chain: { count } }, { repeat: { thresholds } }) {
    const ahead = thresholds.filter((threshold) => threshold > count);
    return { count, threshold: ahead.length > 0 ? Math.min(...ahead) : Math.max(...thresholds) };
  },
};
