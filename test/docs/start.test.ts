// The README's command for a task of one's own, through the real npm.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { folderWith } from '../support/folder';

const CLONE = resolve('.');
const REPLAY = ['--provider', 'replay', '--model', join(CLONE, 'headless/demo/replay.jsonl')];

/** As from a plain shell. `--ignore-scripts` leaves out the build, which the other tests are using. */
function launchOf(args: string[]) {
  const home = folderWith();
  const PATH = process.env.PATH.replace(/^.*node-gyp-bin:/, '');
  const env = { PATH, HOME: home, npm_config_update_notifier: 'false', npm_config_tag: 'mine' };
  const npm = ['--prefix', CLONE, 'start', '--silent', '--ignore-scripts', '--', ...args];
  return { npm, env };
}

function npmStart(args: string[], cwd: string) {
  const { npm, env } = launchOf(args);
  return { ...spawnSync('npm', npm, { cwd, env, encoding: 'utf8' }), home: env.HOME, PATH: env.PATH };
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

  it('ends the run when npm is killed', async () => {
    const cwd = folderWith();
    const { npm, env } = launchOf([
      'Go.',
      ...REPLAY,
      '--check',
      'touch up; sleep 50',
      '--output-format',
      'json',
    ]);
    const child = spawn('npm', npm, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    const output = text(child.stdout);
    while (!existsSync(join(cwd, 'up')) && child.exitCode === null) await delay(20);
    child.kill('SIGTERM');
    assert.equal(JSON.parse(await output).subtype, 'error_interrupted');
  });

  it('installs the command itself as a hook', () => {
    const run = npmStart(['hook', 'install', 'claude'], folderWith());
    assert.equal(run.status, 0, run.stderr);
    assert.match(readFileSync(join(run.home, '.claude/settings.json'), 'utf8'), /headless-runner\.cjs/);
  });
});
