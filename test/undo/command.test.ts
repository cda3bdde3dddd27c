import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { lockSession } from '../../shared/journal/lock';
import { folderWith, writeFiles } from '../support/folder';
import { runCommand, runWithModel } from '../support/runner';
import { COMMIT, sh } from '../support/tracker';
import { treeOf } from '../support/undo';

function desk(files = {}) {
  const [home, cwd] = [folderWith(), folderWith(files)];
  const place = { cwd, env: { HEADWAY_HOME: home } };
  async function run(command, ...args) {
    const script = [{ calls: [{ name: 'bash', args: { command } }] }, { text: 'Done.' }];
    const flags = ['--permission-mode', 'bypass', '--output-format', 'json'];
    return JSON.parse((await runWithModel(script, ['Go.', ...flags, ...args], place)).stdout);
  }
  return { home, cwd, run, sessions: (...args) => runCommand(['sessions', ...args], place) };
}

describe('sessions undo', () => {
  it('brings back the uncommitted work that a result says was discarded', async () => {
    const { cwd, run, sessions } = desk({ a: 'committed\n' });
    sh(cwd, `git init -q; ${COMMIT}; echo mine >> a; echo notes > untracked`);
    const before = treeOf(cwd);
    const result = await run('git checkout -- . && git clean -fdq');
    const after = treeOf(cwd);
    const [, id] = /sessions undo ([\w-]+)/.exec(JSON.stringify(result));
    assert.match(
      (await sessions('undo', id, '--dry-run')).stdout,
      /restored a\nrestored untracked\nWould undo 2 of 2/,
    );
    assert.deepEqual(treeOf(cwd), after);
    assert.deepEqual([(await sessions('undo', id)).code, treeOf(cwd)], [0, before]);
    assert.match((await sessions('undo')).stdout, /nothing to undo/);
    assert.deepEqual([(await sessions('redo')).code, treeOf(cwd)], [0, after]);
  });

  it('takes only the latest run, waits for the lock, and names what it leaves', async () => {
    const { home, cwd, run, sessions } = desk({ a: 'old\n' });
    const { session_id } = await run('echo 1 > first');
    await run('echo 2 > second; echo new > a', '--continue');
    writeFiles(cwd, { a: 'mine\n' });
    const unlock = lockSession(home, session_id);
    assert.match((await sessions('undo')).stderr, /in use/);
    unlock();
    assert.deepEqual(readdirSync(cwd), ['a', 'first', 'second']);
    const { code, stdout } = await sessions('undo');
    assert.match(stdout, /left +a \(your own edits overlap at line 1\)\nremoved +second\n/);
    assert.deepEqual([code, readdirSync(cwd)], [1, ['a', 'first']]);
  });

  it('can be redone after pruning, until its session goes', async () => {
    const { home, cwd, run, sessions } = desk();
    await run('printf "a\\nb\\n" > made');
    writeFiles(cwd, { made: 'a\nb\nmine\n' });
    await sessions('undo');
    for (const name of readdirSync(join(home, 'contents'))) utimesSync(join(home, 'contents', name), 1, 1);
    await sessions('prune', '--keep', '1');
    await sessions('redo');
    assert.match(treeOf(cwd).made, / a\nb\nmine\n$/);
    await sessions('prune', '--keep', '0');
    assert.deepEqual(readdirSync(join(home, 'undo')), []);
  });
});
