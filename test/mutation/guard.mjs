import { mutationConfig } from './base.mjs';

const BUNDLE = 'guard-tests.cjs';

export default mutationConfig('guard', {
  mutate: ['shared/guard/**/*.ts', 'shared/proof/{readiness,receipts,todos}.ts'],
  buildCommand: `node test/mutation/bundle.mjs ${BUNDLE} test/guard test/proof`,
  // The guard does no I/O, so its tests need neither a fresh home nor, once bundled, tsx.
  spec: [BUNDLE],
});
