import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pruneLedgers } from '../../shared/undo/ledger';
import { Undo } from '../../shared/undo/undo';
import { blobId } from '../../shared/workspace/contents';
import { MAX_TRACKED_BYTES } from '../../shared/workspace/scanner';
import { folderWith, writeFiles } from '../support/folder';
import { COMMIT, sh } from '../support/tracker';
import { session, treeOf } from '../support/undo';

const LETTERS = 'a\nb\nc\nd\ne\n';
const read = (root, path) => fs.readFileSync(join(root, path), 'utf8');
const outcomes = (items) => items.map(({ path, outcome }) => `${path} ${outcome}`);

function desk(files = {}, options = {}) {
  const root = folderWith(files);
  return { root, ...session(root, options) };
}

describe('undo and redo', () => {
  for (const [setUp, command] of [
    ['chmod 755 a; chmod 600 b; ln -s a l', 'rm a b l'],
    ['chmod 444 a', 'chmod 644 a; echo x > a; chmod 400 a; chmod 700 d'],
    ['true', 'mkdir -p new/empty; rm -r d'],
    ['true', 'mv a t; mkdir a; mv t a/index; echo x > a/other'],
    ['true', 'mv d/x t; rmdir d; mv t d'],
    ['true', 'mv a t; mv b a; mv t b'],
    ['true', 'cp a c; mv a z'],
    ['true', 'mv b c; mv a b; echo more >> b'],
    ['mkdir ../$$; echo theirs > ../$$/x; ln -s ../$$ out', 'rm -r d; cp -P out d'],
  ]) {
    it(`takes back and brings back: ${command}`, async () => {
      const { root, command: run, revert, redo, plan } = desk({ a: 'A\n', b: 'B\n', 'd/x': 'X\n' });
      sh(root, setUp);
      const before = treeOf(root);
      await run(command);
      const after = treeOf(root);
      await revert();
      assert.deepEqual([treeOf(root), await plan()], [before, []]);
      await redo();
      assert.deepEqual(treeOf(root), after);
    });
  }

  it("undoes a whole move for one of its paths, with the user's edit", async () => {
    const { root, command, revert, plan } = desk({ a: LETTERS, other: '' });
    await command('mv a b; rm other');
    await command('mv b c');
    fs.appendFileSync(join(root, 'c'), 'mine\n');
    await revert({ paths: ['a'] });
    assert.deepEqual([fs.readdirSync(root), read(root, 'a')], [['a'], `${LETTERS}mine\n`]);
    assert.deepEqual(outcomes(await plan()), ['other undo']);
  });

  it('leaves a move whose old place is taken, and one from a place that is not tracked', async () => {
    const { root, command, revert } = desk({ '.gitignore': 'out\n', 'out/data': 'only copy', a: 'A' });
    sh(root, 'touch -d 2001-01-01 out/data');
    await command('mv out/data data; mv a b');
    writeFiles(root, { a: 'mine' });
    const before = treeOf(root);
    const [taken, untracked] = await revert();
    assert.match(`${taken.reason}; ${untracked.reason}`, /another file.*; .*not tracked/);
    assert.deepEqual(treeOf(root), before);
  });

  it('renames back a file that is too large to store, and deletes none', async () => {
    const { root, command, revert, redo } = desk();
    sh(root, `truncate -s ${MAX_TRACKED_BYTES + 1} big`);
    const { ino } = fs.statSync(join(root, 'big'));
    await command(`mv big t; mkdir big; mv t big/in; truncate -s ${MAX_TRACKED_BYTES + 2} made`);
    assert.deepEqual(outcomes(await revert()), ['big/in undo', 'made cannot']);
    assert.equal(fs.statSync(join(root, 'big')).ino, ino);
    await redo();
    assert.deepEqual([fs.statSync(join(root, 'big/in')).ino, fs.readdirSync(root)], [ino, ['big', 'made']]);
  });

  it('keeps hard links whole', async () => {
    const { root, command, revert } = desk({ a: 'old\n' });
    sh(root, 'ln a b');
    await command('echo new > a');
    assert.deepEqual(outcomes(await revert()), ['a undo', 'b undo']);
    assert.deepEqual([read(root, 'b'), fs.statSync(join(root, 'a')).nlink], ['old\n', 2]);
  });

  it('writes neither through a link nor into .git', async () => {
    const [{ root, command, write, revert }, elsewhere] = [
      desk({ 'd/x': 'X', '.git/config': 'old' }),
      folderWith(),
    ];
    await command('rm d/x');
    await write('.git/config', 'new');
    sh(root, `rmdir d; ln -s ${elsewhere} d`);
    assert.deepEqual(outcomes(await revert()), ['.git/config cannot', 'd/x cannot']);
    assert.deepEqual([fs.readdirSync(elsewhere), read(root, '.git/config')], [[], 'new']);
  });

  it('does not take a file in node_modules for new when a file tool first writes it', async () => {
    const { root, command, write, revert } = desk({ 'node_modules/p/index.js': 'old' });
    await command('true');
    await write('node_modules/p/index.js', 'new');
    assert.deepEqual(outcomes(await revert({ includeUnknown: true })), ['node_modules/p/index.js undo']);
    assert.equal(read(root, 'node_modules/p/index.js'), 'old');
  });

  it("undoes a file tool's write outside the workspace", async () => {
    const [{ write, revert }, second] = [desk(), folderWith({ a: 'old' })];
    await write(join(second, 'a'), 'new');
    await write(join(second, 'deep/b'), 'new');
    await revert();
    assert.deepEqual([fs.readdirSync(second), read(second, 'a')], [['a'], 'old']);
  });

  it("takes neither a revert nor a formatter for the user's edit", async () => {
    const { root, write, check, undo, plan, revert } = desk();
    await write('new', 'one\n');
    undo.keep(await plan());
    await write('new', 'one\ntwo\n');
    await check('echo formatted >> new');
    await revert();
    assert.equal(read(root, 'new'), 'one\n');
    assert.deepEqual([outcomes(await revert({ from: 0 })), fs.readdirSync(root)], [['new undo'], []]);
  });

  it("leaves what may be the user's own unless asked", async () => {
    const { root, act, revert } = desk({}, { watched: true });
    await act({ actor: 'model', command: 'touch built' }, () =>
      writeFiles(root, { built: '', notes: 'mine' }),
    );
    assert.deepEqual(
      [outcomes(await revert()), fs.readdirSync(root)],
      [['built undo', 'notes unsure'], ['notes']],
    );
    await revert({ includeUnknown: true });
    assert.deepEqual(fs.readdirSync(root), []);
  });

  it('undoes on disk and in unsaved text, saves none of it, and redoes both', async () => {
    let text = 'X\nb\nc\nd\ne\ntyped\n';
    const buffers = { unsaved: () => text, replace: async (_, __, next) => void (text = next) };
    const { root, write, revert, redo, plan } = desk({ a: LETTERS }, { buffers });
    await write('a', 'X\nb\nc\nd\ne\n');
    await revert();
    assert.deepEqual([read(root, 'a'), text, await plan()], [LETTERS, `${LETTERS}typed\n`, []]);
    await redo();
    assert.deepEqual([read(root, 'a'), text], ['X\nb\nc\nd\ne\n', 'X\nb\nc\nd\ne\ntyped\n']);
    text = `${LETTERS}typed before the agent wrote\n`;
    assert.deepEqual([outcomes(await revert()), read(root, 'a')], [['a undo'], LETTERS]);
  });

  it('keeps edits made since an undo, and can try again what they blocked', async () => {
    const { root, command, revert, redo, undo } = desk({ a: LETTERS });
    await command('sed -i s/a/X/ a; echo made > new');
    await revert();
    writeFiles(root, { a: `${LETTERS}mine\n`, new: 'mine' });
    assert.deepEqual(outcomes(await redo()), ['a undo', 'new cannot']);
    assert.deepEqual([read(root, 'a'), read(root, 'new')], ['X\nb\nc\nd\ne\nmine\n', 'mine']);
    fs.rmSync(join(root, 'new'));
    await redo();
    assert.deepEqual([read(root, 'new'), undo.redoable()], ['made\n', undefined]);
  });

  it('touches nothing that it cannot store or write down, or that changed after the plan', async () => {
    const { root, home, store, write, plan, undo, entries, revert } = desk();
    await write('a', 'made');
    const items = await plan();
    writeFiles(root, { a: 'mine' });
    assert.match((await undo.apply(entries, items))[0].reason, /changed just now/);
    writeFiles(root, { a: 'made' });
    writeFiles(home, { undo: 'in the way' });
    await assert.rejects(revert());
    fs.rmSync(store, { recursive: true });
    writeFiles(home, { contents: 'in the way' });
    assert.match((await revert())[0].reason, /could not be stored/);
    assert.equal(read(root, 'a'), 'made');
  });

  it('stores anew what is damaged in the store', async () => {
    const { root, store, write, revert, redo } = desk();
    await write('a', 'made');
    writeFiles(store, { [`${blobId(Buffer.from('made'))}.sealed`]: 'damaged' });
    await revert();
    await redo();
    assert.equal(read(root, 'a'), 'made');
  });

  it('finds a file again that a killed undo was moving', async () => {
    const { root, command, revert, redo, undo } = desk({ a: 'A' });
    await command('mv a b; echo made > c');
    const before = treeOf(root);
    await revert();
    const [begin] = fs.readFileSync(undo.file, 'utf8').trim().split('\n');
    fs.writeFileSync(undo.file, `${begin}\n{"type":"en`);
    fs.renameSync(join(root, 'a'), join(root, JSON.parse(begin).swaps.find(({ parked }) => parked).parked));
    await redo();
    assert.deepEqual([treeOf(root), undo.redoable()], [before, undefined]);
  });

  it('reviews many edits of a large file hunk by hunk', async () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`);
    const { root, write, plan, revert, undo } = desk({ big: lines.join('') });
    const edit = (n) => write('big', Object.assign(lines, { [n * 100]: `edit ${n}\n` }).join(''));
    for (const n of [1, 2, 3]) await edit(n);
    const [item] = await plan();
    undo.keep([item], item.hunks[0]);
    await revert({ paths: ['big'], mark: item.hunks[1].marks[0] });
    lines[200] = 'line 200\n';
    for (const n of [4, 5]) await edit(n);
    assert.equal((await plan())[0].hunks.length, 3);
    await revert();
    assert.deepEqual(read(root, 'big').match(/edit.*/g), ['edit 1']);
  });
});

describe('decisions', () => {
  it('of two windows add up', async () => {
    const { root, home, command, plan, undo } = desk();
    await command('echo 1 > a; echo 2 > b; echo 3 > __proto__');
    const [proto, a] = await plan();
    const other = new Undo({ home, root, sessionId: 'one' });
    undo.keep([a]);
    other.keep([proto]);
    assert.deepEqual(outcomes(await plan()), ['b undo']);
  });

  it('of the released editor hold, and its journals are undone from plain contents and git', async () => {
    const root = folderWith({ run: 'script\n', kept: 'old\n', edited: 'old\n' });
    sh(
      root,
      `chmod +x run; ln -s run link; git init -q; ${COMMIT}; rm run link; echo new | tee kept edited made`,
    );
    const hash = (text) => text && blobId(Buffer.from(text));
    const home = folderWith({ [`contents/${hash('uncommitted\n')}`]: 'uncommitted\n' });
    const changes = [
      ['run', 'script\n', null],
      ['link', 'run', null],
      ['kept', 'old\n', 'new\n'],
      ['edited', 'uncommitted\n', 'new\n'],
      ['made', null, 'new\n'],
    ].map(([path, before, after]) => ({ path, before: hash(before), after: hash(after) }));
    const entries = [{ id: 7, at: 0, event: { type: 'tool_result', changes } }];
    const releasedLedgers = folderWith({ 'one.json': '[["kept",{"keptThrough":7,"kept":[],"reverts":[]}]]' });
    const undo = new Undo({ home, root, sessionId: 'one', releasedLedgers });
    await undo.apply(entries, await undo.plan(entries));
    const expected = {
      edited: '644 uncommitted\n',
      kept: '644 new\n',
      link: 'link run',
      run: '755 script\n',
    };
    assert.deepEqual(treeOf(root), expected);
  });

  it('of the released editor go once their journal has', () => {
    const folder = folderWith({ 'kept%20one.json': '[]', 'pruned.json': '[]' });
    pruneLedgers(folder, folderWith({ 'sessions/kept one.jsonl': '' }));
    assert.deepEqual(fs.readdirSync(folder), ['kept%20one.json']);
  });
});
