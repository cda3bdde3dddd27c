import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { bashTool } from '../../shared/tools/bash';
import { jobTool } from '../../shared/tools/job';
import { MAX_RUNNING_JOBS } from '../../shared/workspace/shell';
import { eventually, isRunning, pidIn, useShells } from '../support/processes';

(process.platform === 'win32' ? describe.skip : describe)('the bash and job tools', () => {
  const open = useShells();

  function tools() {
    const { shell, root } = open();
    const cancel = new AbortController();
    const context = { shell, signal: cancel.signal, outputLimit: 1000, onOutput() {} };
    const [bash, job] = [bashTool, jobTool].map(
      (tool) => (args) => tool.run(tool.schema.parse(args), context),
    );
    return { bash, job, root, shell, cancel, start: (command) => bash({ command, background: true }) };
  }

  it('give the output, and the exit code when it is not 0', async () => {
    const { bash } = tools();
    assert.deepEqual(await bash({ command: 'echo hi' }), { kind: 'ok', text: 'hi', exit_code: 0 });
    assert.deepEqual(await bash({ command: 'true' }), { kind: 'ok', text: '(no output)', exit_code: 0 });
    const failure = await bash({ command: 'echo no; exit 2' });
    assert.deepEqual(failure, { kind: 'error', text: 'no\n[exit code 2]', exit_code: 2 });
  });

  it('refuse an empty command and a timeout in milliseconds', async () => {
    const { bash } = tools();
    assert.deepEqual(await bash({ command: ' \n' }), { kind: 'error', text: 'The command is empty.' });
    assert.throws(() => bash({ command: 'true', timeout: 120_000 }), /unit is seconds/);
  });

  it('keep the output of a timeout within the limit, and say how to go on', async () => {
    const { kind, text, exit_code } = await tools().bash({ command: 'seq 9999; sleep 100', timeout: 1 });
    assert.deepEqual([kind, exit_code], ['error', undefined]);
    assert.match(text, /^1\n[^]*\n9999\n\[timed out after 1 s.*background\]$/);
    assert.ok(text.length <= 1000);
  });

  it('end a command and a wait on a cancel', async () => {
    const { bash, job, start, cancel } = tools();
    await start('sleep 100');
    const calls = [bash({ command: 'sleep 100' }), job({ id: 1 })];
    cancel.abort();
    for (const call of calls) assert.equal((await call).kind, 'cancelled');
  });

  it('wait for text, even in an unfinished line, then for the exit, giving only new output', async () => {
    const { job, start, root } = tools();
    const started = await start('printf ready; until [ -e go ]; do sleep 0.02; done; echo bye; exit 5');
    assert.match(started.text, /^Started job 1\./);
    assert.deepEqual(await job({ id: '1', until: 'ready' }), {
      kind: 'ok',
      text: 'ready\n[job 1 is running]',
    });
    assert.match((await job({ id: 1, timeout: 0.01 })).text, /^\(no output\)\n\[job 1 is still running/);
    writeFileSync(join(root, 'go'), '');
    assert.deepEqual(await job({ id: 1 }), { kind: 'error', text: 'bye\n[exit code 5]', exit_code: 5 });
  });

  it('find text that was printed before the wait, or in the midst of a flood', async () => {
    const { job, start, root } = tools();
    await start('echo up; echo $$ > pid; until [ -e go ]; do sleep 0.02; done; seq 200000; sleep 100');
    await pidIn(root);
    assert.equal((await job({ id: 1, until: 'up' })).text, 'up\n[job 1 is running]');
    const waiting = job({ id: 1, until: '100000' });
    writeFileSync(join(root, 'go'), '');
    assert.match((await waiting).text, /characters cut[^]*\[job 1 is running\]$/);
  });

  it('stop a job with its children, also after the job itself has exited', async () => {
    const { job, start, root, shell } = tools();
    await start('sleep 100 & echo $! > first; wait');
    await start('sleep 100 & echo $! > second');
    const pids = [await pidIn(root, 'first'), await pidIn(root, 'second')];
    assert.equal((await job({ id: 2 })).text, '(no output)\n[job 2 finished]');
    assert.equal((await job({ id: 1, stop: true })).text, '(no output)\n[job 1 was stopped]');
    assert.deepEqual(pids.map(isRunning), [false, true]);
    await job({ id: 2, stop: true });
    assert.ok(!isRunning(pids[1]));
    await eventually(() => !shell.busy);
  });

  it('end a job at its own timeout', async () => {
    const { bash, job } = tools();
    await bash({ command: 'sleep 100', background: true, timeout: 0.05 });
    assert.deepEqual(await job({ id: 1 }), {
      kind: 'error',
      text: '(no output)\n[job 1 was ended by its timeout]',
    });
  });

  it('refuse an unknown job, and one job too many', async () => {
    const { job, start } = tools();
    for (let count = 0; count < MAX_RUNNING_JOBS; count++) await start('sleep 100');
    await assert.rejects(job({ id: 99 }), /no job 99\. Running: 1, 2/);
    await assert.rejects(start('true'), /At most 16 jobs/);
  });

  it('take under 900 bytes of a request', () => {
    const specs = [bashTool, jobTool].map(({ name, description, schema }) => {
      const parameters = { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined };
      return { name, description, parameters };
    });
    assert.ok(JSON.stringify(specs).length < 900);
  });
});
