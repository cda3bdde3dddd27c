import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, isRunning, useShells } from '../support/processes';

/** Prints the process that forked this command's leader. */
const WHO_STARTED = `cut -d ' ' -f 4 /proc/$PPID/stat`;

(process.platform === 'linux' ? describe : describe.skip)('commands that a starter runs', () => {
  const open = useShells();
  const starterOf = async (run) => Number((await run(WHO_STARTED)).output);

  it('share one starter, which ends with the shell and leaves no descriptor', async () => {
    const { run, shell } = open();
    const starter = await starterOf(run);
    const descriptors = readdirSync('/proc/self/fd').length;
    for (let count = 0; count < 5; count++) assert.equal(await starterOf(run), starter);
    assert.ok(readdirSync('/proc/self/fd').length <= descriptors);
    assert.equal(shell.busy, false);
    await shell.close();
    assert.ok(!isRunning(starter));
  });

  it('behave as they do behind the relay', async () => {
    const { run } = open({ env: { command: 'mine', LANG: 'C.UTF-8' } });
    for (const command of [
      `  printf '%s\\n' 'a\\b' "é😀\x01\x7f" "$command" $0 $# $-  \n\n# end\\`,
      'cat <<END\nnever closed',
      'setsid sh -c "exit 3"',
      'kill -INT 0',
      'kill 0',
      'kill -KILL 0',
      'yes | head -1; grep -E "Sig(Ign|Blk)" /proc/self/status',
      'echo "${!_headway*}"; echo 0 >&3',
      'if then',
    ]) {
      const { output, exitCode } = await run(command);
      const relayed = await run(command, { stdin: '' });
      assert.equal(output, relayed.output, command);
      // The relay dies of an interrupt to its group before it can report.
      assert.equal(exitCode, command.includes('INT') ? 130 : relayed.exitCode, command);
    }
  });

  it('keep nothing of one another', async () => {
    const { run, root } = open();
    await run(
      'cd /; export LEFT=1; umask 777; (until [ -e "$OLDPWD/go" ]; do sleep 0.01; done; echo late; : > "$OLDPWD/said") &',
    );
    const next = await run('touch go; until [ -e said ]; do sleep 0.01; done; echo "$PWD$LEFT"');
    assert.equal(next.output, `${root}\n`);
  });

  it('run side by side', async () => {
    const { run } = open();
    const meet = (mine, other) =>
      run(`touch ${mine}; until [ -e ${other} ]; do sleep 0.01; done; echo ${mine}`);
    const results = await Promise.all([meet('a', 'b'), meet('b', 'a')]);
    assert.deepEqual(
      results.map(({ output }) => output),
      ['a\n', 'b\n'],
    );
  });

  it('run once, whether the starter or its waiting leader was killed', async () => {
    const { run, root } = open();
    for (const victimOf of [(starter) => starter, leaderOf]) {
      const victim = await victimOf(await starterOf(run));
      process.kill(victim, 'SIGKILL');
      await eventually(() => !isRunning(victim));
      assert.equal((await run('echo ran >> log')).exitCode, 0);
    }
    assert.equal(readFileSync(join(root, 'log'), 'utf8'), 'ran\nran\n');
  });

  it('end, as killed, when they kill their starter', async () => {
    const { run } = open();
    assert.equal((await run(`kill -KILL $(${WHO_STARTED})`)).exitCode, 137);
    assert.equal((await run('echo next')).output, 'next\n');
  });

  it('run in a workspace that was made anew, and name one that is gone', async () => {
    const { run, root } = open();
    await run('true');
    rmSync(root, { recursive: true });
    await assert.rejects(run('true'), /folder .* does not exist/);
    mkdirSync(root);
    writeFileSync(join(root, 'new'), '');
    assert.equal((await run('ls')).output, 'new\n');
  });
});

async function leaderOf(starter) {
  const parentOf = (pid) =>
    isRunning(pid) && readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[1];
  let leader;
  await eventually(() => (leader = readdirSync('/proc').find((pid) => parentOf(pid) === String(starter))));
  return Number(leader);
}
