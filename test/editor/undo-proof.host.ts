// Experiments beside the user's buffers, and what the proof's commands refuse.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { eventually } from '../support/processes';
import { set } from './support/host';
import { call, edit, HELD } from './support/script';
import { bash, useUndo } from './support/undo';

const OLD = 'one\ntwo\nthree\n';
// It takes a second to stop, in which the user can type on the old text.
const CHECK =
  "trap '' TERM; while [ -e .git/hold ] && grep -q one test/a.txt; do touch .git/held; sleep 0.05; done; grep -q new n.txt";
const FILES = { 'n.txt': 'old\n', 'test/a.txt': OLD };
const read = (path: string) => call('read_file', { path });
const FIX = [
  read('n.txt'),
  edit('n.txt', 'old', 'new'),
  read('test/a.txt'),
  edit('test/a.txt', 'one', 'first\nsecond'),
];
const NEW = OLD.replace('one', 'first\nsecond');

describe('proof beside the user', () => {
  const user = useUndo();
  const { host } = user;
  const proof = () => host.events('result').at(-1).proof;
  const activeTab = () => vscode.window.tabGroups.activeTabGroup.activeTab;
  beforeEach(() => set('checks', [CHECK]));
  after(() => set('checks', undefined));

  it('leaves a buffer of theirs alone, and says how to get the experiment', async () => {
    await user.open(FILES);
    const { document } = await vscode.window.showTextDocument(user.uri('test/a.txt'));
    await user.ask(...FIX);
    assert.deepEqual([proof().level, host.events('experiment')], ['passing', []]);
    assert.match(proof().notes.join(' '), /have open.*test\/a\.txt.*Prove My Changes/);
    await eventually(() => document.getText() === NEW);
  });

  it('makes no experiment on unsaved text', async () => {
    await user.open(FILES);
    await user.askAndMeanwhile([...FIX, bash(HELD.command)], () => user.type('test/a.txt', 0, 'mine\n'));
    assert.deepEqual(host.events('experiment'), []);
    assert.match(proof().notes.join(' '), /unsaved text in test\/a\.txt/);
  });

  it('carries what is typed during an experiment over to the real file, which then saves', async () => {
    await user.open(FILES);
    const asked = user.ask(...FIX, bash('touch .git/hold'));
    await eventually(() => user.has('.git/held'));
    const document = await vscode.workspace.openTextDocument(user.uri('test/a.txt'));
    await eventually(() => document.getText() === OLD);
    await user.type('test/a.txt', 3, 'mine\n');
    await asked;
    assert.match(proof().notes.join(' '), /cut short, since you opened test\/a\.txt/);
    await eventually(() => document.getText() === `${NEW}mine\n`);
    assert.equal(user.read('test/a.txt'), NEW);
    assert.ok(await document.save());
    assert.equal(user.read('test/a.txt'), `${NEW}mine\n`);
  });

  it('shows a change that was kept, added or deleted, and else the file', async () => {
    await set('checks', undefined);
    await user.open({ ...FILES, 'gone.txt': 'gone\n' });
    await user.ask(bash('echo new > n.txt; echo made > made.txt; rm gone.txt'));
    await user.command('review.keepAll', undefined);
    const sides = [];
    for (const path of ['n.txt', 'made.txt', 'gone.txt']) {
      await user.command('showChange', undefined, path);
      await eventually(() => activeTab()?.label.startsWith(path));
      const { original, modified } = activeTab().input as vscode.TabInputTextDiff;
      for (const uri of [original, modified])
        sides.push((await vscode.workspace.openTextDocument(uri)).getText());
    }
    assert.deepEqual(sides, ['old\n', 'new\n', '', 'made\n', 'gone\n', '']);
    await user.command('showChange', undefined, 'test/a.txt');
    await eventually(() => activeTab()?.input instanceof vscode.TabInputText);
  });

  it('says why it cannot prove: no git, no trust, or a run in progress', async () => {
    const refusal = async () => {
      await vscode.window.showTextDocument(user.uri('n.txt'));
      await user.command('prove', undefined);
      return user.notices.at(-1);
    };
    await user.open(FILES, { git: false });
    assert.match(await refusal(), /must be in a git repository/);
    const trust = mock.getter(vscode.workspace, 'isTrusted', () => false);
    assert.match(await refusal(), /trust the folder/);
    trust.mock.restore();
    await user.open(FILES);
    let during: string;
    await user.askAndMeanwhile([bash(HELD.command)], async () => (during = await refusal()));
    assert.match(during, /A run is in progress/);
  });

  it("stores the project's test command in the folder's settings", async () => {
    await set('checks', undefined);
    await user.open({ 'go.mod': 'module a\n' });
    await vscode.window.showTextDocument(user.uri('go.mod'));
    await user.command('useTestCommand', undefined);
    assert.deepEqual(JSON.parse(user.read('.vscode/settings.json')), { 'headway.checks': ['go test ./...'] });
  });
});
