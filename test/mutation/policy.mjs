import { mutationConfig } from './base.mjs';

// The quickest to notice come first. The tests on random text are left out: they outlast all the others.
const TESTS = [
  'tools/registry',
  ...['external', 'readers', 'commands', 'files', 'meaning', 'hooks', 'limits'].map(
    (name) => `policy/${name}`,
  ),
].map((name) => `${name}.test`);
const ISOLATE = 'support/isolate';
const source = (name) => `test/${name}.ts`;
const bundled = (name) => `bundled/${name}.cjs`;

export default mutationConfig('policy', {
  mutate: ['shared/policy/**/*.ts', 'shared/tools/registry.ts'],
  buildCommand: [
    'esbuild --bundle --packages=external --platform=node --outdir=bundled --out-extension:.js=.cjs',
    ...[ISOLATE, ...TESTS].map(source),
  ].join(' '),
  spec: TESTS.map(bundled),
  require: [bundled(ISOLATE)],
});
