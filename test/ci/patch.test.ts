import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { patchOf } from '../../headless/sinks/patch';
import { filePatch, MODES } from '../../headless/sinks/patch-format';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';
import { bash, done, write } from '../support/session';
import { track } from '../support/tracker';

const sh = (cwd, script) => execFileSync('bash', ['-ec', script], { cwd, stdio: 'pipe' });
const apply = (cwd, input) => execFileSync('git', ['apply'], { cwd, input, stdio: 'pipe' });
const COMMIT = 'git init -q; git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm start';

function treeOf(path) {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
  if (stats.isFile()) return [stats.mode & 0o100, readFileSync(path, 'latin1')];
  const names = readdirSync(path).filter((name) => name !== '.git');
  return Object.fromEntries(names.map((name) => [name, treeOf(join(path, name))]));
}

async function patchFrom(cwd, script, env = {}) {
  const path = join(folderWith(), 'out.patch');
  const run = await runWithModel(script, ['Go', '--permission-mode', 'bypass', '--patch', path], {
    cwd,
    env,
  });
  assert.equal(run.code, 0, run.stderr);
  return { ...run, patch: readFileSync(path) };
}

const BEFORE = String.raw`
  printf 'a\r\nb\r\n' > crlf; printf 'a\nb' > open; printf 'caf\351\n' > latin; printf '\0\1' > binary
  touch empty filled; for f in gone emptied script bare to-link to-folder dirty; do echo $f > $f; done
  ln -s gone link; ln -s gone dead-link; ln -s gone to-file; mkdir folder other; echo 1 > folder/f; echo 2 > other/f`;
const CHANGE = String.raw`
  printf 'a\r\nc\r\n' > crlf; printf 'a\nc' > open; printf 'th\351\n' > latin; printf '\0\2\377' > binary
  rm empty gone dead-link to-file to-folder; touch new-empty; echo x > filled; : > emptied; echo x >> dirty
  echo x >> script; chmod +x script bare; ln -sfn open link; ln -sf open to-link; echo x > to-file
  mkdir to-folder; echo x > to-folder/f; rm -r folder; ln -s other folder; echo x > tool; chmod +x tool
  for f in 'a b' 'é"\' $'tab\tline\n' ./-dash 'end '; do echo x > "$f"; done; touch 'empty é'`;

describe('--patch', () => {
  for (const [name, start, folder] of [
    ['outside a repository', ':', '.'],
    ['in a repository', COMMIT, '.'],
    ['in a subfolder of a repository', COMMIT, 'part'],
  ]) {
    it(`reproduces every kind of change ${name}`, async () => {
      const [top, copy] = [folderWith({ 'part/keep': '' }), folderWith()];
      sh(join(top, folder), BEFORE);
      sh(top, start);
      sh(join(top, folder), 'echo mine >> dirty; chmod +x dirty; echo mine > untracked');
      cpSync(top, copy, { recursive: true, verbatimSymlinks: true });
      const script = join(folderWith({ 'change.sh': CHANGE }), 'change.sh');
      const steps = [write('made', 'one\n'), bash(`bash -e ${script}; echo two > made`), done];
      const { patch } = await patchFrom(join(top, folder), steps);
      assert.doesNotMatch(patch.toString(), /^\+mine|untracked/m);
      apply(join(copy, folder), patch);
      assert.deepEqual(treeOf(copy), treeOf(top));
    });
  }

  it('reproduces arbitrary bytes', () => {
    const pieces = fc.constantFrom('a\n', 'b\n', '\n', '\r\n', '\r', '\xff', '-- x', '\\ ', '\x85', '\f');
    const content = fc.oneof(
      fc.array(pieces, { maxLength: 40, size: 'max' }).map((parts) => Buffer.from(parts.join(''), 'latin1')),
      fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    );
    const pairs = fc.sample(fc.tuple(content, content), { seed: 1, numRuns: 300 });
    const side = (which) => folderWith(Object.fromEntries(pairs.map((pair, at) => [`f${at}`, pair[which]])));
    const state = (bytes) => ({ mode: MODES.plain, content: bytes });
    const patch = pairs.map(([old, now], at) => filePatch(`f${at}`, state(old), state(now))).join('');
    const root = side(0);
    apply(root, Buffer.from(patch, 'latin1'));
    assert.deepEqual(treeOf(root), treeOf(side(1)));
  });

  it('is empty when the changes cancel out', async () => {
    const { patch } = await patchFrom(folderWith(), [bash('touch a'), bash('rm a'), done]);
    assert.equal(patch.length, 0);
  });

  it('leaves out and names a file whose diff holds a secret, but not one that holds it elsewhere', async () => {
    const far = `hush-hush-123\n${'\n'.repeat(9)}`;
    const steps = [write('leak', 'hush-hush-123'), bash('echo x >> far'), done];
    const { patch, stderr } = await patchFrom(folderWith({ far }), steps, { MY_TOKEN: 'hush-hush-123' });
    assert.deepEqual(patch.toString().match(/^diff.*/gm), ['diff --git a/far b/far']);
    assert.match(stderr, /The model finished\. The patch leaves out leak \(its diff holds a secret/);
  });

  it('holds what a check wrote, before the edits and after them', async () => {
    const files = { a: 'one  \ntwo\n' };
    const [root, copy] = [folderWith(files), folderWith(files)];
    const check = 'sed -i "s/ *$//" a; echo ok > report';
    const steps = [bash(check), bash('echo "three " >> a'), done];
    const args = ['Go', '--permission-mode=bypass', '--check', check, '--patch', join(root, 'out')];
    await runWithModel(steps, args, { cwd: root });
    apply(copy, readFileSync(join(root, 'out')));
    assert.deepEqual({ ...treeOf(copy), out: [] }, { ...treeOf(root), out: [] });
  });

  it('names all that it does not rebuild', async () => {
    const root = folderWith({ private: 'x' });
    sh(root, 'chmod 644 private');
    const { command, write: put, record, store } = track(root);
    const outside = join(folderWith(), 'outside');
    await command('chmod 600 private; mkdir empty');
    await put('.git/hooks/pre-commit', 'x');
    await put(outside, 'x');
    const lost = { path: 'lost', before: '1'.repeat(40), after: null };
    const { patch, gaps } = await patchOf([...record, lost], { root, store });
    assert.equal(patch.length, 0);
    assert.deepEqual(gaps, [
      ".git/hooks/pre-commit (it is one of git's own files)",
      'lost (its content was not kept)',
      'the permissions of private (git knows only whether a file runs)',
      `${outside} (it is outside the workspace)`,
      'the empty folder empty',
    ]);
  });
});
