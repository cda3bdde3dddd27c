import { normalPath } from '../keys';
import { NONE, type Tally, tally } from '../memory';
import type { ReadBatch, Reading } from '../reading';
import { preview } from '../words';
import type { Detector } from './detector';

/** Failures counted under one key: a tool and a class, a path, or a class alone. */
interface Count extends Tally {
  tool?: string;
  error?: number;
  path?: string;
}
type Key = Omit<Count, keyof Tally>;

/** Generous, since probing for several missing files fails alike too. */
const TURNS_TO_RECOVER = 11;
const MAX_COUNTS = 64;
const MAX_KEY_LENGTH = 200;

const pathKey = (path: string): string => normalPath(path).slice(-MAX_KEY_LENGTH);
const toolKey = ({ tool }: Reading): string => tool.slice(0, MAX_KEY_LENGTH);

function afterSuccess(counts: Count[], step: Reading): Count[] {
  const written = [...(step.role === 'write' && step.path ? [step.path] : []), ...(step.changed ?? [])].map(
    pathKey,
  );
  return counts.filter(({ tool, path }) =>
    path === undefined ? tool !== undefined && tool !== toolKey(step) : !written.includes(path),
  );
}

function keysOf(step: Reading, error: number, batch: ReadBatch): Key[] {
  const keys: Key[] = [{ tool: toolKey(step), error }];
  if (step.path) keys.push({ path: pathKey(step.path) });
  if (!batch.steps.some(({ status }) => status === 'success')) keys.push({ error });
  return keys;
}

function describe({ tool, path, count }: Count, errorName: string): string {
  if (path !== undefined) return `Calls on ${preview(path)} have failed in ${count} turns`;
  return `${tool === undefined ? 'Calls have' : `${preview(tool)} has`} failed alike (${errorName}) in ${count} turns`;
}

/** The same kind of failure, turn after turn. Five parallel calls that fail alike are one mistake. */
export const failure: Detector<{ counts: Count[] }> = {
  rule: 'failure',
  initial: () => ({ counts: [] }),

  observe(state, batch, { failure: { threshold } }) {
    const raised = new Map<Count, string>();
    for (const step of batch.steps) {
      if (step.status === 'success' && state.counts.length > 0)
        state.counts = afterSuccess(state.counts, step);
      if (!step.error || step.status === 'success') continue;
      for (const key of keysOf(step, step.error.key, batch)) {
        const known = state.counts.find(
          ({ tool, error, path }) => tool === key.tool && error === key.error && path === key.path,
        );
        if (known && raised.has(known)) continue;
        const count = { ...key, ...tally(known ?? NONE, batch.turn) };
        state.counts = [...state.counts.filter((other) => other !== known), count];
        raised.set(count, step.error.name);
      }
    }
    if (raised.size === 0) return undefined;
    state.counts = state.counts.slice(-MAX_COUNTS);

    const [worst] = [...raised]
      .filter(([count]) => state.counts.includes(count))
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

  counter: ({ counts }, settings) => ({
    count: Math.max(0, ...counts.map(({ count }) => count)),
    threshold: settings.failure.threshold,
  }),
};
