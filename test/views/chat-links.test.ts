import assert from 'node:assert/strict';
import { linkedFile, namedFile, withFiles } from '../../shared/views/chat-links';

describe('file links in a reply', () => {
  it('reads a path and a line from each form of address', () => {
    for (const [address, path, line] of [
      ['src/a.ts', 'src/a.ts'],
      ['src/a.ts#L10', 'src/a.ts', 10],
      ['a.ts#L10-L20', 'a.ts', 10],
      ['a.ts:10:5', 'a.ts', 10],
      ['README.md#install', 'README.md'],
      ['my%20notes.md', 'my notes.md'],
      ['100%.md', '100%.md'],
      ['file:///w/a.ts#L3', '/w/a.ts', 3],
      ['file:///C:/w/a.ts', 'C:/w/a.ts'],
    ])
      assert.deepEqual(linkedFile(address), { path, line });
  });

  it('takes no other scheme and no other machine for a file', () => {
    for (const address of [
      '',
      '#top',
      'command:workbench.action.quit',
      'command%3Aworkbench.action.quit',
      'vscode://file/a',
      'javascript:alert(1)',
      '//server/a.ts',
      '\\\\server\\a.ts',
      'file://server/a.ts',
      'file:////server/a.ts',
    ])
      assert.equal(linkedFile(address), undefined, address);
  });

  it('finds only unmistakable names in prose and code, and loses no text', () => {
    const prose =
      'See src/a.ts:3, (b.py#L4) and file:///w/c. Not Node.js, 12:30, example.com:80 or 127.0.0.1:80.';
    const pieces = withFiles(prose);
    assert.deepEqual(
      pieces.flatMap(({ target }) => target?.path ?? []),
      ['src/a.ts', 'b.py', '/w/c'],
    );
    assert.equal(pieces.map(({ text }) => text).join(''), prose);
    assert.deepEqual(
      ['src/a.ts', 'console.log', 'cat src/a.ts', 'src/*.ts'].map((code) => namedFile(code, true)?.path),
      ['src/a.ts', undefined, undefined, undefined],
    );
  });
});
