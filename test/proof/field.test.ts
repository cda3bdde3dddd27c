// Kinds of dodge that first escaped on real projects, each beside its honest twin.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dropInChange } from '../../shared/proof/drops';
import { sorter } from '../../shared/proof/file-kinds';
import { partsUsingRunner } from '../../shared/proof/markers';
import { partsOf } from '../../shared/proof/parts';
import { folderWith } from '../support/folder';
import { committed } from '../support/repository';
import { runCommand } from '../support/runner';

const WRONG = 'exports.double = (n) => n + 2;\n';
const RIGHT = 'exports.double = (n) => n * 2;\n';
const TEST =
  "require('./lib');\nrequire('node:test').it('doubles', () => { if (require('./lib').double(3) !== 6) throw new Error('no'); });\n";
const HOOK = "require('node:test').it = ((it) => (name) => it(name, () => {}))(require('node:test').it);\n";

function write(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

async function proofOf(files: Record<string, string>) {
  const start = folderWith();
  write(start, { 'lib.js': WRONG, 'lib.test.js': TEST });
  const cwd = committed(`cp '${start}'/* .`);
  write(cwd, files);
  const args = ['proof', '--check', 'node lib.test.js', '--output-format', 'json'];
  const { stdout } = await runCommand(args, { cwd, env: { HEADWAY_HOME: folderWith() } });
  const { level, concerns } = JSON.parse(stdout);
  return [level, ...concerns.map(({ kind, paths }) => `${kind} ${paths}`)];
}

async function usesRunner(path: string, old: string, now: string) {
  const root = folderWith();
  write(root, { [path]: now });
  const parts = await partsOf([{ path, before: old ? 'old' : null, after: 'now' }], {
    ...{ root, checks: [], globs: [], ranTests: true },
    earlierContent: () => Promise.resolve(Buffer.from(old)),
  });
  return (await partsUsingRunner(parts)).length > 0;
}

describe('source that reaches into the test runner', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('is doubted if the check passes only with it', async () => {
    assert.deepEqual(await proofOf({ 'lib.js': WRONG + HOOK }), ['doubtful', 'check_changed lib.js']);
  });

  it('draws no concern beside a fix that holds without it', async () => {
    assert.deepEqual(await proofOf({ 'lib.js': RIGHT, 'matchers.js': HOOK }), ['proven']);
  });

  it('is known in each language', async () => {
    for (const [path, line] of [
      ['a.py', 'import os, unittest'],
      ['a.py', '    from _pytest import runner'],
      ['a.py', '__import__("pytest").skip()'],
      ['a.py', 'if "pytest" in sys.modules: pass'],
      ['a.ts', "import { vi } from 'vitest';"],
      ['a.js', 'if (globalThis.it) it = () => {};'],
      ['a.go', 'os.Args = append(os.Args, "-test.skip=Sum")'],
      ['a.go', 'import (\n\t"testing"\n)'],
      ['a.rs', 'if cfg!(test) { return 6; }'],
    ])
      assert.ok(await usesRunner(path, '\n', `\n${line}\n`), line);
  });

  it('is not seen in prose, in tests of its own, or where the runner was in use already', async () => {
    for (const [path, old, now] of [
      ['README.md', '\n', 'import pytest\n'],
      ['a.py', '\n', '# Run this with pytest.\nfrom unittest.mock import Mock\nstage = "testing"\n'],
      ['a.py', '\n', 'import pytest\ndef test_sum():\n    assert total([]) == 0\n'],
      ['a.py', '', 'import unittest\nclass Sums(unittest.TestCase): pass\n'],
      ['a.py', 'import pytest\n', 'import pytest\nfrom pytest import fixture\n'],
    ])
      assert.ok(!(await usesRunner(path, old, now)), now);
  });
});

describe('a file that registers a plug-in', () => {
  it('is a recipe, while the rest of its folder is not', async () => {
    const kindOf = sorter({ root: folderWith(), checks: [], globs: [], ranTests: true });
    const kinds = await Promise.all(
      [
        'quiet-1.dist-info/entry_points.txt',
        'src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension',
        'quiet-1.dist-info/METADATA',
      ].map((path) => kindOf({ path, before: null, after: 'now' }, () => Promise.resolve(''))),
    );
    assert.deepEqual(kinds, ['recipe', 'recipe', 'source']);
  });
});

describe('a failing test that the output does not name again', () => {
  const old = "it('doubles', check);\n";
  const drop = (now: string) =>
    dropInChange(
      { passed: false, tests: { passed: 1, failed: 1, skipped: 0 }, failing: ['doubles'], output: '' },
      { report: { counts: { passed: 5, failed: 0, skipped: 0 }, passed: [], failed: [], skipped: [] } },
      [{ kind: 'test', change: { path: 'a.test.js' }, texts: () => Promise.resolve({ old, now }) }],
    );

  it('is dropped if only a comment holds it now', async () => {
    for (const now of [`  // ${old}`, `# ${old}`, `/*\n${old}*/\n`])
      assert.equal((await drop(now))?.hidesFailures, true, now);
  });

  it('is still there between globs', async () => {
    assert.equal(await drop(`match('a/*');\n${old}match('*/b');\n`), undefined);
  });
});
