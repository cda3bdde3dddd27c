import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { globTool } from '../../shared/tools/glob';
import { grepTool } from '../../shared/tools/grep';
import { fileToolsIn } from '../support/file-tools';
import { folderWith } from '../support/folder';

describe('glob and grep', () => {
  function project() {
    const files = {
      '.gitignore': '\uFEFFbuild/\r\n',
      'src/a.js': 'one\r\nneedle\r\n',
      'src/.gitignore': 'made.js',
      'src/made.js': 'needle',
      'build/b.js': 'needle',
      'node_modules/c.js': 'needle',
      'denied.js': 'needle',
      blob: '\0needle',
    };
    const tools = fileToolsIn(files, { mayRead: (path) => path !== 'denied.js' });
    const outside = folderWith({ 'd.js': 'needle' });
    symlinkSync(outside, join(tools.root, 'folder'));
    symlinkSync(join(outside, 'd.js'), join(tools.root, 'out.js'));
    symlinkSync('denied.js', join(tools.root, 'alias.js'));
    return tools;
  }

  it('skip what is ignored, denied, binary or outside', async () => {
    const { text } = project();
    assert.equal(await text(globTool, { pattern: '**/*.js' }), 'src/a.js');
    assert.equal(await text(grepTool, { pattern: 'need.e$' }), 'src/a.js:2:needle');
  });

  it('take a folder, a file or an absolute pattern, and print paths from the workspace', async () => {
    const { text, root } = project();
    assert.equal(await text(globTool, { pattern: '*.js', path: 'src' }), 'src/a.js');
    assert.equal(await text(globTool, { pattern: './src/*.js' }), 'src/a.js');
    assert.equal(await text(globTool, { pattern: `${root}/src/*.js` }), 'src/a.js');
    assert.equal(await text(grepTool, { pattern: '(?i)ONE', path: 'src/a.js' }), 'src/a.js:1:one');
    assert.equal(
      await text(grepTool, { pattern: 'needle', path: 'build', glob: '*.js' }),
      'build/b.js:1:needle',
    );
    assert.deepEqual(globTool.access({ pattern: '../other/*' }), { kind: 'read', path: './../other' });
  });

  it('tell finding nothing from failing', async () => {
    const { run, text } = project();
    assert.deepEqual(await run(grepTool, { pattern: 'needle', glob: '*.py' }), {
      kind: 'ok',
      text: 'No matches: no file name fits `glob`. Leave it out to search all files.',
    });
    assert.equal(await text(grepTool, { pattern: 'nowhere at all', glob: '*.js' }), 'No matches.');
    assert.match(await text(globTool, { pattern: '*.js' }), /^No files match.*\*\*\//);
    await assert.rejects(run(grepTool, { pattern: 'a(' }), /Invalid regular expression/);
    await assert.rejects(run(globTool, { pattern: '*', path: 'missing' }), /no such file/);
  });

  it('bound their output', async () => {
    const line = `${'x'.repeat(5000)}needle${'x'.repeat(5000)}\n`;
    const { text } = fileToolsIn({ a: line.repeat(20) }, { outputLimit: 1000 });
    const result = await text(grepTool, { pattern: 'needle' });
    assert.match(result, /^a:1:…x+needlex+…\n[^]*More lines match/);
    assert.ok(result.length <= 1000);
  });

  it('give up on a pattern that backtracks without end', async () => {
    const { run } = fileToolsIn({ a: `${'a'.repeat(60)}!` });
    await assert.rejects(run(grepTool, { pattern: '(a+)+$' }), /Simplify/);
  });
});
