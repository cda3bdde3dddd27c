import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIVE_OUTPUT_LIMIT } from '../../shared/workspace/output';
import { folderWith } from '../support/folder';
import { eventually, isRunning, pidIn, useShells } from '../support/processes';

const sleeper = (file = 'pid', first = ':') => `sh -c '${first}; echo $$ > ${file}; exec sleep 100'`;
const onLinux = process.platform === 'linux' ? it : it.skip;

(process.platform === 'win32' ? describe.skip : describe)('Shell', () => {
  const open = useShells();

  it('runs in the root, keeps both streams in order, and is idle afterwards', async () => {
    const { run, root, shell } = open();
    const result = await run('pwd; echo b >&2; echo c; echo d > /dev/stderr; echo e > /dev/stdout; exit 3');
    assert.deepEqual(result, { ended: 'exit', exitCode: 3, output: `${root}\nb\nc\nd\ne\n` });
    await eventually(() => !shell.busy);
  });

  it('reports death by a signal as 128 plus its number', async () => {
    const { run } = open();
    assert.equal((await run('kill -TERM $$')).exitCode, 143);
    assert.equal((await run('kill -KILL 0')).exitCode, 137);
  });

  it('keeps the output of a script that signals its own group', async () => {
    const { output } = await open().run(`trap 'kill 0' EXIT; sleep 100 & echo done`);
    assert.match(output, /^done\n/);
  });

  it('reports syntax errors and unknown commands, also one that looks like an option', async () => {
    const { run } = open();
    assert.match((await run('if then')).output, /syntax error/i);
    assert.equal((await run('--version')).exitCode, 127);
  });

  it('gives a command no input unless there is some', async () => {
    const { run } = open();
    assert.equal((await run('cat; echo $?')).output, '0\n');
    assert.equal((await run('cat /dev/stdin', { stdin: 'héllo' })).output, 'héllo');
    assert.equal((await run('exit 4', { stdin: 'x'.repeat(2_000_000) })).exitCode, 4);
  });

  it('is not blocked by an editor or a terminal prompt', async () => {
    const { run } = open({ env: { GIT_EDITOR: 'sleep 100 #' } });
    const commit = await run('git init -q; git -c user.name=a -c user.email=a@b commit --allow-empty');
    assert.match(commit.output, /empty commit message/);
    assert.equal((await run('read answer < /dev/tty')).exitCode, 1);
  });

  it('withholds secrets, passes those named, and prints neither', async () => {
    const env = { A_TOKEN: 'first-value', B_TOKEN: 'second-value', 'ODD-NAME': 'kept' };
    const { run } = open({ env, passEnv: ['B_TOKEN'], secrets: ['third-value'] });
    const { output } = await run(
      'echo "${A_TOKEN-unset} $B_TOKEN ${#B_TOKEN} first-value third-value"; printenv ODD-NAME',
    );
    assert.equal(output, 'unset [REDACTED] 12 [REDACTED] [REDACTED]\nkept\n');
  });

  it("applies the user's start-up file once, and reports the exit code whatever their shell options", async () => {
    const start = join(folderWith({ start: 'echo started' }), 'start');
    const { run } = open({ env: { BASH_ENV: start, SHELLOPTS: 'errexit' } });
    assert.deepEqual(await run('exit 7'), { ended: 'exit', exitCode: 7, output: 'started\n' });
  });

  it('runs a command too long for an argument, and names what stops one from starting', async () => {
    const { run, root } = open();
    assert.equal((await run(`wc -c <<END\n${'x'.repeat(3_000_000)}\nEND`)).output.trim(), '3000001');
    await assert.rejects(run('echo \0'), /NUL byte/);
    rmSync(root, { recursive: true });
    await assert.rejects(run('true'), /folder .* does not exist/);
  });

  it('bounds the result and the live output', async () => {
    let live = '';
    const onOutput = (text) => (live += text);
    const { output } = await open().run('echo first; yes | head -c 5000000; echo last', { onOutput });
    assert.match(output, /^first\n[y\n]+\[\.\.\. \d+ characters cut \.\.\.\]\n[y\n]+last\n$/);
    assert.ok(output.length <= 2000 && live.length < LIVE_OUTPUT_LIMIT + 100);
    assert.match(live, /^first\n[^]*not shown live/);
  });

  it('kills a grandchild that ignores SIGTERM on a cancel, and keeps the output', async () => {
    const { run, root } = open();
    const cancel = new AbortController();
    const running = run(`printf early; ${sleeper('pid', 'trap "" TERM')}; true`, { signal: cancel.signal });
    const pid = await pidIn(root);
    cancel.abort();
    assert.deepEqual(await running, { ended: 'cancelled', exitCode: undefined, output: 'early' });
    assert.ok(!isRunning(pid));
    await run('touch late', { signal: cancel.signal });
    assert.ok(!existsSync(join(root, 'late')));
  });

  it('lets a command clean up when closed, and can be used again', async () => {
    const { run, root, shell } = open();
    const running = run(`trap 'echo bye; exit' TERM; ${sleeper()} & wait`);
    await pidIn(root);
    await shell.close();
    assert.deepEqual(await running, { ended: 'cancelled', exitCode: undefined, output: 'bye\n' });
    assert.equal((await run('echo again')).output, 'again\n');
  });

  it('lets a child started with & live and write until close', async () => {
    const { run, root, shell } = open();
    const child = `until [ -e go ]; do sleep 0.02; done; seq 300000 && ${sleeper()}`;
    assert.equal((await run(`(${child}) & echo started`)).output, 'started\n');
    writeFileSync(join(root, 'go'), '');
    const pid = await pidIn(root);
    assert.ok(shell.busy && isRunning(pid));
    await shell.close();
    assert.ok(!shell.busy && !isRunning(pid));
  });

  it('tells once of a job that ended by itself, unless a wait or a stop has', async () => {
    const { shell } = open();
    const waited = await shell.startJob('true');
    await shell.waitForJob(waited, { signal: new AbortController().signal, outputLimit: 100 });
    await shell.stopJob(await shell.startJob('sleep 100'), 100);
    await shell.startJob('sleep 100');
    const id = await shell.startJob('exit 5');
    const taken = [];
    await eventually(() => taken.push(...shell.takeFinishedJobs()) > 0);
    assert.deepEqual([taken, shell.takeFinishedJobs()], [[{ id, exitCode: 5 }], []]);
  });

  it("ends only the timed-out command's processes", async () => {
    const { run, root } = open({ defaultTimeout: 0.05 });
    await run(`env -i ${sleeper()} > /dev/null 2>&1 &`, { timeout: 50 });
    const pid = await pidIn(root);
    assert.equal((await run('sleep 100')).ended, 'timeout');
    assert.ok(isRunning(pid));
  });

  onLinux('finds a child that left its group, and spares those of another shell', async () => {
    const [mine, other] = [open(), open()];
    for (const { run } of [mine, other]) await run(`setsid nohup ${sleeper()} > /dev/null 2>&1 &`);
    const pids = [await pidIn(mine.root), await pidIn(other.root)];
    await eventually(() => mine.shell.busy);
    await mine.shell.close();
    assert.deepEqual(pids.map(isRunning), [false, true]);
  });

  onLinux('leaves no orphan when our own process is killed', async () => {
    const root = folderWith();
    const command = `setsid ${sleeper('stray')} & env -i ${sleeper('pid', 'trap "" TERM')}; true`;
    const program = `
      import { Shell } from ${JSON.stringify(new URL('../../shared/workspace/shell.ts', import.meta.url))};
      const shell = new Shell({ root: process.argv[1], env: process.env, passEnv: [], defaultTimeout: 50 });
      await shell.run(process.argv[2], { signal: new AbortController().signal, outputLimit: 100 });`;
    const host = spawn(process.execPath, [
      '--import=tsx',
      '--input-type=module',
      '-e',
      program,
      root,
      command,
    ]);
    const pids = [await pidIn(root), await pidIn(root, 'stray')];
    await eventually(() => pids.every((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'sleep\n'));
    host.kill('SIGKILL');
    await eventually(() => !pids.some(isRunning));
  });
});
