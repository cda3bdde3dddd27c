import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';

const done = [{ text: 'Done.' }];

describe('piped input', () => {
  it('follows a task or a task file in a fence of its own, stray bytes and all', async () => {
    const cwd = folderWith({ 'task.md': 'Explain.' });
    for (const args of [
      ['Explain.', '-'],
      ['-', '--task-file', 'task.md'],
    ]) {
      const run = await runWithModel(done, args, { cwd, stdin: Buffer.from('  caf\xe9\r\n```\n', 'latin1') });
      assert.match(run.requests[0].latest, /Explain\.\n\n.*\n````\n {2}caf\uFFFD\n```\n````$/);
      assert.doesNotMatch(run.stderr, /not read/);
    }
  });

  it('is refused if binary or too large', async () => {
    for (const [stdin, message] of [
      ['a\0b', /binary/],
      ['a'.repeat(2 ** 20 + 1), /1 MiB/],
    ] as const) {
      const run = await runWithModel(done, ['Explain.', '-'], { stdin });
      assert.deepEqual([run.code, run.requests.length], [2, 0]);
      assert.match(run.stderr, message);
    }
  });

  it('draws a warning when it waits unread, but not when it is empty or merely open', async function () {
    if (process.platform === 'win32') this.skip();
    for (const stdin of ['a log\n', '', undefined]) {
      const run = await runWithModel(done, ['Explain.'], { stdin });
      assert.deepEqual([run.code, /not read.*"task" -/.test(run.stderr)], [0, Boolean(stdin)]);
    }
  });

  it('is left whole for a loop around the command', function () {
    if (process.platform === 'win32') this.skip();
    const run =
      '"$0" dist/headless-runner.cjs Go. -C "$HOME" --provider replay --model headless/demo/replay.jsonl --max-turns 1';
    const script = `printf 'one\\ntwo\\n' | { ${run} 2>&1 >/dev/null | grep -c 'not read'; cat; }`;
    const env = { PATH: process.env.PATH, HOME: folderWith(), HEADWAY_HOME: folderWith() };
    assert.equal(
      execFileSync('sh', ['-c', script, process.execPath], { env, encoding: 'utf8' }),
      '1\none\ntwo\n',
    );
  });
});
