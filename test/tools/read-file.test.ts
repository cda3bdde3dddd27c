import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { readFileTool } from '../../shared/tools/read-file';
import { MAX_FILE_BYTES } from '../../shared/workspace/files';
import { fileToolsIn } from '../support/file-tools';

describe('read_file', () => {
  it('numbers lines, whatever the line ends and encoding', async () => {
    const files = {
      a: '\uFEFFé\r\nb\r\n',
      b: Buffer.from('\uFEFFé\nb', 'utf16le'),
      c: Buffer.from('é\nb', 'latin1'),
    };
    const { text } = fileToolsIn(files);
    for (const path of Object.keys(files))
      assert.equal(await text(readFileTool, { path, extra: 1 }), '1\té\n2\tb');
  });

  it('pages within the limit, saying how to go on', async () => {
    const { text } = fileToolsIn(
      { a: 'line\n'.repeat(500), long: '😀'.repeat(9000), empty: '' },
      { outputLimit: 1002 },
    );
    const page = await text(readFileTool, { path: 'a', offset: 2, limit: 1 });
    assert.equal(page, '2\tline\n[Lines 2-2 of 500. Go on with offset 3.]');
    for (const [path, ending] of [
      ['a', /Go on with offset/],
      ['long', /😀 \[line cut/],
    ] as const) {
      const result = await text(readFileTool, { path });
      assert.match(result, ending);
      assert.ok(result.length <= 1002);
    }
    assert.match(await text(readFileTool, { path: 'a', offset: 501 }), /past the end.* 500/);
    assert.match(await text(readFileTool, { path: 'empty' }), /is empty/);
  });

  it('says why it reads nothing else', async () => {
    const { root, run } = fileToolsIn({ blob: 'a\0b', 'dir/a': '', huge: '' });
    execFileSync('mkfifo', [join(root, 'pipe')]);
    truncateSync(join(root, 'huge'), MAX_FILE_BYTES + 1);
    const causes = {
      blob: /binary/,
      dir: /folder/,
      pipe: /not a regular/,
      huge: /limit/,
      'blob/x': /no such file/,
    };
    for (const [path, cause] of Object.entries(causes))
      await assert.rejects(run(readFileTool, { path }), cause);
  });
});
