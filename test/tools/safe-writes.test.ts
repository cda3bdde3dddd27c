import assert from 'node:assert/strict';
import { appendFileSync, linkSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { editFileTool } from '../../shared/tools/edit-file';
import { findElision } from '../../shared/tools/elision';
import { fileToolsIn } from '../support/file-tools';
import { folderWith } from '../support/folder';
import { bash, batch, call, done, personWho, read, runSession, write } from '../support/session';

const edit = (path, old_string, new_string) => call('edit_file', { path, old_string, new_string });
const last = (run) => run.of('tool_result').at(-1);
const TYPE = Symbol('someone adds a line');

function play(steps, { files = { a: 'one\ntwo\n' }, root = folderWith(files), ...options } = {}) {
  const left = [...steps];
  const script = () => {
    for (; left[0] === TYPE; left.shift()) appendFileSync(join(root, 'a'), 'mine\n');
    return left.shift() ?? done;
  };
  return runSession(script, { root, ...options });
}

describe('a write', () => {
  for (const [after, steps, kind] of [
    ['a change since the read', [read('a'), TYPE], 'error'],
    ['a change since cat', [bash('cat a'), TYPE], 'error'],
    ['a change and an edit', [read('a'), TYPE, edit('a', 'two', '2')], 'error'],
    ['a change and a partial read', [read('a'), TYPE, call('read_file', { path: 'a', limit: 1 })], 'error'],
    [
      "a subagent's change",
      [read('a'), call('agent', { prompt: 'Go.' }), write('a', 'sub\n'), done],
      'error',
    ],
    ['a change and a new read', [read('a'), TYPE, read('a')], 'ok'],
    ['no read', [TYPE], 'ok'],
    ['its own work', [read('a'), edit('a', 'two', '2'), bash('echo x >> a'), write('a', 'b\n')], 'ok'],
  ]) {
    it(`after ${after} is ${kind}`, async () => {
      assert.equal(last(await play([...steps, write('a', 'new\n')])).kind, kind);
    });
  }

  it('knows across a resume what was seen, which a read in the same reply does not change', async () => {
    const { root, events } = await play([read('a')]);
    const run = await play([TYPE, batch(read('a'), write('a', 'new\n'))], { root, history: events });
    assert.equal(run.file('a'), 'one\ntwo\nmine\n');
  });

  it('neither saves nor replaces what is typed while it awaits approval', async () => {
    let buffer = 'one\n';
    const person = {
      ...personWho(),
      unsavedText: () => buffer,
      saveBuffer: () => assert.fail('saved'),
      approve: async ({ edit }) => ((buffer = `${edit.before}typed\n`), { answer: 'once' }),
    };
    const run = await play([write('a', 'new\n')], { person, config: { permissions: { mode: 'default' } } });
    assert.match(last(run).text, /changed since this write was proposed/);
    assert.deepEqual([buffer, run.file('a')], ['one\ntyped\n', 'one\ntwo\n']);
  });

  it('keeps masks, cut lines and line numbers out, but not a mention of the mask', async () => {
    const files = { a: 'key=made-up-4417\nn=1\n', b: `${'x'.repeat(3000)}\n` };
    const steps = [
      write('a', 'key = [REDACTED]\n'),
      write('copy', 'key=[REDACTED]\n'),
      bash("cat > a <<'E'\nkey: [REDACTED]\nE"),
      write('b', `${'x'.repeat(2000)}\n`),
      edit('a', 'n=1', '2\tn=1'),
      edit('a', 'n=1', 'mask="[REDACTED]"'),
    ];
    const run = await play([read('a'), ...steps], {
      files,
      env: { A_TOKEN: 'made-up-4417' },
      config: { guard: { mode: 'off' } },
    });
    assert.deepEqual(
      run.of('tool_result').map(({ kind }) => kind),
      ['ok', ...Array(5).fill('error'), 'ok'],
    );
  });

  it('tells a stand-in from a comment', () => {
    const old = Array.from({ length: 20 }, (_, n) => `step${n}();\n`).join('');
    for (const line of [
      '// ...',
      '# остальное без изменений',
      '<!-- etc -->',
      '…',
      '-- snip',
      '[rest of the file]',
    ])
      assert.equal(findElision('a.js', old, `step0();\n${line}\nstep19();\n`)?.line, line);
    assert.equal(
      findElision('a.js', old, `// ... existing code ...\n${old.replaceAll('step', 'more')}`)?.lost,
      20,
    );
    for (const text of [
      'step0();\n',
      '// All at once.\nsteps();\n',
      old.replace(/^s/gm, '// s'),
      `${old}// ...\n`,
    ])
      assert.equal(findElision('a.js', old, text), undefined, text);
  });

  it('splits no Shift JIS character and guesses no encoding', async () => {
    const { run } = fileToolsIn({ a: Buffer.from('955c0a6f6c640a', 'hex') });
    await assert.rejects(
      run(editFileTool, { path: 'a', old_string: '\\', new_string: '/' }),
      /inside a char/,
    );
    await assert.rejects(run(editFileTool, { path: 'a', old_string: 'old', new_string: 'é' }), /not UTF-8/);
  });

  it('reaches every hard link, and numbers its diff from the top', async () => {
    const { root, run, bytes } = fileToolsIn({ a: `${'x\n'.repeat(9)}longer\n` });
    linkSync(join(root, 'a'), join(root, 'b'));
    const { diff } = await run(editFileTool, { path: 'a', old_string: 'longer', new_string: 'y' });
    assert.match(diff, /@@ -7,4 \+7,4 @@/);
    assert.deepEqual([String(bytes('b')), readdirSync(root)], [`${'x\n'.repeat(9)}y\n`, ['a', 'b']]);
  });
});

describe('an unknown argument', () => {
  it('is named at any depth, unless it is harmless', async () => {
    const todos = [{ content: 'a', status: 'completed', activeForm: 'b', owner: 'c' }];
    const grep = call('Grep', { pattern: 'ONE', '-i': true, '-n': true, description: 'Look.' });
    const run = await play([bash('ls', { cwd: 'x' }), call('todo_write', { todos }), grep]);
    const [first, second, third] = run.of('tool_result').map(({ text }) => text);
    assert.match(first, /cwd.* is unknown \(known: command, timeout, background\)/);
    assert.match(second, /todos\.0\..*owner.* \(known: content, status\)/);
    assert.equal(third, 'a:1:one');
  });
});
