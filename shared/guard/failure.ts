import { normalPath } from './keys';
import { NONE, type Tally, tally } from './memory';
import type { Rule } from './rules';
import type { Step, Turn } from './steps';
import { preview } from './words';

/** Failures counted under one key: a tool and a class, a path, or a class alone. */
export interface FailureCount extends Tally {
  tool?: string;
  error?: number;
  path?: string;
}
type Key = Omit<FailureCount, keyof Tally>;

/** Generous, since probing for several missing files fails alike too. */
const TURNS_TO_RECOVER = 11;
const MAX_COUNTS = 64;
const MAX_KEY_LENGTH = 200;

const pathKey = (path: string): string => normalPath(path).slice(-MAX_KEY_LENGTH);
const toolKey = ({ tool }: Step): string => tool.slice(0, MAX_KEY_LENGTH);

function afterSuccess(counts: FailureCount[], step: Step): FailureCount[] {
  const written = [
    ...(step.role === 'write' && step.path ? [step.path] : []),
    ...step.result.changes.map(({ path }) => path),
  ].map(pathKey);
  return counts.filter(({ tool, path }) =>
    path === undefined ? tool !== undefined && tool !== toolKey(step) : !written.includes(path),
  );
}

function keysOf(step: Step, error: number, turn: Turn): Key[] {
  const keys: Key[] = [{ tool: toolKey(step), error }];
  if (step.path) keys.push({ path: pathKey(step.path) });
  if (!turn.steps.some(({ status }) => status === 'success')) keys.push({ error });
  return keys;
}

function describe({ tool, path, count }: FailureCount, errorName: string): string {
  if (path !== undefined) return `Calls on ${preview(path)} have failed in ${count} turns`;
  return `${tool === undefined ? 'Calls have' : `${preview(tool)} has`} failed alike (${errorName}) in ${count} turns`;
}

/** The same kind of failure, turn after turn. Five parallel calls that fail alike are one mistake. */
export const failure: Rule = {
  name: 'failure',
  observe(state, turn, { failure: { threshold } }) {
    const raised = new Map<FailureCount, string>();
    for (const step of turn.steps) {
      if ((step.status === 'success' || step.recurs === 'working') && state.failures.length > 0)
        state.failures = afterSuccess(state.failures, step);
      if (!step.error || step.status === 'success' || step.recurs === 'working') continue;
      for (const key of keysOf(step, step.error.key, turn)) {
        const known = state.failures.find(
          ({ tool, error, path }) => tool === key.tool && error === key.error && path === key.path,
        );
        if (known && raised.has(known)) continue;
        const count = { ...key, ...tally(known ?? NONE, turn.number) };
        state.failures = [...state.failures.filter((other) => other !== known), count];
        raised.set(count, step.error.name);
      }
    }
    if (raised.size === 0) return undefined;
    state.failures = state.failures.slice(-MAX_COUNTS);

    const [worst] = [...raised]
      .filter(([count]) => state.failures.includes(count))
      .sort(([a], [b]) => b.count - a.count);
    if (!worst || worst[0].count < threshold - 1) return undefined;
    const tripped = worst[0].count >= threshold;
    return {
      left: tripped ? threshold + TURNS_TO_RECOVER - worst[0].count : undefined,
      what: describe(...worst),
      advice: 'Read the error and deal with its cause before you try again.',
      turns: worst[0].turns,
      blocker: tripped,
    };
  },

  counter: ({ failures }, settings) => ({
    count: Math.max(0, ...failures.map(({ count }) => count)),
    threshold: settings.failure.threshold,
  }),
};
