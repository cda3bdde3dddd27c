import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Contents } from '../../shared/workspace/contents';
import { changedOutside, changesSince, mergeBase } from '../../shared/workspace/git-changes';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { snapshot } from '../support/snapshot';

/** What each changed file held, and null for one that is new. */
async function oldsIn(root, ref = 'HEAD') {
  const contents = new Contents(join(folderWith(), 'store'));
  const { changes, unread } = await changesSince(root, await mergeBase(root, ref), contents);
  const olds = changes.map(({ path, before }) => [path, before && contents.get(before)?.toString()]);
  return Object.fromEntries([...olds, ...unread.map((path) => [path, 'unread'])]);
}

describe('the change in a git working tree', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  const SUBMODULE = 'git init -q s; (cd s; echo 1 > f; git add f; git commit -qm s)';
  for (const [what, start, change, expected, folder = '.'] of [
    ['files that were only touched', 'echo 1 > a', 'touch -t 200101010000 a', {}],
    [
      'staged, unstaged and announced changes, and a rename',
      'echo 1 | tee a b c d e',
      'echo 2 | tee a b n; git add a b; echo 1 > b; git add -N n; git mv c m; git rm -q --cached d; rm e',
      { a: '1\n', c: '1\n', e: '1\n', m: null, n: null },
    ],
    [
      'edits that git was told to overlook',
      'echo 1 | tee a b',
      'git update-index --assume-unchanged a; git update-index --skip-worktree b; echo 22 | tee a b',
      { a: '1\n', b: '1\n' },
    ],
    [
      'a sparse checkout',
      'mkdir a b; echo 1 | tee a/f b/f',
      'git sparse-checkout set a; echo 2 > a/f',
      { 'a/f': '1\n' },
    ],
    ['a subfolder', 'mkdir s; echo 1 | tee a s/b', 'echo 2 | tee a s/b s/c', { b: '1\n', c: null }, 's'],
    ['a second worktree', 'echo 1 > a', 'git worktree add -q w; echo 2 > w/a', { a: '1\n' }, 'w'],
    [
      'core.autocrlf',
      'git config core.autocrlf true; printf "1\\r\\n" | tee a b; echo 1 > c',
      'printf "2\\r\\n" > a; touch b c',
      { a: '1\r\n' },
    ],
    [
      'an eol attribute',
      'echo "a eol=crlf" > .gitattributes; printf "1\\r\\n" > a',
      'echo 2 > a',
      { a: '1\r\n' },
    ],
    [
      'a filter',
      'git config filter.f.clean "tr a b"; git config filter.f.smudge "tr b a"; echo "x filter=f" > .gitattributes; echo a > x',
      'echo c > x',
      { x: 'a\n' },
    ],
    [
      'Git LFS',
      'git lfs install --local; git lfs track "*.bin"; echo 1 > a.bin',
      'echo 2 > a.bin',
      { 'a.bin': '1\n' },
    ],
    [
      'a submodule',
      SUBMODULE,
      'cd s; echo 2 > f; git commit -qam t; echo 3 > g',
      { 's/f': '1\n', 's/g': null },
    ],
    ['a submodule that is not checked out', SUBMODULE, 'rm -rf s; mkdir s', {}],
    ['a new repository inside', '', SUBMODULE, { s: 'unread' }],
    [
      'a merge conflict',
      'echo 1 > a',
      'git checkout -qb o; echo 2 > a; git commit -qam o; git checkout -q main; echo 3 > a; git commit -qam m; ! git merge o',
      { a: '3\n' },
    ],
  ])
    it(`is read with ${what}, and the repository stays as it is`, async function () {
      if (what === 'Git LFS' && spawnSync('git', ['lfs', 'version']).status !== 0) this.skip();
      const root = committed(start);
      sh(root, change);
      const gits = () =>
        Object.entries(snapshot(join(root, '.git'))).filter(([path]) => !path.startsWith('lfs'));
      const before = gits();
      assert.deepEqual(await oldsIn(join(root, folder)), expected);
      assert.deepEqual(gits(), before);
    });

  it('counts what has changed outside a subfolder', async () => {
    const root = committed('mkdir s; echo 1 | tee a b s/b');
    sh(root, 'echo 2 | tee a s/b; touch -t 200101010000 b');
    assert.equal(await changedOutside(join(root, 's'), 'HEAD'), 1);
  });

  it('is all files before the first commit', async () => {
    const root = folderWith({ a: '1', b: '2' });
    sh(root, 'git init -q; git add a');
    assert.deepEqual(await oldsIn(root), { a: null, b: null });
  });

  it('starts at the merge base, and says how to fetch one that is missing', async () => {
    const root = committed('echo 1 > a');
    sh(
      root,
      'git checkout -qb work; echo 2 > a; git commit -qam 2; git checkout -q main; echo 3 > b; git add b; git commit -qm 3; git checkout -q work',
    );
    assert.deepEqual(await oldsIn(root, 'main'), { a: '1\n' });
    for (const ref of ['nowhere', '--all', '^main', 'main..work', ''])
      await assert.rejects(oldsIn(root, ref), /knows no commit/);
    const clone = folderWith();
    sh(clone, `git clone -q --depth 1 file://${root} .`);
    const { message } = await oldsIn(clone, 'origin/main').catch((error) => error);
    sh(clone, /`(git fetch.*?)`/.exec(message)[1]);
    assert.deepEqual(await oldsIn(clone, 'origin/main'), { a: '1\n' });
  });
});
