import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { runCommand } from '../support/runner';
import { snapshot } from '../support/snapshot';

const FIXED = ['--check', 'grep -q right a'];

function fixed(start = '', change = '') {
  const cwd = committed(`echo wrong > a\n${start}`);
  sh(cwd, `echo "it is right" > a\n${change}`);
  const [home, scratch] = [folderWith(), folderWith()];
  const proof = (args, { env = {}, during = undefined } = {}) =>
    runCommand(['proof', ...args], { cwd, env: { HEADWAY_HOME: home, ...env }, during });
  const file = (path) => readFileSync(join(cwd, path), 'utf8');
  const until = async (name) => {
    while (!existsSync(join(scratch, name))) await sleep(20);
  };
  return { cwd, scratch, proof, file, until };
}

describe('the proof command on a working tree', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('reports files and proof, in text, in a summary and to GitHub', async () => {
    const { proof, file, scratch } = fixed();
    const env = {
      GITHUB_ACTIONS: 'true',
      GITHUB_OUTPUT: join(scratch, 'out'),
      GITHUB_STEP_SUMMARY: join(scratch, 'step'),
    };
    const { code, stdout, stderr } = await proof([...FIXED, '--summary', 'proof.md'], { env });
    assert.equal(code, 0);
    assert.match(stdout, /^a \+1 -1\nproven: /);
    assert.match(stderr, /check grep -q right a \(passed/);
    assert.match(file('proof.md'), /`proven`/);
    assert.equal(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'), `\n${file('proof.md')}`);
    assert.equal(readFileSync(env.GITHUB_OUTPUT, 'utf8'), 'proof=proven\nconcerns=\n');
  });

  it("runs the workspace's checks only if it is trusted", async () => {
    const config = JSON.stringify({ checks: ['grep -q right a && test -n "$MY_TOKEN"'] });
    const { proof } = fixed(`mkdir .headway; echo '${config}' > .headway/config.json`);
    const refused = await proof([]);
    assert.deepEqual([refused.code, /--trust-workspace/.test(refused.stderr)], [2, true]);
    const trusted = await proof(['--trust-workspace', '--pass-env', 'MY_TOKEN'], {
      env: { MY_TOKEN: 'abcdefghij' },
    });
    assert.equal(trusted.code, 0);
  });

  it('refuses protected files that were deleted or added', async () => {
    const { proof } = fixed('mkdir p; echo 1 > p/old', 'mv p/old p/new');
    const { code, stdout } = await proof([...FIXED, '--protect', 'p/**']);
    assert.equal(code, 5);
    assert.match(stdout, /Protected files have changed: p\/new, p\/old/);
  });

  it('moves away what a check adds, and keeps uncommitted work that it writes over', async () => {
    const { cwd, proof } = fixed();
    const { stderr } = await proof([
      '--check',
      'mkdir -p out; echo 1 > out/log; grep -q right a && echo over > a',
    ]);
    const [, kept] = /uncommitted, is in (.*): a\./.exec(stderr);
    assert.deepEqual(Object.keys(snapshot(cwd)), ['a']);
    assert.deepEqual(
      ['a', 'out/log'].map((path) => readFileSync(join(kept, path), 'utf8')),
      ['it is right\n', '1\n'],
    );
  });

  it('ends what a check left running before the files go back', async () => {
    const { cwd, proof } = fixed();
    const ours = snapshot(cwd);
    const lingers = '(while grep -q wrong a; do sleep 0.02; done; echo late > a) >/dev/null 2>&1 &';
    await proof(['--check', `grep -q right a && sleep 0.3 || { ${lingers} false; }`]);
    assert.deepEqual(snapshot(cwd), ours);
  });

  for (const [signal, expected] of Object.entries({ SIGINT: 130, SIGTERM: 143, SIGHUP: 129 }))
    it(`puts the files back on ${signal}`, async () => {
      const { cwd, proof, scratch, until } = fixed('', 'mkdir new; echo 1 > new/b');
      const ours = snapshot(cwd);
      const during = (child) => until('began').then(() => child.kill(signal));
      const { code } = await proof(['--check', `touch ${scratch}/began; sleep 50`], { during });
      assert.deepEqual([code, snapshot(cwd)], [expected, ours]);
    });

  it('puts the files back when nobody reads its output', async () => {
    const { cwd, proof } = fixed();
    const ours = snapshot(cwd);
    await proof(FIXED, {
      during: (child) => [child.stdout, child.stderr].forEach((stream) => stream.destroy()),
    });
    assert.deepEqual(snapshot(cwd), ours);
  });

  it('lets a second one wait for its turn', async () => {
    const { cwd, proof, scratch, until } = fixed();
    const ours = snapshot(cwd);
    const first = proof([
      '--check',
      `touch ${scratch}/began; until [ -e ${scratch}/go ]; do sleep 0.05; done; grep -q right a`,
    ]);
    await until('began');
    const second = proof(FIXED, {
      during: (child) => child.stderr.once('data', () => sh(scratch, 'touch go')),
    });
    for (const { stdout } of await Promise.all([first, second])) assert.match(stdout, /^proven/m);
    assert.deepEqual(snapshot(cwd), ours);
  });
});
