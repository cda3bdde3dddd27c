// Runs mocha suites inside a real extension host, through @vscode/test-electron.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { folderWith } from '../../support/folder';
import { PROJECT } from './programs';
import { QUIET_SETTINGS } from './workbench';

export const LAUNCHER = join(PROJECT, 'test/editor/support/launcher.ts');

/** Gives the file that the editor is to run. */
async function bundle(suites: string[], outdir: string, grep: string) {
  await build({
    entryPoints: [join(PROJECT, 'test/editor/support/host-main.ts'), ...suites],
    outdir,
    entryNames: '[name]',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    packages: 'external',
    // test/support/runner.ts finds the build from its own place.
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(join(PROJECT, 'test/support/runner.ts'))) },
  });
  const files = JSON.stringify(suites.map((suite) => join(outdir, `${basename(suite, '.ts')}.cjs`)));
  const main = join(outdir, 'main.cjs');
  writeFileSync(
    main,
    `exports.run = () => require('./host-main.cjs').runSuites(${files}, ${JSON.stringify(grep)});`,
  );
  return main;
}

/** Prints mocha's report. True if every test passed. */
export async function runInHost(vscodeExecutablePath: string, suites: string[], grep = '') {
  // Code inside the extension's folder is given the extension's own copy of the API.
  mkdirSync(join(PROJECT, '.cache'), { recursive: true });
  const outdir = mkdtempSync(join(PROJECT, '.cache/host-'));
  const profile = folderWith({ 'User/settings.json': JSON.stringify(QUIET_SETTINGS) });
  const report = join(profile, 'report.json');
  // In a workspace, tests can add folders without a restart of the host.
  const workspace = join(profile, 'tests.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: folderWith() }] }));
  try {
    await runTests({
      vscodeExecutablePath,
      extensionDevelopmentPath: [PROJECT, join(PROJECT, 'test/editor/fixtures/scripted-model')],
      extensionTestsPath: await bundle(suites, outdir, grep),
      extensionTestsEnv: { HEADWAY_TEST_REPORT: report },
      launchArgs: [workspace, `--user-data-dir=${profile}`, `--extensions-dir=${folderWith()}`],
    });
    return existsSync(report);
  } catch (error) {
    console.error(String(error));
    return false;
  } finally {
    if (existsSync(report)) console.log(JSON.parse(readFileSync(report, 'utf8')).output);
    rmSync(outdir, { recursive: true });
  }
}
