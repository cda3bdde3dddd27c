import { readdirSync } from 'node:fs';

/** Stryker's options for one target: which files to `mutate`, and which bundled `spec` files must notice. */
export function mutationConfig(name, { mutate, buildCommand, spec, require = [] }) {
  const folder = `.cache/mutation/${name}`;
  return {
    mutate,
    buildCommand,
    testRunner: 'reloading-mocha',
    appendPlugins: ['./test/mutation/reloading-mocha.mjs'],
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

/** esbuild's options for a folder's tests and the code that they import, as one CommonJS file. */
export function testsOf(folder) {
  const tests = readdirSync(folder).filter((name) => name.endsWith('.test.ts'));
  const contents = tests.map((name) => `import './${name}';`).join('\n');
  return {
    stdin: { contents, resolveDir: folder },
    bundle: true,
    packages: 'external',
    platform: 'node',
    logLevel: 'error',
  };
}
