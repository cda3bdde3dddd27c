// The README's command for a task of one's own, through the real npm.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { folderWith } from '../support/folder';

const CLONE = resolve('.');
const REPLAY = ['--provider', 'replay', '--model', join(CLONE, 'headless/demo/replay.jsonl')];

/** As from a plain shell. `--ignore-scripts` leaves out the build, which the other tests are using. */
function npmStart(args: string[], cwd: string) {
  const home = folderWith();
  const PATH = process.env.PATH.replace(/^.*node-gyp-bin:/, '');
  const env = { PATH, HOME: home, npm_config_update_notifier: 'false', npm_config_tag: 'mine' };
  const npm = ['--prefix', CLONE, 'start', '--silent', '--ignore-scripts', '--', ...args];
  return { ...spawnSync('npm', npm, { cwd, env, encoding: 'utf8' }), home, PATH };
}

describe('npm start with arguments', function () {
  this.timeout(60_000);

  it("prints only the result, gives its exit code, and keeps Headway's package from the checks", () => {
    const [typedIn, project] = [folderWith(), folderWith()];
    const options = ['--check', 'env > env.txt', '--max-turns', '1', '--journal', 'run.jsonl'];
    const run = npmStart(['Go.', '-C', project, ...REPLAY, ...options, '--output-format', 'json'], typedIn);
    assert.equal(run.status, 6, run.stderr);
    assert.equal(JSON.parse(run.stdout).subtype, 'error_budget');
    assert.match(readFileSync(join(typedIn, 'run.jsonl'), 'utf8'), /error_budget/);

    const seen = readFileSync(join(project, 'env.txt'), 'utf8').split('\n');
    assert.ok(seen.includes(`PATH=${run.PATH}`) && seen.includes('npm_config_tag=mine'));
    assert.deepEqual(
      seen.filter((line) => /^npm_(package|lifecycle|config_loglevel)/.test(line) || line.includes(CLONE)),
      [],
    );
  });

  it('installs the command itself as a hook', () => {
    const run = npmStart(['hook', 'install', 'claude'], folderWith());
    assert.equal(run.status, 0, run.stderr);
    assert.match(readFileSync(join(run.home, '.claude/settings.json'), 'utf8'), /headless-runner\.cjs/);
  });
});
