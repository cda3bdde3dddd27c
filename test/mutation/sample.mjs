// MUTATION_SAMPLE=N:SEED tries one mutant in N, drawn by the seed. Stryker lists the rest as errors, outside the score.
import { createHash } from 'node:crypto';

const [oneIn, seed = ''] = (process.env.MUTATION_SAMPLE ?? '').split(':');
const isDrawn = (id) => createHash('sha256').update(`${seed} ${id}`).digest().readUInt32BE() % oneIn === 0;

const createChecker = () => ({
  async init() {
    if (!/^[1-9]\d*$/.test(oneIn)) throw new Error('MUTATION_SAMPLE must be N or N:SEED, such as 8:1.');
  },
  group: async (mutants) => [mutants.map(({ id }) => id)],
  check: async (mutants) =>
    Object.fromEntries(
      mutants.map(({ id }) => [
        id,
        isDrawn(id) ? { status: 'passed' } : { status: 'compileError', reason: 'Not drawn.' },
      ]),
    ),
});

export const strykerPlugins = [{ kind: 'Checker', name: 'sample', factory: createChecker }];
