// Whatever the agent and the user did, an undo loses nothing.
import assert from 'node:assert/strict';
import { lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { eventually } from '../support/processes';
import { set } from './support/host';
import { call, edit, HELD } from './support/script';
import { bash, useUndo } from './support/undo';

const FRUIT = 'apple\nbanana\ncherry\ndate\nelder\n';
const SWAP = [call('read_file', { path: 'fruit.txt' }), edit('fruit.txt', 'apple', 'apricot')];
const write = (path: string, content: string) => call('write_file', { path, content });

describe('undo', () => {
  const user = useUndo();
  const { host, read, has } = user;

  describe('of a move', () => {
    it('leaves the only copy of a file that came from an ignored folder', async () => {
      await user.open({ '.gitignore': 'out/\n', 'out/data.csv': 'rows\n' });
      await user.ask(bash('mv out/data.csv data.csv'));
      await user.revert('data.csv');
      assert.match(user.notices.at(-1), /data\.csv.*moved/);
      await user.goBack();
      assert.match(user.listed('Cannot be undone'), /data\.csv.*moved/);
      assert.equal(read('data.csv'), 'rows\n');
    });

    it('leaves the only copy of a file that came from a second folder', async () => {
      await user.open({}, { second: { 'data.csv': 'rows\n' } });
      await user.ask(bash(`mv ${user.second}/data.csv data.csv`));
      await user.revert('data.csv');
      await user.goBack();
      assert.match(user.listed('Cannot be undone'), /data\.csv.*moved/);
      assert.match(user.dialogs.at(-1), /other open folders/);
      assert.equal(read('data.csv'), 'rows\n');
    });

    it('takes notes/index.md back to notes, and forth again', async () => {
      await user.open({ notes: 'manual\n' });
      await user.ask(bash('mv notes tmp && mkdir notes && mv tmp notes/index.md'));
      await user.sees(/^index\.md .*moved from notes/);
      await user.revert('notes/index.md', 'Revert');
      assert.match(user.listed('Will be undone'), /notes\/index\.md.*moved from notes/);
      assert.equal(read('notes'), 'manual\n');
      await user.redo();
      assert.equal(read('notes/index.md'), 'manual\n');
    });

    it('loses nothing in a folder without git that holds 64 MiB', async () => {
      const ballast = Array.from({ length: 66 }, (_, at) => [`a/${at}.bin`, Buffer.alloc(2 ** 20, at)]);
      await user.open({ ...Object.fromEntries(ballast), 'z/data.csv': 'rows\n'.repeat(3e5) }, { git: false });
      await user.ask(bash('mv z/data.csv data.csv'));
      await user.revert('data.csv', 'Revert');
      assert.deepEqual([has('data.csv'), read('z/data.csv').length], [false, 15e5]);
    });
  });

  describe("beside the user's own work", () => {
    it('leaves what another program wrote during a command, unless told, and then brings it back', async () => {
      await user.open({ 'notes.txt': 'old\n' });
      await user.askAndMeanwhile([bash(`echo x > made.txt; ${HELD.command}`)], () =>
        user.sh('echo mine >> notes.txt; echo mine > new.txt'),
      );
      await user.sees(/^made\.txt (?!.*yours)/, /^new\.txt may be yours/, /^notes\.txt may be yours/);
      await user.revertAll();
      assert.match(user.listed('May be your own'), /new\.txt.*notes\.txt/s);
      assert.deepEqual(
        [has('made.txt'), read('new.txt'), read('notes.txt')],
        [false, 'mine\n', 'old\nmine\n'],
      );
      await user.goBack('Undo Those Too');
      assert.deepEqual([has('new.txt'), read('notes.txt')], [false, 'old\n']);
      await user.redo();
      assert.deepEqual([read('new.txt'), read('notes.txt')], ['mine\n', 'old\nmine\n']);
    });

    it('leaves what was written and renamed during a background job', async () => {
      await user.open({ 'a.txt': 'a\n' });
      const job = [bash(HELD.command, true), bash('while [ ! -e .git/done ]; do sleep 0.05; done')];
      await user.askAndMeanwhile(job, async () => {
        const rename = new vscode.WorkspaceEdit();
        rename.renameFile(user.uri('a.txt'), user.uri('b.txt'));
        assert.ok(await vscode.workspace.applyEdit(rename));
        user.sh('echo mine > new.txt; touch .git/done');
      });
      await user.goBack();
      assert.match(user.listed('May be your own'), /new\.txt/);
      assert.doesNotMatch(user.dialogs.at(-1), /[ab]\.txt/);
      assert.deepEqual([has('a.txt'), read('b.txt'), read('new.txt')], [false, 'a\n', 'mine\n']);
    });

    const SED = 'sed -i s/apple/apricot/ fruit.txt';
    for (const [when, command] of [
      ['before', `${HELD.command}; ${SED}`],
      ['after', `${SED}; ${HELD.command}`],
    ]) {
      it(`lists and undoes a command's edit of a file that the user saves ${when}`, async () => {
        await user.open({ 'fruit.txt': FRUIT });
        await user.askAndMeanwhile([bash(command)], async () => {
          await (await user.type('fruit.txt', 5, 'mine\n')).save();
          // A write between the save and the tracker's look at it counts as part of the save.
          await eventually(() => host.events('changes').some(({ changes }) => changes[0].actor === 'person'));
        });
        await user.sees(/^fruit\.txt \+1 −1/);
        await user.goBack();
        assert.equal(read('fruit.txt'), `${FRUIT}mine\n`);
      });
    }

    it('asks before it reverts a single file that may be theirs', async () => {
      await user.open({});
      await user.askAndMeanwhile([bash(HELD.command)], () => user.sh('echo mine > new.txt'));
      await user.revert('new.txt');
      assert.deepEqual([user.dialogs.length, has('new.txt')], [1, true]);
      await user.revert('new.txt', 'Revert Anyway');
      assert.equal(has('new.txt'), false);
    });

    it("lists and undoes a command's edit of a file with unsaved text", async () => {
      await user.open({ 'fruit.txt': FRUIT });
      const document = await user.type('fruit.txt', 5, 'mine\n');
      await user.ask(bash(SED));
      await user.sees(/^fruit\.txt/);
      await user.goBack();
      assert.match(user.listed('Will be undone'), /fruit\.txt/);
      assert.deepEqual([read('fruit.txt'), document.getText()], [FRUIT, `${FRUIT}mine\n`]);
    });

    it('reverts on disk too, so that unsaved text can be thrown away', async () => {
      await user.open({ 'fruit.txt': FRUIT });
      await user.ask(...SWAP);
      const document = await user.type('fruit.txt', 5, 'mine\n');
      await user.revert('fruit.txt');
      assert.deepEqual([read('fruit.txt'), document.getText()], [FRUIT, `${FRUIT}mine\n`]);
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      assert.equal(read('fruit.txt'), FRUIT);
      await user.sees();
    });

    it('lets unsaved text be saved after a revert', async () => {
      await user.open({ 'fruit.txt': FRUIT });
      await user.ask(...SWAP);
      const document = await user.type('fruit.txt', 5, 'mine\n');
      await user.revert('fruit.txt');
      assert.equal(await document.save(), true);
      assert.equal(read('fruit.txt'), `${FRUIT}mine\n`);
      await user.redo();
      assert.equal(read('fruit.txt'), `${FRUIT.replace('apple', 'apricot')}mine\n`);
    });

    it('keeps one hunk and reverts another without a dialog', async () => {
      await user.open({ 'fruit.txt': FRUIT });
      await user.ask(...SWAP, edit('fruit.txt', 'elder', 'endive'));
      await vscode.window.showTextDocument(user.uri('fruit.txt'));
      await user.sees(/^fruit\.txt \+2 −2/);
      const lenses: vscode.CodeLens[] = await vscode.commands.executeCommand(
        'vscode.executeCodeLensProvider',
        user.uri('fruit.txt'),
      );
      const titled = (title: string) =>
        lenses.map(({ command }) => command).filter((it) => it.title === title);
      for (const { command, arguments: args } of [titled('Keep')[0], titled('Revert')[1]])
        await vscode.commands.executeCommand(command, ...args);
      assert.deepEqual([read('fruit.txt'), user.dialogs], [FRUIT.replace('apple', 'apricot'), []]);
      await user.sees();
    });

    it('goes on listing a file that the agent made and the user added to', async () => {
      await user.open({});
      await user.ask(write('new.txt', 'one\ntwo\n'));
      await (await user.type('new.txt', 2, 'mine\n')).save();
      await user.sees(/^new\.txt/);
      await user.goBack();
      assert.match(user.listed('Will be undone'), /new\.txt.*only your own lines stay/);
      assert.equal(read('new.txt'), 'mine\n');
    });

    for (const [state, before, saves] of [
      ['saved', '', false],
      ['unsaved', 'before\n', false],
      ['saved again', '', true],
    ] as const) {
      it(`keeps a line typed while a write awaits approval, in a file that is ${state}`, async () => {
        await user.open({ 'fruit.txt': FRUIT });
        if (before) await user.type('fruit.txt', 5, before);
        const script = [SWAP[0], write('fruit.txt', 'fig\n'), { text: 'Done.' }];
        host.stage.play(async (_request, turn) => {
          if (turn === 2) host.chat.setMode('default');
          return script[turn - 1];
        });
        try {
          await host.run('Go');
          const [prompt] = host.chat.state.prompts;
          assert.deepEqual([prompt?.kind, read('fruit.txt')], ['approval', FRUIT]);
          await eventually(() =>
            vscode.window.visibleTextEditors.some((it) => it.document.getText() === 'fig\n'),
          );
          const document = await user.type('fruit.txt', 0, 'meanwhile\n');
          if (saves) await document.save();
          host.chat.answer(prompt.id, { choice: 'once', text: '' });
          await eventually(() => !host.chat.state.running);
          assert.equal(document.getText(), `meanwhile\n${FRUIT}${before}`);
          assert.doesNotMatch(read('fruit.txt'), /fig/);
          assert.equal(host.events('tool_result').at(-1).kind, 'error');
        } finally {
          host.chat.setMode('bypass');
        }
      });
    }
  });

  describe('blames nobody falsely', () => {
    it('after create, Keep, edit and Revert', async () => {
      await user.open({});
      await user.ask(write('new.txt', 'one\n'));
      await user.keep('new.txt');
      await user.ask(edit('new.txt', 'one', 'two'));
      await user.revert('new.txt');
      assert.equal(read('new.txt'), 'one\n');
      await user.goBack();
      assert.equal(user.listed('Cannot be undone'), '');
      assert.equal(has('new.txt'), false);
    });

    for (const [key, actor, value] of [
      ['checks', 'a check', (command) => [command]],
      ['hooks', 'a hook', (command) => ({ PostToolUse: [{ hooks: [{ type: 'command', command }] }] })],
    ] as const) {
      it(`after ${actor} that formats`, async () => {
        await user.open({ format: 'for f in *.txt; do sed -i "s/  */ /" $f; done' });
        await set(key, value('sh format'));
        await user.ask(write('new.txt', 'a   b\n')).finally(() => set(key, undefined));
        assert.equal(read('new.txt'), 'a b\n');
        await user.sees(new RegExp(`^new\\.txt .*${actor}`));
        await user.goBack();
        assert.equal(has('new.txt'), false);
      });
    }
  });

  it('restores modes and links, undoes chmod and new folders, and redoes it all', async () => {
    await user.open({ 'run.sh': 'true\n', key: 'private\n', plain: 'text\n' }, { git: false });
    user.sh('chmod 755 run.sh; chmod 600 key; chmod 644 plain; ln -s plain link');
    await user.ask(bash('rm run.sh key link; chmod 700 plain; mkdir -p empty/inner'));
    await user.sees(
      /^inner folder added/,
      /^key .*deleted/,
      /^link .*link/,
      /^plain .*644 → 700/,
      /^run\.sh .*deleted/,
    );
    await user.revertAll();
    assert.deepEqual(['run.sh', 'key', 'plain'].map(user.mode), [0o755, 0o600, 0o644]);
    assert.equal(readlinkSync(join(user.root, 'link')), 'plain');
    assert.equal(has('empty'), false);
    await user.sees();
    await user.redo();
    assert.deepEqual(['run.sh', 'key', 'link'].filter(has), []);
    assert.equal(user.mode('plain'), 0o700);
    assert.ok(lstatSync(join(user.root, 'empty/inner')).isDirectory());
  });

  it('takes a folder with the file that came or went with it', async () => {
    await user.open({ 'old/a.txt': 'a\n' });
    await user.ask(write('new/deep/b.txt', 'b\n'), bash('rm -r old'));
    await user.sees(/^b\.txt/, /^a\.txt/);
    await user.keep('old/a.txt');
    await user.revert('new/deep/b.txt');
    await user.sees();
    assert.deepEqual([has('old'), has('new'), user.dialogs], [false, false, []]);
  });

  it('reviews and reverts an edit in a second open folder', async () => {
    await user.open({}, { second: { 'fruit.txt': FRUIT } });
    const path = join(user.second, 'fruit.txt');
    await user.ask(call('read_file', { path }), edit(path, 'apple', 'apricot'));
    await user.sees(/^fruit\.txt \+1 −1/);
    await user.command('review.open', undefined, user.uri(path));
    await eventually(() => vscode.window.visibleTextEditors.some((it) => it.document.getText() === FRUIT));
    await user.revert(path);
    assert.deepEqual([read(path), user.dialogs], [FRUIT, []]);
    await user.redo();
    assert.match(read(path), /apricot/);
  });
});
