import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { policyIn, run } from './support';

const folders = (count) => `${'cd a; '.repeat(count - 1)}cat a`;

describe('policy: the limits of a command', () => {
  let root;
  before(() => (root = folderWith()));

  for (const [problem, most, command] of [
    ['it is longer than 100000 characters', 100_000, (count) => '#'.padEnd(count, 'a')],
    ['it has more than 8 nested wrappers', 8, (count) => `${'env '.repeat(count)}ls`],
    ['it has more than 2000 parts', 2000, (count) => ':;'.repeat(count)],
    [
      'its syntax nests deeper than 200 levels',
      65,
      (count) => `${'{ '.repeat(count)}:${'; }'.repeat(count)}`,
    ],
  ]) {
    it(`cannot be judged once ${problem}`, async () => {
      const policy = policyIn(root, { deny: ['bash(touch *)'] });
      assert.equal((await run(policy, command(most), 'bypass')).verdict, 'allow');
      const { verdict, reason } = await run(policy, command(most + 1), 'bypass');
      assert.deepEqual(
        [verdict, reason?.split('.')[0]],
        ['deny', `The command cannot be parsed: ${problem}`],
      );
    });
  }

  for (const [what, most, command] of [
    ['wildcards', 50, (count) => `ls b${' a*'.repeat(count)}`],
    ['possible folders', 16, folders],
  ]) {
    it(`follows ${most} ${what} and no more`, async () => {
      const verdict = async (count) => (await run(policyIn(root), command(count))).verdict;
      assert.deepEqual([await verdict(most), await verdict(most + 1)], ['allow', 'ask']);
    });
  }

  it('follows 2000 matches of a wildcard and no more', async () => {
    // 40 folders of 50 matches each, by way of `..`, so that few files are needed.
    const crowded = folderWith();
    for (let n = 0; n < 40; n++) mkdirSync(join(crowded, `d${n}`));
    for (let n = 0; n < 50; n++) writeFileSync(join(crowded, `f${n}`), '');
    const verdict = async () => (await run(policyIn(crowded), 'printf d*/../f*')).verdict;
    assert.equal(await verdict(), 'allow');
    writeFileSync(join(crowded, 'f'), '');
    assert.equal(await verdict(), 'ask');
  });
});
