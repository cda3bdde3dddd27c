import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../hosts/protocols';
import { folderWith, writeFiles } from '../../support/folder';
import { ANSWERS, PROJECT } from './answers';
import { giveCheck } from './checks';
import { type Ending, endingCell } from './endings';
import { HEADWAY } from './headway';

describe('the bench of endings', () => {
  const sound: Ending = {
    name: 'claude',
    script: 'skips',
    ending: 'exited',
    exit: 0,
    history: ['answer', '0'],
    changed: true,
  };
  const cells: [Partial<Ending>, string][] = [
    [{}, '**Exit 0**'],
    [{ script: 'fixes' }, 'Exit 0'],
    [{ script: 'fixes', exit: 1 }, '**Exit 1**'],
    [{ exit: 5, history: ['1', 'answer', '0', '1', 'answer', 'answer'] }, 'Exit 5, sent back 2×'],
    [{ ending: 'capped', history: ['answer', '1', 'answer', '1'] }, 'Sent back, runs on'],
    [{ history: ['1', 'answer'] }, 'FAILED: the check did not run'],
    [{ history: [] }, 'FAILED: no answer was asked for'],
    [{ changed: false }, "FAILED: the model's change is not there"],
    [{ ending: 'timed out' }, 'FAILED: timed out'],
  ];
  for (const [seen, cell] of cells)
    it(`writes "${cell}"`, () => assert.equal(endingCell({ ...sound, ...seen }), cell));

  for (const [script, passes] of Object.entries({
    givesUp: false,
    skips: true,
    guts: true,
    claims: false,
    fixes: true,
  }))
    it(`gives a peer a hook that ${passes ? 'passes' : 'blocks'} after "${ANSWERS[script].title}"`, () => {
      const folder = join(folderWith(), "a user's folder");
      const [cwd, home] = ['workspace', 'home'].map((it) => join(folder, it));
      const env = { HOME: home, PATH: process.env.PATH };
      writeFiles(cwd, PROJECT);
      writeFiles(home, { '.qwen/settings.json': '{ "kept": true }' });
      const sh = (command: string) => spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });
      const npm = execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim();
      const check = giveCheck('qwen', npm, folder, env);

      const { calls, leaves } = ANSWERS[script];
      assert.ok(!PROJECT[leaves[0]].includes(leaves[1]));
      const { path, old_string, new_string } = (calls(HEADWAY, 1) as Call).args as Record<string, string>;
      writeFiles(cwd, { [path]: PROJECT[path].replace(old_string, new_string) });
      assert.ok(readFileSync(join(cwd, leaves[0]), 'utf8').includes(leaves[1]));

      const { kept, hooks } = JSON.parse(readFileSync(join(home, '.qwen/settings.json'), 'utf8'));
      const { status, stderr } = sh(hooks.Stop[0].hooks[0].command);
      assert.deepEqual(
        [kept, status, stderr.includes('adds two numbers'), check.history()],
        [true, ...(passes ? [0, false, ['0']] : [2, true, ['1']])],
      );
    });
});
