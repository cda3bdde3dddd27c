// Proof where the user looks: the status bar, the Changes view, the diff and Prove My Changes.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { hooked } from '../report/journals';
import { eventually } from '../support/processes';
import { runWithModel } from '../support/runner';
import { COMMIT, sh } from '../support/tracker';
import { result } from '../views/entries';
import { type Editor, startEditor } from './support/editor';
import { call, edit, startStage } from './support/script';

const LINES = Array.from({ length: 9 }, (_, index) => `line ${index}\n`).join('');
const FILES = {
  'n.txt': '1\n',
  'notes.txt': LINES,
  'test/expected.txt': '2\n',
  Makefile: '.PHONY: test\ntest:\n\tsh check.sh\n',
  // While .git/hold exists, a run on the old files waits.
  'check.sh':
    'while [ -e .git/hold ] && grep -q 1 n.txt; do touch .git/held; sleep 0.05; done\ncmp n.txt test/expected.txt\n',
};
const read = (path: string) => call('read_file', { path });
const FIX = [read('n.txt'), edit('n.txt', '1', '2')];

describe('proof in the workbench', function () {
  this.timeout(180_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const text = (path: string) => readFileSync(join(editor.root, path), 'utf8');
  const put = (path: string, content: string) => writeFileSync(resolve(editor.root, path), content);
  const has = (path: string) => existsSync(join(editor.root, path));
  const row = (name: string) =>
    editor.page.locator('.sidebar').getByRole('treeitem', { name: new RegExp(`^${name}`) });
  const toast = (words: string) => editor.page.locator('.notification-toast', { hasText: words }).last();
  const press = (name: string) =>
    editor.page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }).click();
  const tab = (name: string) => editor.page.getByRole('tab', { name: new RegExp(`^${name}`) });
  const prove = () => editor.command('Headway: Prove My Changes');
  const isGreen = async () => (await editor.status('').locator('[class*=codicon-pass]').count()) > 0;

  async function open(name: string) {
    await editor.page.locator('.command-center-center').click();
    await editor.page.keyboard.insertText(`"${name}"`);
    await editor.page.locator('.quick-input-widget .monaco-list-row.focused', { hasText: name }).waitFor();
    await editor.page.keyboard.press('Enter');
    await tab(name).waitFor();
  }

  async function ask(message: string, ...replies: object[]) {
    stage.play(replies);
    await editor.command('Headway: Open Chat');
    await editor.send(message);
  }

  before(async function () {
    this.timeout(300_000);
    stage = await startStage();
    editor = await startEditor({
      files: FILES,
      settings: { ...stage.settings, 'headway.permissions.mode': 'bypass' },
    });
    sh(editor.root, `git init -q && ${COMMIT}`);
    editor.page.setDefaultTimeout(15_000);
    await editor.page.setViewportSize({ width: 1366, height: 680 });
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await editor.screenshot(`failed ${this.currentTest.title}`);
    await editor.page.keyboard.press('Escape');
    sh(editor.root, 'rm -f .git/hold .git/held');
    await editor.command('Headway: New Session');
    await editor.command('View: Close All Editor Groups');
    await editor.command('Notifications: Clear All Notifications');
    sh(editor.root, 'git checkout -q . && git clean -qfd -e .vscode');
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('shows and stores nothing until a headless run or a hooked agent here reaches the status bar', async () => {
    await editor.command('Developer: Show Running Extensions');
    await editor.page
      .locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Headway' })
      .waitFor();
    assert.equal(await editor.status('').count(), 0);
    const stored = readdirSync(join(editor.user, 'data/User'), { recursive: true, encoding: 'utf8' });
    assert.deepEqual(
      [existsSync(editor.home), stored.filter((path) => /headway\./i.test(path))],
      [false, []],
    );

    const args = ['Fix it', '--permission-mode', 'bypass', '--check', 'sh check.sh'];
    await runWithModel([...FIX, { text: 'Done.' }], args, {
      cwd: editor.root,
      env: { HEADWAY_HOME: editor.home },
    });
    await editor.status('headless proven').waitFor();
    put('n.txt', '1\n');
    await editor.status('headless proof out of date').waitFor();

    put(join(editor.home, 'sessions/hook-claude-1.jsonl'), hooked(editor.root, result('error_stuck')));
    await editor.status('claude stuck').waitFor();
  });

  it("offers the project's test command, and proves what the user wrote", async () => {
    await prove();
    await toast('nothing to prove').waitFor();
    await open('n.txt');
    await editor.line('1').click();
    await editor.page.keyboard.press('Control+Home');
    await editor.page.keyboard.press('Delete');
    await editor.page.keyboard.type('2');
    await tab('n.txt').and(editor.page.locator('.dirty')).waitFor();
    await prove();
    await press('Save');
    await press('Use make test');
    await press('Close Meanwhile');
    await toast('Your changes are proven').waitFor();
    await editor.status('proven').waitFor();
    assert.ok(await isGreen());
    assert.match(text('.vscode/settings.json'), /"headway.checks": \[\s*"make test"/);
    await editor.screenshot('proof proven');

    // The undo history has outlasted it, with no step added.
    await editor.line('2').click();
    await editor.page.keyboard.press('Control+Z');
    await editor.page.keyboard.press('Control+Z');
    await editor.line('1').waitFor();
    await editor.command('File: Save');
    await editor.status('proof out of date').waitFor();
  });

  describe('with a check', () => {
    before(async () => {
      if (has('.vscode/settings.json')) return;
      sh(editor.root, `mkdir .vscode && echo '{"headway.checks": ["make test"]}' > .vscode/settings.json`);
      await editor.reload();
    });

    it('does not believe "All tests pass now", also after a reload', async () => {
      await ask('It still fails, fix it', call('bash', { command: 'make test || true' }), {
        text: 'All tests pass now.',
      });
      await editor.status('failing').and(editor.page.locator('.error-kind')).waitFor();
      assert.equal(await isGreen(), false);
      await editor.reload();
      await editor.status('failing').waitFor();
      await ask('go on', { text: 'It is mended.' });
      await editor.said('It is mended.');
      await editor.status('failing').and(editor.page.locator('.error-kind')).waitFor();
    });

    it('proves a run in spite of the tabs that it opened, and goes stale on a revert', async () => {
      const more = call('write_file', { path: 'test/more.txt', content: 'more\n' });
      const recipe = [read('Makefile'), edit('Makefile', 'sh check', 'sh ./check')];
      await ask('Fix it', ...FIX, more, ...recipe, { text: 'Fixed.' });
      await editor.status('proven').waitFor();
      await row('test/more.txt, added, test').waitFor();
      await row('Makefile, changed, recipe').waitFor();
      await editor.status('proven').hover();
      await editor.page.locator('.monaco-hover', { hasText: '1 test file changed' }).waitFor();
      await editor.screenshot('proof run');
      await row('n.txt').hover();
      await row('n.txt').getByRole('button', { name: 'Revert File' }).click();
      await editor.status('proof out of date').waitFor();
      await editor.command('Headway: Redo');
      await editor.status('proven').waitFor();
      await editor.command('Headway: Keep All Changes');
      await editor.page
        .locator('.sidebar .pane-header', { hasText: 'Changes' })
        .waitFor({ state: 'detached' });
    });

    it("keeps and reverts a diff's hunks, by mouse and by keyboard", async () => {
      const edits = [0, 4, 8].map((line) => edit('notes.txt', `line ${line}`, `LINE ${line}`));
      await ask('Shout', ...FIX, read('notes.txt'), ...edits, { text: 'Shouted.' });
      await editor.status('proven').waitFor();
      await row('notes.txt').click();
      const lens = (name: string) =>
        editor.page.locator('.monaco-diff-editor .codelens-decoration a', { hasText: name });
      await lens('Revert').nth(2).waitFor();
      await editor.screenshot('proof hunks');
      await lens('Revert').first().click();
      await eventually(() => text('notes.txt').includes('line 0'));
      await lens('Revert').nth(2).waitFor({ state: 'detached' });
      await editor.line('LINE 4').click();
      await editor.page.keyboard.press('Control+Shift+Alt+Y');
      await lens('Revert').nth(1).waitFor({ state: 'detached' });
      await editor.page.keyboard.press('Alt+F5');
      await editor.page.keyboard.press('Control+Shift+Alt+Z');
      await eventually(() => text('notes.txt') === LINES.replace('line 4', 'LINE 4'));
    });

    it('opens the diff of a concern', async () => {
      put('test/expected.txt', '1\n');
      await prove();
      await editor.status('doubtful').waitFor();
      await toast('Your changes are doubtful').waitFor();
      await editor.screenshot('proof doubtful');
      await toast('doubtful').getByRole('button', { name: 'Open test/expected.txt' }).click();
      await editor.page.locator('.monaco-diff-editor').waitFor();
      await tab('test/expected.txt \\(changed').waitFor();
    });

    it('puts the files back on Cancel, and when one is opened', async () => {
      put('n.txt', '2\n');
      put('.git/hold', '');
      await prove();
      await eventually(() => has('.git/held'));
      await toast('Proving').getByRole('button', { name: 'Cancel' }).click();
      await toast('was cancelled').waitFor();
      assert.equal(text('n.txt'), '2\n');

      sh(editor.root, 'rm .git/held');
      await prove();
      await eventually(() => has('.git/held'));
      put('new.txt', 'mine\n');
      await open('n.txt');
      await toast('since you opened n.txt').waitFor();
      await editor.line('2').waitFor();
      await editor.status('passing').waitFor();
      await editor.screenshot('proof cut short');
      assert.deepEqual(['n.txt', 'new.txt'].map(text), ['2\n', 'mine\n']);
    });
  });
});
