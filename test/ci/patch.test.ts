import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { openPatch } from '../../headless/sinks/patch';
import { filePatch, MODES } from '../../headless/sinks/patch-format';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';
import { bash, done, write } from '../support/session';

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

  it('leaves out and names a file that holds a secret', async () => {
    const steps = [write('leak', 'hush-hush-123'), write('fine', 'x'), done];
    const { patch, stderr } = await patchFrom(folderWith(), steps, { MY_TOKEN: 'hush-hush-123' });
    assert.deepEqual(patch.toString().match(/^diff.*/gm), ['diff --git a/fine b/fine']);
    assert.match(stderr, /leaves out leak: it holds a secret/);
  });

  it('leaves out and names a file whose earlier content is lost, and never holds itself', async () => {
    const root = folderWith({ a: 'now' });
    const [path, warnings] = [join(root, 'out'), [] as string[]];
    const warn = (message) => warnings.push(message);
    const setting = {
      root,
      env: {},
      config: configWith(),
      store: root,
      journalPath: '',
      patchPath: path,
      warn,
    };
    const sink = openPatch(setting, path);
    const changes = ['a', 'out'].map((name) => ({ path: name, before: '1'.repeat(40), after: null }));
    sink.add({ id: 1, at: 0, event: { type: 'changes', changes } });
    writeFileSync(path, 'stale');
    await sink.finish({ files_changed: ['a', 'out'] } as never);
    assert.deepEqual(warnings, ['The patch leaves out a: its earlier content was not kept']);
    assert.equal(readFileSync(path, 'utf8'), '');
  });
});
