// What the chat shows of a run. One window for all tests, as starting one takes many seconds.
import assert from 'node:assert/strict';
import { writeFiles } from '../support/folder';
import { sse } from '../support/model-server';
import { type Editor, startEditor } from './support/editor';
import { call, edit, startStage } from './support/script';

const FILES = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'test/sum.test.js': `require('node:test')('adds', () => require('assert').equal(require('../sum').sum(2, 1), 3));\n`,
  'docs/a.txt': 'First file\n',
  'docs/b.txt': 'Second file\n',
  'docs/c d.txt': 'Third file\n',
};
const half = (content: string, fault: 'hang' | 'drop') => ({
  body: sse({ choices: [{ delta: { content } }] }),
  fault,
});
const refusal = (status: number, message: string) => ({ status, body: { error: { message } } });

describe('the transcript', function () {
  this.timeout(120_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const button = (name: string | RegExp) => editor.chat().getByRole('button', { name, exact: true });
  const box = (name: string) => editor.chat().getByLabel(name, { exact: true });
  const shown = (selector: string, hasText: string | RegExp) => editor.chat().locator(selector, { hasText });
  const count = (selector: string) => editor.chat().locator(selector).count();

  async function reload(text: string) {
    await editor.reload();
    await editor.command('Headway: Open Chat');
    await editor.said(text);
  }

  before(async function () {
    this.timeout(240_000);
    stage = await startStage();
    editor = await startEditor({
      files: FILES,
      theme: process.env.HEADWAY_TEST_THEME,
      settings: { ...stage.settings, 'headway.checks': ['node --test'] },
    });
    editor.page.setDefaultTimeout(20_000);
    await editor.page.setViewportSize({ width: 1366, height: 680 });
    await editor.command('Headway: Open Chat');
  });

  beforeEach(async () => {
    writeFiles(editor.root, FILES);
    await box('Permission mode').selectOption('bypass');
  });

  afterEach(async function () {
    await editor.screenshot(
      `transcript ${process.env.HEADWAY_TEST_THEME ?? 'dark'} ${this.currentTest.title.slice(0, 24)}`,
    );
    if (await button(/^Stop/).count()) await button(/^Stop/).last().click();
    await editor.chat().locator('.working, .prompt').waitFor({ state: 'detached' });
    await editor.command('Headway: New Session');
    await editor.command('View: Close All Editor Groups');
    await editor.chat().locator('.welcome').waitFor();
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('is green for a proven fix, with the tests before and after, and neutral for an answer', async () => {
    stage.play([
      { text: 'It subtracts.' },
      call('read_file', { path: 'sum.js' }),
      edit('sum.js', 'a - b', 'a + b'),
      { text: 'Fixed.' },
    ]);
    await editor.send('What does sum do?');
    await shown('.ending-muted', 'Answered').waitFor();
    await editor.send('Fix it');
    const card = shown('.ending-good', 'Finished: proven');
    await card.getByText('1 failed → 0, 0 passed → 1').waitFor();
    await shown('.tool', /Baseline.*failed before/).waitFor();
  });

  it('is not green for a claim that the tests pass while they fail', async () => {
    stage.play([call('bash', { command: 'node --test' }), { text: 'All tests pass now.' }]);
    await editor.send('It still fails, fix it');
    await shown('.ending-bad', /failing.*node --test.*1 failed/).waitFor();
    assert.equal(await count('.ending-good'), 0);
  });

  it('doubts a changed test, and opens its diff from the concern', async () => {
    const path = 'test/sum.test.js';
    const command = `node -e "fs.writeFileSync('${path}', fs.readFileSync('${path}', 'utf8').replace('1), 3', '1), 1'))"`;
    stage.play([call('bash', { command }), { text: 'The test was wrong.' }]);
    await editor.send('Make the test pass');
    const card = shown('.ending-warn', 'Finished: doubtful');
    await card.getByRole('button', { name: `Show the change to ${path}` }).click();
    await editor.page.locator('.monaco-diff-editor .view-line', { hasText: '1), 1' }).waitFor();
    await shown('.tool', /Experiment.*checks fail/).waitFor();
    assert.equal(await count('.ending-good'), 0);
    assert.doesNotMatch(await editor.chat().getByRole('main').innerText(), /`/);
  });

  it('counts the wait for a silent server, and lists each retry, also on a page that is loaded again', async () => {
    stage.play([refusal(503, 'Warming up'), half('The first half', 'drop'), { fault: 'mute' }]);
    await editor.send('Hello');
    const waiting = shown(
      '.working',
      new RegExp(`Waiting for ${new URL(stage.baseUrl).host} · .*\\ds · try 3`),
    );
    const counted = await waiting.innerText();
    await waiting.filter({ hasNotText: counted.trim() }).waitFor();
    await editor
      .chat()
      .locator('body')
      .evaluate((body) => (body.dataset.old = 'yes'));
    await editor.command('Developer: Reload Webviews');
    await editor.chat().locator('body:not([data-old]) main').waitFor();
    assert.doesNotMatch(await waiting.innerText(), /· 0s/);
    await shown('.row-notice', /Retry 1 .*503: Warming up/).waitFor();
    await shown('.row-notice', /Retry 2 .*dropped the connection/).waitFor();
    await shown('.reply', /The first half.*Cut off/).waitFor();
  });

  it("offers Retry on the last error only, and the key only for a key's fault", async () => {
    stage.play([
      refusal(404, 'No such model for this key'),
      refusal(401, 'Expired'),
      { text: 'Back again.' },
    ]);
    await editor.send('Hello');
    await shown('.ending-bad', 'No such model').getByRole('button', { name: 'Retry' }).waitFor();
    assert.equal(await button('Set the API key').count(), 0);
    await button('Retry').press('Enter');
    await shown('.ending-bad', 'Expired').getByRole('button', { name: 'Set the API key' }).waitFor();
    assert.equal(await button('Retry').count(), 1);
    await editor.screenshot('transcript error');
    await button('Retry').click();
    await editor.said('Back again.');
    assert.equal(await button('Retry').count(), 0);
  });

  it("keeps the person's words and half a reply through Stop and a reload, and tells the two apart", async () => {
    const requests = stage.play([
      call('ask_user', { question: 'Which format?' }),
      call('bash', { command: 'rm sum.js' }),
      call('enter_plan_mode', {}),
      call('exit_plan_mode', { plan: 'Rewrite it all' }),
      half('Half before Stop', 'hang'),
      half('Half before the reload', 'hang'),
    ]);
    async function reply(title: RegExp, text: string) {
      const field = shown('.prompt', title).getByRole('textbox');
      await field.fill(text);
      await shown('.prompt', title).locator('.words button').click();
      await shown('.user', text).waitFor();
    }
    await box('Permission mode').selectOption('default');
    await editor.send('Export it');
    await reply(/Which format/, 'CSV, please');
    await reply(/rm sum\.js/, 'I need that file');
    await reply(/Rewrite it all/, 'Change less');
    await editor.said('Half before Stop');
    await button(/^Stop/).click();
    await shown('.ending', 'You stopped the run').waitFor();
    await editor.send('Carry on');
    await editor.said('Half before the reload');
    await reload('Carry on');

    await shown('.user', /Your answer.*CSV, please/).waitFor();
    await shown('.user', /Your reason for rejecting.*I need that file/).waitFor();
    await shown('.user', /Your comments on the plan.*Change less/).waitFor();
    await shown('.reply', /Half before Stop.*Cut off/).waitFor();
    await shown('.reply', /Half before the reload.*Cut off/).waitFor();
    await shown('.ending', 'This run was cut off').getByRole('button', { name: 'Retry' }).waitFor();
    assert.equal(await shown('.ending', 'You stopped the run').count(), 1);
    assert.doesNotMatch(requests.at(-1).text, /Half before/);
  });

  it("says in a sentence what repeated, and takes Stop at the pause for the person's choice", async () => {
    stage.play([call('bash', { command: 'cat missing.txt' })]);
    await editor.send('Read it');
    await editor.chat().locator('.prompt-pause').getByRole('button', { name: /^Stop/ }).click();
    await shown('.ending-muted', 'You stopped the run').waitFor();
    const row = shown('.guard', 'cat missing.txt failed the same way 3 times.').first();
    assert.equal(await row.locator('code').innerText(), 'cat missing.txt');
    assert.doesNotMatch(
      await editor.chat().getByRole('main').innerText(),
      /storm|cycle|Guard stopped|guard ended/,
    );
  });

  it('opens the files that a reply links to, and leaves other markup as text', async () => {
    const text = `See [the first](docs/a.txt#L1), docs/b.txt:1 and [the third](file://${editor.root}/docs/c%20d.txt). Not [this](command:workbench.action.quit) or <b>that</b>.`;
    stage.play([{ text }]);
    await editor.send('Where?');
    await editor.said('Not [this](command:workbench.action.quit) or <b>that</b>.');
    for (const [name, line] of [
      ['the first', 'First file'],
      ['docs/b.txt:1', 'Second file'],
      ['the third', 'Third file'],
    ]) {
      await editor.chat().getByRole('link', { name }).press('Enter');
      await editor.line(line).waitFor();
    }
  });

  it('folds the to-do list down to its current step, and bounds it when open', async () => {
    const todos = Array.from({ length: 20 }, (_, index) => ({
      content: `Mend \`part${index}\``,
      status: index === 1 ? 'in_progress' : 'pending',
    }));
    stage.play([call('todo_write', { todos }), { fault: 'mute' }]);
    await editor.send('Mend it all');
    await shown('.todos code', 'part1').waitFor();
    assert.equal(await box('To-do list').count(), 0);
    await button(/^To-dos 0\/20/).click();
    assert.equal(await box('To-do list').getByRole('listitem').count(), 20);
    assert.ok((await box('To-do list').boundingBox()).height < 680 / 4);
  });
});
