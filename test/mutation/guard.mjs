import { mutationConfig } from './base.mjs';

const BUNDLE = 'guard-tests.cjs';

export default mutationConfig('guard', {
  mutate: ['shared/guard/**/*.ts'],
  buildCommand: `node test/mutation/bundle.mjs test/guard ${BUNDLE}`,
  // The guard does no I/O, so its tests need neither a fresh home nor, once bundled, tsx.
  mochaOptions: { spec: [BUNDLE], 'no-config': true },
  testRunnerNodeArgs: [],
  testRunner: 'reloading-mocha',
  appendPlugins: ['./test/mutation/reloading-mocha.mjs'],
  maxTestRunnerReuse: 400,
  // Mocha does not tell Stryker that a test's body has changed, so no earlier result can be trusted.
  force: true,
});
