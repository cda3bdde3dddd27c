// Runs *.host.ts inside an extension host and *.editor.ts against the installed .vsix.
// `host` or `browser` runs that half alone; what follows `browser` goes to mocha, and a pattern after `host` picks tests.
import '../support/isolate';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { downloadAndUnzipVSCode, SilentReporter } from '@vscode/test-electron';
import { LAUNCHER, runInHost } from './support/host-run';
import { findChromium, findCodeServer, PROJECT } from './support/programs';

const DOWNLOAD_DEADLINE_MS = 45_000;

const [only, ...mochaArgs] = process.argv.slice(2);
if (only && only !== 'host' && only !== 'browser') throw new Error(`Say "host" or "browser", not "${only}".`);
process.chdir(PROJECT);

const folder = join(PROJECT, 'test/editor');
const suites = (ending: string) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? join(folder, name) : []));
const hasCodeServer = findCodeServer() !== undefined;
const lacking = !hasCodeServer ? 'code-server' : findChromium() ? undefined : 'Chromium';

/** True if the run may pass without them. */
function goWithout(tests: string, why: string) {
  console.log(`\nNOT RUN: the ${tests}. ${why} docs/reference/testing.md says how to get an editor.`);
  return !process.env.HEADWAY_TEST_NEED_EDITOR;
}

async function download() {
  // Without a display it could not start.
  if (process.platform === 'linux' && !process.env.DISPLAY) return undefined;
  const options = {
    cachePath: join(PROJECT, '.cache/vscode'),
    timeout: 5000,
    reporter: new SilentReporter(),
  };
  return Promise.race([downloadAndUnzipVSCode(options), sleep(DOWNLOAD_DEADLINE_MS)]).catch(() => undefined);
}

async function hostTests() {
  const desktop = process.env.HEADWAY_TEST_VSCODE ?? (hasCodeServer ? undefined : await download());
  if (!desktop && lacking)
    return goWithout('extension host tests', `Neither desktop VS Code nor ${lacking} could be had.`);
  return runInHost(desktop ?? LAUNCHER, suites('.host.ts'), mochaArgs[0]);
}

function browserTests() {
  if (lacking) return goWithout('browser tests', `${lacking} was not found.`);
  const args = ['node_modules/mocha/bin/mocha.js', '--reporter=spec', ...mochaArgs, ...suites('.editor.ts')];
  return spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0;
}

const passed = [only === 'browser' || (await hostTests()), only === 'host' || browserTests()];
// A download that missed its deadline would keep the process alive.
process.exit(passed.every(Boolean) ? 0 : 1);
