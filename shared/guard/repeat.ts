import { asJson, type Key } from './keys';
import { NONE, type Tally, tally } from './memory';
import type { Rule } from './rules';
import type { GuardSettings } from './settings';
import type { Step } from './steps';
import type { Alert } from './types';
import { preview } from './words';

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

function isWatched({ tool }: Step, { include, exclude }: GuardSettings['repeat']): boolean {
  return (include.length === 0 || matches(include, tool)) && !matches(exclude, tool);
}

function reminder({ tool, args }: Step, { count, turns }: Tally, isFirst: boolean): Omit<Alert, 'rule'> {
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
export const repeat: Rule = {
  name: 'repeat',
  observe({ streaks }, { number, steps }, { repeat: settings }) {
    if (!settings.enabled) return undefined;
    const counted = new Set<Key>();
    let alert: Omit<Alert, 'rule'> | undefined;
    for (const step of steps) {
      if (step.result.kind === 'cancelled' || counted.has(step.key) || !isWatched(step, settings)) continue;
      counted.add(step.key);
      const last = streaks.repeat;
      const chain = tally(last?.key === step.key && !step.newResult ? last : NONE, number);
      streaks.repeat = { ...chain, key: step.key };
      if (settings.thresholds.includes(chain.count))
        alert = reminder(step, chain, chain.count === Math.min(...settings.thresholds));
    }
    return alert;
  },

  counter({ streaks }, { repeat: { thresholds } }) {
    const count = streaks.repeat?.count ?? 0;
    const ahead = thresholds.filter((threshold) => threshold > count);
    return { count, threshold: ahead.length > 0 ? Math.min(...ahead) : Math.max(...thresholds) };
  },
};
