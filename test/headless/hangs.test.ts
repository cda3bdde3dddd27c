// A run that has been told to stop ends, whatever it is waiting for. A hang fails by Mocha's own time limit.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from '../support/folder';
import { jsonLines, runWithModel } from '../support/runner';
import { bash, done, say } from '../support/session';

async function appearanceOf(path) {
  while (!existsSync(path)) await sleep(20);
}

describe('while an MCP server does not start', () => {
  const slow = { command: 'sh', args: ['-c', 'echo $$ > pid; touch started; exec sleep 600'], timeout: 600 };
  async function play(args, during) {
    const cwd = folderWith({ 'config.json': JSON.stringify({ mcpServers: { slow } }) });
    const all = ['Go', '--config', 'config.json', '--output-format=stream-json', ...args];
    const run = await runWithModel([done], all, { cwd, during: (child) => during?.(child, cwd) });
    const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
    assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });
    return [run.code, jsonLines(run.stdout).at(-1).subtype, run.requests.length];
  }

  it('--timeout ends the run', async () => {
    assert.deepEqual(await play(['--timeout', '2']), [6, 'error_budget', 0]);
  });

  it('a signal ends the run, with a result', async () => {
    const stop = (child, cwd) => appearanceOf(join(cwd, 'started')).then(() => child.kill('SIGTERM'));
    assert.deepEqual(await play([], stop), [143, 'error_interrupted', 0]);
  });
});

describe('with a full standard output that nobody reads', () => {
  const long = Array.from({ length: 200_000 }, (_, n) => n).join(' ');
  async function exitCode(script, args, meanwhile) {
    const cwd = folderWith();
    const during = async (child) => {
      child.stdout.pause();
      await Promise.all([once(child, 'exit'), meanwhile?.(child, cwd)]);
      child.stdout.resume();
    };
    const all = ['Go', '--guard=off', '--permission-mode=bypass', '--output-format=stream-json', ...args];
    return (await runWithModel(script, all, { cwd, during })).code;
  }
  const waiting = [{ text: long, ...bash('touch started; sleep 600') }];

  it('--timeout ends a run that is under way', async () => {
    assert.equal(await exitCode(waiting, ['--timeout', '2']), 6);
  });

  it('a signal ends it', async () => {
    const stop = (child, cwd) => appearanceOf(join(cwd, 'started')).then(() => child.kill('SIGINT'));
    assert.equal(await exitCode(waiting, [], stop), 130);
  });

  it('an answer that was never delivered is no exit 0', async () => {
    assert.notEqual(await exitCode([say(long)], ['--timeout', '3']), 0);
  });
});
