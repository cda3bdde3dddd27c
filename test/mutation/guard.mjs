import { mutationConfig } from './base.mjs';

const BUNDLE = 'guard-tests.cjs';

export default mutationConfig('guard', {
  mutate: ['shared/guard/**/*.ts'],
  buildCommand: `node test/mutation/bundle.mjs test/guard ${BUNDLE}`,
  // The guard does no I/O, so its tests need neither a fresh home nor, once bundled, tsx.
  spec: [BUNDLE],
});
