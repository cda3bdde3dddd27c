import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { globMatcher, locate } from '../../shared/workspace/paths';
import { folderWith } from '../support/folder';

describe('locate', () => {
  let top: string, root: string;
  before(() => {
    top = folderWith({ 'work/src/a.js': '', 'other/deep/b': '' });
    root = join(top, 'work');
    symlinkSync('../other/deep', join(root, 'out'));
    symlinkSync('../other/missing', join(root, 'dangling'));
    symlinkSync('src', join(root, 'alias'));
    symlinkSync('loop', join(root, 'loop'));
    symlinkSync('work', join(top, 'door'));
  });

  for (const [path, relative, inside] of [
    ['.', '', true],
    ['./new/../src/a.js', 'src/a.js', true],
    ['..name', '..name', true],
    ['alias/new/b', 'src/new/b', true],
    ['../work2/a', '../work2/a', false],
    ['out/new/c', '../other/deep/new/c', false],
    ['out/../c', '../other/c', false],
    ['missing/../out/b', '../other/deep/b', false],
    ['dangling', '../other/missing', false],
  ] as const) {
    it(`finds ${path}`, () => {
      assert.deepEqual(locate(root, path), { absolute: join(root, relative), relative, inside });
    });
  }

  it('takes a root that is a link', () => {
    assert.equal(locate(join(top, 'door'), join(root, 'src/a.js')).relative, 'src/a.js');
  });
  it('refuses a loop of links', () => assert.throws(() => locate(root, 'loop/a'), /too many levels/));
});

describe('globMatcher', () => {
  for (const glob of ['test', 'test/', './test', 'test/**', '.']) {
    it(`${glob} covers all in the folder`, () => {
      assert.ok(['test/a', 'test/.b/c', 'test/a\nb'].every(globMatcher([glob])));
    });
  }
  it('matches nothing else', () => {
    assert.deepEqual(['tests/a', 'src/test', 'a/b.md'].filter(globMatcher(['test', '*.md'])), []);
    assert.equal(globMatcher([])('a'), false);
  });
});
