// Runs *.host.ts inside an extension host and *.editor.ts against the installed .vsix.
// `host [PATTERN]` runs one half, or its tests that match. `browser [PATTERN] [FLAG...]` runs the other, or its
// files that match, and passes the flags to mocha.
import { editorPrograms, PROJECT } from './support/programs';
import '../support/isolate';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LAUNCHER, runInHost } from './support/host-run';

const [only, ...rest] = process.argv.slice(2);
const pattern = rest[0]?.startsWith('-') ? undefined : rest.shift();
const desktop = process.env.HEADWAY_TEST_VSCODE;
process.chdir(PROJECT);

function suites(ending: string, named = '') {
  const all = readdirSync('test/editor').filter((name) => name.endsWith(ending));
  const picked = all.filter((name) => new RegExp(named).test(name));
  if (picked.length === 0) throw new Error(`"${named}" matches none of ${all.join(', ')}.`);
  return picked.map((name) => join(PROJECT, 'test/editor', name));
}

const hostTests = () => runInHost(desktop ?? LAUNCHER, suites('.host.ts'), pattern);

function browserTests() {
  const mocha = ['node_modules/mocha/bin/mocha.js', '--reporter=spec', '--fail-zero', ...rest];
  const args = [...mocha, ...suites('.editor.ts', pattern)];
  return spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0;
}

try {
  if (only && only !== 'host' && only !== 'browser')
    throw new Error(`Say "host" or "browser", not "${only}".`);
  // Here, since the suites have a time limit and none of the user's environment.
  if (only !== 'host' || !desktop) editorPrograms();
  const passed = [only === 'browser' || (await hostTests()), only === 'host' || browserTests()];
  process.exitCode = passed.every(Boolean) ? 0 : 1;
} catch (error) {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
