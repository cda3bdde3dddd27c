// Undo where it takes the real workbench: its Explorer, terminal and dialogs, a reload, and a second window.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/processes';
import { COMMIT, sh } from '../support/tracker';
import { type Editor, startEditor } from './support/editor';
import { call, edit, HELD, startStage } from './support/script';

const FRUIT = 'apple\nbanana\ncherry\ndate\nelder\n';
const write = (path: string) => call('write_file', { path, content: 'made\n' });

describe('undo in the workbench', function () {
  this.timeout(180_000);
  let editor: Editor;
  let second: Awaited<ReturnType<Editor['secondWindow']>>;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const read = (path: string) => readFileSync(join(editor.root, path), 'utf8');
  const has = (path: string) => existsSync(join(editor.root, path));
  const row = ({ page }: typeof second, name: string) =>
    page.locator('.sidebar').getByRole('treeitem', { name: new RegExp(`^${name}`) });
  const dialog = () => editor.page.locator('.monaco-dialog-box');
  const press = (name: string) => dialog().getByRole('button', { name, exact: true }).click();
  const toast = ({ page }: typeof second, text: string) =>
    page.locator('.notification-toast', { hasText: text }).last();

  async function onRow(window: typeof second, name: string, button: string) {
    await row(window, name).hover();
    await row(window, name).getByRole('button', { name: button }).click();
  }

  async function openFile(window: typeof second, name: string) {
    await window.command('View: Show Explorer');
    // The rows shift as new files are found.
    await row(window, 'typed.txt').waitFor();
    await row(window, name).click();
    await window.page.getByRole('tab', { name }).waitFor();
  }

  before(async function () {
    this.timeout(300_000);
    stage = await startStage();
    editor = await startEditor({
      files: { 'fruit.txt': FRUIT, 'draft.txt': 'draft\n', 'shared.txt': 'ours\n', 'old.txt': 'moves\n' },
      settings: { ...stage.settings, 'headway.permissions.mode': 'bypass' },
    });
    sh(editor.root, `git init -q && ${COMMIT}`);
    second = await editor.secondWindow();
    editor.page.context().setDefaultTimeout(20_000);
    await editor.command('Headway: Open Chat');
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') {
      await editor.screenshot(this.currentTest.title);
      await second.screenshot(`${this.currentTest.title} 2`);
      await editor.page.keyboard.press('Escape');
    }
    await editor.command('Headway: New Session');
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('spares work from the terminal, the Explorer and a second window, and redoes after a reload', async () => {
    const command = `echo made > made.txt; mv old.txt moved.txt; ${HELD.command}`;
    stage.play([call('bash', { command, timeout: 170 }), { text: 'Built.' }]);
    await editor.send('Build it');
    await eventually(() => has(HELD.started));

    await editor.command('Terminal: Create New Terminal');
    await editor.page.locator('.terminal.xterm.focus').waitFor();
    await editor.page.keyboard.type('echo mine > typed.txt; exit\n');
    await eventually(() => has('typed.txt'));
    await openFile(editor, 'draft.txt');
    await row(editor, 'draft.txt').press('F2');
    await editor.page.locator('.explorer-item .monaco-inputbox input').fill('final.txt');
    await editor.page.keyboard.press('Enter');
    await eventually(() => has('final.txt'));
    await openFile(second, 'shared.txt');
    await second.typeAfter('ours', ' and mine');
    await second.command('File: Save');
    await eventually(() => read('shared.txt').includes('mine'));
    sh(editor.root, HELD.release);
    await editor.command('Headway: Open Chat');
    await editor.finished('Built.');

    await row(editor, 'typed.txt').getByText('may be yours').waitFor();
    const message = editor.chat().locator('.row-user');
    await message.hover();
    await message.getByRole('button', { name: 'Go back to here' }).click();
    const listed = await dialog().innerText();
    await editor.screenshot('go back');
    assert.match(listed, /Will be undone.*made\.txt.*moved\.txt.*May be your own.*shared\.txt.*typed\.txt/s);
    assert.doesNotMatch(listed, /draft\.txt|final\.txt/);
    await press('Go Back');
    await toast(editor, 'Went back').waitFor();
    await editor.screenshot('gone back');
    assert.deepEqual(['made.txt', 'moved.txt', 'draft.txt'].filter(has), []);
    assert.deepEqual(['old.txt', 'typed.txt', 'final.txt', 'shared.txt'].map(read), [
      'moves\n',
      'mine\n',
      'draft\n',
      'ours and mine\n',
    ]);

    await editor.reload();
    await editor.page.locator('.sidebar .pane-header', { hasText: 'Changes' }).waitFor({ state: 'detached' });
    await editor.page.locator('.sidebar').getByRole('button', { name: 'Redo' }).first().click();
    await editor.said('Built.');
    await eventually(() => has('made.txt') && has('moved.txt') && !has('old.txt'));
  });

  it("leaves no edit of the agent's on disk after Revert and Don't Save", async () => {
    stage.play([
      call('read_file', { path: 'fruit.txt' }),
      edit('fruit.txt', 'apple', 'apricot'),
      { text: 'Swapped.' },
    ]);
    await editor.send('Swap the apple');
    await editor.finished('Swapped.');
    await editor.chat().getByText('fruit.txt', { exact: true }).last().click();
    await editor.typeAfter('elder', ' (unsaved)');
    await onRow(editor, 'fruit.txt', 'Revert File');
    await editor.line('apricot').waitFor({ state: 'detached' });
    await editor.command('View: Close Editor');
    await press("Don't Save");
    await row(editor, 'fruit.txt').waitFor({ state: 'detached' });
    assert.equal(read('fruit.txt'), FRUIT);
    await toast(editor, 'Reverted').getByRole('button', { name: 'Redo' }).click();
    await row(editor, 'fruit.txt').waitFor();
    assert.match(read('fruit.txt'), /apricot/);
  });

  it('refuses the second window during a run, and holds the decisions of both', async () => {
    const names = ['one.txt', 'two.txt', 'three.txt'];
    stage.play([...names.map(write), { text: 'Made three.' }]);
    await editor.send('Make three files');
    await editor.finished('Made three.');
    await second.command('Headway: Session History');
    await second.pick('Make three files');
    await row(second, 'three.txt').waitFor();

    stage.play([call('bash', { command: HELD.command }), { text: 'Waited.' }]);
    await editor.send('Wait');
    await eventually(() => has(HELD.started));
    await onRow(second, 'three.txt', 'Revert File');
    await toast(second, 'in use').waitFor();
    assert.deepEqual(names.filter(has), names);
    sh(editor.root, HELD.release);
    await editor.finished('Waited.');

    await onRow(editor, 'one.txt', 'Keep File');
    await onRow(second, 'two.txt', 'Keep File');
    for (const window of [editor, second])
      for (const name of ['one.txt', 'two.txt']) await row(window, name).waitFor({ state: 'detached' });
    await second.command('Headway: Revert All Changes');
    await second.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Revert All' }).click();
    await row(editor, 'three.txt').waitFor({ state: 'detached' });
    assert.deepEqual(names.filter(has), ['one.txt', 'two.txt']);
  });
});
