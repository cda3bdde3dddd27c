import { asJson, type Key } from '../keys';
import { NONE, type Tally, tally } from '../memory';
import type { Reading } from '../reading';
import type { GuardSettings } from '../settings';
import { preview } from '../words';
import type { Detector, Sighting } from './detector';

const ARGUMENTS_PREVIEW = 200;

/** Whole-name, case-insensitive, with `*` for any run of characters. */
function patternOf(patterns: string[]): RegExp {
  const sources = patterns.map((pattern) =>
    pattern.replace(/[^\w\s]/g, (sign) => (sign === '*' ? '.*' : `\\${sign}`)),
  );
  return new RegExp(`^(?:${sources.join('|')})$`, 'is');
}

const compiled = new WeakMap<string[], RegExp>();

function matches(patterns: string[], name: string): boolean {
  const pattern = compiled.get(patterns) ?? patternOf(patterns);
  compiled.set(patterns, pattern);
  return pattern.test(name);
}

function isWatched({ tool }: Reading, { include, exclude }: GuardSettings['repeat']): boolean {
  return (include.length === 0 || matches(include, tool)) && !matches(exclude, tool);
}

function reminder({ tool, args }: Reading, { count, turns }: Tally, isFirst: boolean): Sighting {
  const what = `${preview(tool)} was called ${count} times in a row with the same arguments`;
  if (isFirst) return { what, advice: 'Use the result you have, or try something else.', turns };
  return {
    what: `${what}, ${preview(asJson(args), ARGUMENTS_PREVIEW)}`,
    advice:
      'It will not answer differently. Read its last result again, then change your approach or conclude.',
    turns,
  };
}

/** The same call again and again. It only advises. */
export const repeat: Detector<{ key: Key; chain: Tally }> = {
  rule: 'repeat',
  initial: () => ({ key: 0, chain: NONE }),

  observe(state, { turn, steps }, { repeat: settings }) {
    if (!settings.enabled) return undefined;
    const counted = new Set<Key>();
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
