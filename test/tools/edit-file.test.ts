import assert from 'node:assert/strict';
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { editFileTool } from '../../shared/tools/edit-file';
import { writeFileTool } from '../../shared/tools/write-file';
import { writeAtomically } from '../../shared/workspace/files';
import { fileToolsIn } from '../support/file-tools';

const ENCODINGS = {
  'UTF-8 with a BOM': (text: string) => Buffer.from(`\uFEFF${text}`),
  'UTF-16LE': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16BE': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'Latin-1': (text: string) => Buffer.from(text, 'latin1'),
};

describe('edit_file and write_file', () => {
  for (const [name, saved] of Object.entries(ENCODINGS)) {
    it(`keep ${name} and CRLF`, async () => {
      const { run, bytes } = fileToolsIn({ a: saved('é\r\none\r\ntwo\r\n') });
      await run(editFileTool, { path: 'a', old_string: 'one\ntwo', new_string: 'one\n$& $1\ntwo' });
      assert.deepEqual(bytes('a'), saved('é\r\none\r\n$& $1\r\ntwo\r\n'));
      await run(writeFileTool, { path: 'a', content: 'é\nb\n' });
      assert.deepEqual(bytes('a'), saved('é\r\nb\r\n'));
    });
  }

  for (const [before, old_string, new_string, after] of [
    ['a\r\nb\nc\r\nd\n', 'a\nb\nc', 'a\nB\nc', 'a\r\nB\nc\r\nd\n'],
    ['a\r\nb\nc\r\nd\n', 'a\nb\nc\n', 'z\na\nb\nc\n', 'z\r\na\r\nb\nc\r\nd\n'],
    ['x\r\nx\nx', 'x', 'y\nz', 'y\r\nz\r\ny\nz\ny\nz'],
    ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
    ['a\nb\n', 'a\r\nb', 'b\r\na', 'b\na\n'],
    ['', '', 'new', 'new'],
  ]) {
    it(`turn ${JSON.stringify(before)} into ${JSON.stringify(after)}`, async () => {
      const { run, bytes } = fileToolsIn({ a: before });
      await run(editFileTool, { path: 'a', old_string, new_string, replace_all: true });
      assert.equal(bytes('a').toString(), after);
    });
  }

  it('explain a refused edit and change nothing', async () => {
    const content = Buffer.from('x\n\tif (é) {\n\t\tgo();\n}\nx\naaa\n', 'latin1');
    const { run, bytes } = fileToolsIn({ a: content });
    for (const [old_string, new_string, cause] of [
      ['x', 'y', /2 times.*lines 1, 5/],
      ['aa', 'y', /2 times/],
      ['go', 'go', /change nothing/],
      ['', 'y', /empty/],
      ['q', 'y', /not found/],
      ['  if (é) {\n    go();', 'y', /whitespace.*\n2\t\tif \(é\) \{\n3\t\t\tgo\(\);$/],
      ['if (é) {\nstop();', 'y', /nearest.*\n2\t.*\n3\t/],
      ['6\taaa', 'y', /line numbers/],
      ['go', '日本', /not UTF-8/],
    ] as const) {
      await assert.rejects(run(editFileTool, { path: 'a', old_string, new_string }), cause);
    }
    await assert.rejects(run(editFileTool, { path: 'b', old_string: 'x', new_string: 'y' }), /no such file/);
    assert.deepEqual(bytes('a'), content);
  });

  it('write through a link, keep the mode and leave no other file', async () => {
    const { root, run, bytes } = fileToolsIn({ real: 'old\n' });
    chmodSync(join(root, 'real'), 0o751);
    symlinkSync('real', join(root, 'link'));
    const { diff } = await run(writeFileTool, { path: 'link', content: 'new\n' });
    assert.equal(diff, '--- a/real\n+++ b/real\n@@ -1,1 +1,1 @@\n-old\n+new\n');
    assert.ok(lstatSync(join(root, 'link')).isSymbolicLink());
    assert.deepEqual([String(bytes('real')), statSync(join(root, 'real')).mode & 0o777], ['new\n', 0o751]);
    assert.deepEqual(readdirSync(root), ['link', 'real']);
  });

  it('leave nothing behind when a write fails', () => {
    const { root } = fileToolsIn({ 'dir/a': '' });
    assert.throws(() => writeAtomically(join(root, 'dir'), Buffer.from('x')));
    assert.deepEqual(readdirSync(root), ['dir']);
  });

  it('propose without writing, create folders and bound the diff', async () => {
    const { root, context, run, text } = fileToolsIn({});
    const args = { path: 'new/a', content: `${'x'.repeat(100)}\n`.repeat(900) };
    const proposal = writeFileTool.propose(args, context);
    assert.deepEqual(proposal, { path: join(root, 'new/a'), before: undefined, after: args.content });
    assert.deepEqual(readdirSync(root), []);
    assert.match((await run(writeFileTool, args)).diff, /diff cut/);
    assert.match(await text(writeFileTool, args), /nothing changed/);
  });
});
