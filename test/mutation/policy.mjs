import { mutationConfig } from './base.mjs';

export default mutationConfig('policy', {
  mutate: ['shared/policy/**/*.ts', 'shared/tools/registry.ts'],
  // The quickest to notice come first. The tests on random text are left out: they outlast all the others.
  spec: [
    'test/tools/registry.test.ts',
    ...['external', 'readers', 'commands', 'files', 'hooks', 'limits'].map(
      (name) => `test/policy/${name}.test.ts`,
    ),
  ],
});
