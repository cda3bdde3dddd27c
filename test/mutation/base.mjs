import { readdirSync } from 'node:fs';

/** Stryker's options for one target: which files to `mutate`, and which bundled `spec` files must notice. */
export function mutationConfig(name, { mutate, buildCommand, spec, require = [] }) {
  const folder = `.cache/mutation/${name}`;
  return {
    mutate,
    buildCommand,
    testRunner: 'reloading-mocha',
    appendPlugins: ['./test/mutation/reloading-mocha.mjs', './test/mutation/sample.mjs'],
    checkers: process.env.MUTATION_SAMPLE ? ['sample'] : [],
    maxTestRunnerReuse: 200,
    mochaOptions: { spec, require, 'no-config': true },
    coverageAnalysis: 'perTest',
    ignorePatterns: ['/.cache', '/dist', '/docs', '*.vsix', '*.tgz'],
    disableTypeChecks: false,
    concurrency: 1,
    // A timeout counts as a kill, so a busy machine must not cause one.
    timeoutMS: 20_000,
    timeoutFactor: 3,
    thresholds: { high: 90, low: 90, break: 90 },
    reporters: ['clear-text', 'progress-append-only', 'json', 'html'],
    clearTextReporter: { reportTests: false, reportMutants: false },
    tempDirName: `${folder}/sandbox`,
    cleanTempDir: 'always',
    jsonReporter: { fileName: `${folder}/report.json` },
    htmlReporter: { fileName: `${folder}/report.html` },
  };
}

/** These tests take only `times` from the session's helpers, and need not load a whole agent for each mutant. */
const withoutSession = {
  name: 'without-session',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, importer }) =>
      /support.session\.ts$/.test(importer) ? { path, external: true, sideEffects: false } : undefined,
    ),
};

/** esbuild's options for the tests in some folders and the code that they import, as one CommonJS file. */
export function testsOf(folders, plugins = []) {
  const tests = folders.flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (name.endsWith('.test.ts') ? `${folder}/${name}` : [])),
  );
  return {
    stdin: { contents: tests.map((path) => `import './${path}';`).join('\n'), resolveDir: '.' },
    bundle: true,
    packages: 'external',
    platform: 'node',
    logLevel: 'error',
    plugins: [withoutSession, ...plugins],
  };
}
