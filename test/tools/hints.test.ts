import assert from 'node:assert/strict';
import { editFileTool } from '../../shared/tools/edit-file';
import { parseArguments } from '../../shared/tools/arguments';
import { grepTool } from '../../shared/tools/grep';
import { Withheld } from '../../shared/workspace/withheld';
import { fileToolsIn } from '../support/file-tools';
import { folderWith } from '../support/folder';

describe('grep with context', () => {
  const grep = (files, args, outputLimit = 30_000) =>
    fileToolsIn(files, { outputLimit }).text(
      grepTool,
      parseArguments(grepTool, JSON.stringify({ pattern: 'x', ...args })).args,
    );

  it('merges hunks that touch, and parts the others', async () => {
    assert.equal(
      await grep({ a: 'x\nb\nc\nx\ne\nf\ng\nx\n', b: 'x' }, { '-C': 1 }),
      'a:1:x\na-2-b\na-3-c\na:4:x\na-5-e\n--\na-7-g\na:8:x\n--\nb:1:x',
    );
  });

  it('takes one side alone', async () => {
    assert.equal(await grep({ a: 'b\nx\nc' }, { '-A': '5' }), 'a:2:x\na-3-c');
    assert.equal(await grep({ a: 'b\nx\nc' }, { '-B': 5 }), 'a-1-b\na:2:x');
  });

  it('stays within the limit, and still shows the match', async () => {
    const filler = `${'a'.repeat(90)}\n`.repeat(300);
    const text = await grep({ a: `${filler}x\n${filler}` }, { context: 1e9 }, 1000);
    assert.ok(text.length <= 1000);
    assert.match(text, /a:301:x[^]*less context/);
  });
});

describe('a missed edit', () => {
  for (const [line, old_string, said] of [
    ['in 3\u00a0days', 'in 3 days', /The file has U\+00A0 \(no-break space\)/],
    ['in 3 days', 'in 3\u00a0days', /old_string has U\+00A0/],
    ['user\u200bname', 'username', /U\+200B \(zero-width/],
    ['it’s “so”', 'it\'s "so"', /U\+2019 \(smart quote\), U\+201C/],
    ['cafe\u0301 noir', 'café noir', /The file has decomposed/],
    ['café noir', 'cafe\u0301 noir', /old_string has decomposed/],
    ['\treturn 1;', '    return 1;', /The file has tabs/],
    ['const p\u0430ssword = read();', 'const password = read();', /U\+0430 \(Cyrillic/],
    ['const total = price * count; // in cents', 'total = price * amount;', /a\. The nearest/],
  ] as const) {
    it(`shows the line, and says ${said.source}`, async () => {
      const { run } = fileToolsIn({ a: `${'other();\r\n'.repeat(5000)}${line}\r\nend\r\n` });
      await assert.rejects(run(editFileTool, { path: 'a', old_string, new_string: '' }), ({ message }) => {
        assert.match(message, said);
        return message.endsWith(`:\n5001\t${line}`);
      });
    });
  }
});

describe('a withheld variable', () => {
  const open = (inEditor = false) => {
    const root = folderWith({
      'package.json': JSON.stringify({ scripts: { ship: 'sh ci/ship.sh', test: 'false' } }),
      'ci/ship.sh': 'node ci/up.js',
      'ci/up.js': 'process.exit(process.env.A_TOKEN ? 0 : 1)',
    });
    return new Withheld(root, { A_TOKEN: 'made-up', B_TOKEN: 'passed' }, { B_TOKEN: 'passed' }, inEditor);
  };

  it('is named once, whether the command, a script or the output names it', () => {
    for (const [command, output] of [
      ['test -n "$A_TOKEN"', ''],
      ['npm run ship', ''],
      ['cd ci && node up.js', ''],
      ['ship', 'A_TOKEN is unset'],
    ]) {
      const withheld = open();
      assert.match(withheld.explain(command, output), /--pass-env A_TOKEN /, command);
      assert.equal(withheld.explain(command, output), undefined);
    }
    assert.match(open(true).explain('false $A_TOKEN', ''), /setting headway\.passEnv\.$/);
  });

  it('is not blamed for other failures', () => {
    for (const command of [
      'npm test',
      'grep A_TOKEN ci/up.js',
      'false $B_TOKEN $A_TOKEN_2',
      'A_TOKEN=x npm run ship',
    ])
      assert.equal(open().explain(command, ''), undefined, command);
  });
});
