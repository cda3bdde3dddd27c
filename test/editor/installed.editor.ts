// One window for all tests, as starting one takes many seconds. The first test chooses the model of the rest.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { writeFiles } from '../support/folder';
import { eventually } from '../support/processes';
import { runWithModel } from '../support/runner';
import { type Editor, startEditor } from './support/editor';
import { call, edit, startStage } from './support/script';

const FAILING = call('read_file', { path: 'missing.txt' });

describe('the installed extension', function () {
  this.timeout(120_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const button = (name: string) => editor.chat().getByRole('button', { name, exact: true });
  const box = (name: string) => editor.chat().getByLabel(name, { exact: true });
  const read = (path: string) => readFileSync(join(editor.root, path), 'utf8');
  const setMode = (mode: string) => box('Permission mode').selectOption(mode);

  async function answerInput(title: string, text: string) {
    await editor.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await editor.page.locator('.quick-input-box input').fill(text);
    await editor.page.keyboard.press('Enter');
  }

  /** For a window without a session, where the panel opens on the list. */
  async function showRun(task: string) {
    await editor.command('Headway: Open Guard Panel');
    await editor.panel().getByRole('table', { name: 'Runs' }).getByRole('button', { name: task }).click();
    await editor.panel().getByRole('heading', { name: task }).waitFor();
  }

  before(async function () {
    this.timeout(240_000);
    stage = await startStage();
    editor = await startEditor({
      files: { 'greeting.txt': 'Helo\n', 'fruit.txt': 'apple\nbanana\ncherry\ndate\nelder\n' },
    });
    editor.page.setDefaultTimeout(20_000);
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await editor.screenshot(this.currentTest.title);
    await editor.command('Headway: New Session');
    await editor.command('View: Close All Editor Groups');
    await setMode('default');
    await editor.status('idle').waitFor();
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('leads a first run from no model to an answer', async () => {
    const requests = stage.play([{ text: 'Hello from **the model**.' }]);
    await editor.command('Headway: Open Chat');
    await button('Choose a model').first().waitFor();
    await editor.send('Say hello');
    await editor.pick('OpenAI-compatible server');
    await answerInput('URL of', stage.baseUrl);
    await editor.page.locator('.quick-input-title', { hasText: 'Model at' }).waitFor();
    await editor.page.locator('.quick-input-box input').fill('scripted');
    await editor.pick("Type a model's name");
    await editor.page.locator('.quick-input-message', { hasText: 'Enter' }).waitFor();
    await editor.page.locator('.quick-input-box input').press('Enter');
    await editor.finished('Hello from the model.');
    assert.equal(await editor.chat().locator('strong', { hasText: 'the model' }).count(), 1);
    assert.equal(requests[0].body.model, 'scripted');
    assert.match(requests[0].latest, /Say hello/);
  });

  it('completes a skill after a slash, and sends the model its text', async () => {
    const requests = stage.play([{ text: 'Released.' }]);
    writeFiles(editor.root, {
      '.agents/skills/release/SKILL.md':
        '---\nname: release\ndescription: Cuts a release\n---\nTag $ARGUMENTS.',
      '.claude/commands/review.md': 'Review the change.',
    });
    const options = editor.chat().getByRole('listbox', { name: 'Skills and commands' }).getByRole('option');
    await box('Message').pressSequentially('/');
    await options.nth(1).waitFor();
    assert.deepEqual(await options.allTextContents(), [
      '/releaseCuts a release',
      '/reviewReview the change.',
    ]);
    await box('Message').pressSequentially('rev');
    await options.filter({ hasText: '/release' }).waitFor({ state: 'detached' });
    await box('Message').fill('/rel');
    await options.filter({ hasText: '/release' }).waitFor();
    await box('Message').press('Tab');
    await box('Message').pressSequentially('2.0');
    assert.equal(await box('Message').inputValue(), '/release 2.0');
    await box('Message').press('Enter');
    await editor.finished('Released.');
    assert.match(requests[0].latest, /Tag 2\.0\./);
    assert.equal(await editor.chat().getByText('Tag 2.0').count(), 0);
    for (const folder of ['.agents', '.claude']) rmSync(join(editor.root, folder), { recursive: true });
  });

  it('goes from a plan, through comments and approvals, to the end', async () => {
    const requests = stage.play([
      edit('greeting.txt', 'Helo', 'Too early'),
      call('exit_plan_mode', { plan: 'Rewrite everything' }),
      call('exit_plan_mode', { plan: 'Mend the typo' }),
      call('read_file', { path: 'greeting.txt' }),
      edit('greeting.txt', 'Helo', 'Hello'),
      call('bash', { command: 'cp greeting.txt copy.txt' }),
      { text: 'The typo is gone.' },
    ]);
    await setMode('plan');
    await editor.status('plan mode').waitFor();
    await editor.send('Fix the greeting');

    await editor.line('Rewrite everything').waitFor();
    await editor.status('waiting for you').waitFor();
    await box('Comments').fill('Only the typo, please');
    await button('Send back').click();
    await editor.typeAfter('Mend the typo', ' and keep a copy');
    assert.match(requests[2].latest, /Only the typo, please/);
    assert.equal(await box('Permission mode').inputValue(), 'plan');
    await button('Approve plan').click();

    await editor.page.locator('.monaco-diff-editor .modified .view-line', { hasText: 'Hello' }).waitFor();
    assert.match(requests[3].latest, /Mend the typo and keep a copy/);
    assert.equal(read('greeting.txt'), 'Helo\n');
    await button('Allow once').click();

    await box('Approval needed').getByText('cp greeting.txt copy.txt').first().waitFor();
    assert.equal(read('greeting.txt'), 'Hello\n');
    assert.equal(existsSync(join(editor.root, 'copy.txt')), false);
    await button('Allow once').click();
    await editor.finished('The typo is gone.');
    assert.equal(read('copy.txt'), 'Hello\n');
  });

  it('takes an option or free text as an answer, and returns a message that is gone back to', async () => {
    const requests = stage.play([
      call('ask_user', { question: 'Which colour?', options: ['Teal', 'Ochre'] }),
      call('ask_user', { question: 'Which size?', options: ['Small'] }),
      { text: 'Ordered.' },
    ]);
    await editor.send('Order a shirt');
    await button('Ochre').click();
    await button('Small').waitFor();
    await box('Your answer').fill('Enormous');
    await button('Answer').click();
    await editor.finished('Ordered.');
    assert.match(requests[1].latest, /Ochre/);
    assert.match(requests[2].latest, /Enormous/);

    const message = editor.chat().locator('.row-user', { hasText: 'Order a shirt' });
    await message.hover();
    await message.getByRole('button', { name: 'Go back to here' }).click();
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Go Back' }).click();
    await button('Send').and(editor.chat().locator(':enabled')).waitFor();
    assert.equal(await box('Message').inputValue(), 'Order a shirt');
    assert.equal(await message.count(), 0);
  });

  it('shows a loop in the status bar, pauses, and continues', async () => {
    let release: () => void;
    const seen = new Promise<void>((resolve) => (release = resolve));
    const requests = stage.play(async (_request, turn) => {
      if (turn === 4) await seen;
      return FAILING;
    });
    await editor.send('Find the file');
    await editor
      .status('')
      .filter({ hasText: / 3\/\d/ })
      .waitFor();
    release();
    await editor.status('paused').waitFor();
    assert.match(await editor.status('paused').getAttribute('class'), /\berror-kind\b/);
    assert.ok(requests.every(({ toolsOff }) => !toolsOff));

    stage.play([call('read_file', { path: 'fruit.txt' }), { text: 'It was another file.' }]);
    await button('Continue').click();
    await editor.finished('It was another file.');
  });

  it('gives a paused run a fresh start', async () => {
    stage.play([FAILING]);
    await editor.send('Find the lost file');
    await editor.status('paused').waitFor();
    const requests = stage.play([{ text: 'There is no such file.' }]);
    await button('Fresh start').click();
    await editor.finished('There is no such file.');
    await editor.said('Fresh start with scripted');
    assert.match(requests[0].text, /Find the lost file/);
    assert.ok(requests[0].body.messages.every(({ role }) => role !== 'tool'));
  });

  it('undoes a paused run and tries again', async () => {
    const before = read('fruit.txt');
    stage.play([call('read_file', { path: 'fruit.txt' }), edit('fruit.txt', 'banana', 'mango'), FAILING]);
    await setMode('accept-edits');
    await editor.send('Swap a fruit');
    await editor.status('paused').waitFor();
    assert.match(read('fruit.txt'), /mango/);
    stage.play([{ text: 'It is fine as it is.' }]);
    await button('Undo and try again').click();
    await editor.finished('It is fine as it is.');
    await editor.said('Changes taken back. Attempt 2');
    assert.equal(read('fruit.txt'), before);
  });

  it("reverts the agent's edit and leaves the user's own, saved or not", async () => {
    stage.play([
      call('read_file', { path: 'fruit.txt' }),
      edit('fruit.txt', 'apple', 'apricot'),
      { text: 'Swapped.' },
    ]);
    await setMode('accept-edits');
    await editor.send('Swap the apple');
    await editor.finished('Swapped.');
    await editor.chat().getByText('fruit.txt', { exact: true }).last().click();
    await editor.typeAfter('cherry', ' (saved)');
    await editor.command('File: Save');
    await eventually(() => read('fruit.txt') === 'apricot\nbanana\ncherry (saved)\ndate\nelder\n');
    await editor.typeAfter('elder', ' (unsaved)');

    const change = editor.page.locator('.sidebar').getByRole('treeitem', { name: /fruit\.txt/ });
    await change.hover();
    await change.getByRole('button', { name: 'Revert File' }).click();
    await editor.line('apricot').waitFor({ state: 'detached' });
    await editor.line('(unsaved)').click();
    assert.doesNotMatch(read('fruit.txt'), /unsaved/);
    await editor.command('File: Save');
    await eventually(() => read('fruit.txt').includes('unsaved'));
    assert.equal(read('fruit.txt'), 'apple\nbanana\ncherry (saved)\ndate\nelder (unsaved)\n');
    await change.waitFor({ state: 'detached' });
  });

  it('keeps the session over a reload, and resumes it from the history', async () => {
    const requests = stage.play([{ text: 'Noted: quince.' }, { text: 'Still quince.' }, { text: 'Always.' }]);
    await editor.send('Remember a fruit');
    await editor.finished('Noted: quince.');
    await editor.reload();
    await editor.said('Noted: quince.');
    await editor.send('Which was it?');
    await editor.finished('Still quince.');
    assert.match(requests[1].text, /Remember a fruit.*Noted: quince.*Which was it/s);

    await editor.command('Headway: New Session');
    await editor.chat().getByRole('main').getByText('Still quince.').waitFor({ state: 'detached' });
    await editor.command('Headway: Session History');
    await editor.pick('Remember a fruit');
    await editor.said('Still quince.');
    await editor.send('And now?');
    await editor.finished('Always.');
    assert.match(requests[2].text, /Noted: quince.*Still quince.*And now/s);
  });

  it('follows a headless run in the panel, and shows what is behind a finding', async () => {
    const badge = (text: RegExp) => editor.panel().locator('header').getByRole('status').getByText(text);
    let watching: Promise<void>;
    const run = await runWithModel(
      async (_request, turn) => {
        if (turn === 2) await (watching = showRun('Nightly chore').then(() => badge(/running/i).waitFor()));
        return FAILING;
      },
      ['Nightly chore', '--output-format', 'json'],
      { cwd: editor.root, env: { HEADWAY_HOME: editor.home } },
    );
    await watching;
    assert.equal(JSON.parse(run.stdout).subtype, 'error_stuck');
    await badge(/stuck/i).waitFor();

    const finding = editor.panel().getByRole('region', { name: 'Findings' }).getByRole('button').first();
    await finding.click();
    const told = await finding.locator('.message').textContent();
    // The finding goes on to give its spend, which the model is not told.
    assert.ok(run.requests.some(({ latest }) => latest.includes(told.split(' Spent since')[0])));
    await editor.panel().getByLabel('Calls and results').getByText('missing.txt').first().waitFor();
  });

  it('keeps HTML, command links and remote images inert, under a strict policy', async () => {
    const image = `${stage.baseUrl}/pixel.png`;
    const markup = [
      `<img src="${image}" onerror="document.body.id='ran'"> <b id="bold">bold</b>`,
      `<script>document.body.id='ran'</script>`,
      `![pixel](${image}) [press](command:workbench.action.files.newUntitledFile)`,
    ].join('\n\n');

    async function assertInert(view: FrameLocator) {
      const live = '#ran, #bold, #root :is(img, script, [href], [onerror])';
      assert.equal(await view.locator(live).count(), 0);
      const policy = await view.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
      assert.match(policy, /default-src 'none'; script-src 'nonce-[\w-]+';/);
      assert.doesNotMatch(policy, /unsafe-|\shttps?:(?!\/\/)|\s\*[\s;]/);
      // Had the markup got in, the policy would still have stopped it.
      const refused = await view.locator('body').evaluate(async (body, src) => {
        const directives = new Set();
        body.insertAdjacentHTML('beforeend', `<img hidden src="${src}" onerror="document.body.id='ran'">`);
        await new Promise((resolve) =>
          document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
            if (directives.add(effectiveDirective).size === 2) resolve(undefined);
          }),
        );
        body.lastElementChild.remove();
        return [...directives].sort();
      }, image);
      assert.deepEqual(refused, ['img-src', 'script-src-attr']);
    }

    const command = `cat <<'END'\n${markup}\nEND`;
    stage.play([call('bash', { command }), { text: `${markup}\n\nThat is all.` }]);
    await setMode('bypass');
    await editor.send('Show the markup');
    await editor.finished('That is all.');
    await editor
      .chat()
      .getByRole('button', { name: /^Run cat/ })
      .click();
    await editor.chat().locator('.output', { hasText: '<b id="bold">' }).waitFor();
    await editor.chat().locator('.markdown').getByText('[press](command:').click();
    await assertInert(editor.chat());

    await editor.status('idle').click();
    await editor.panel().getByRole('slider', { name: 'Turn' }).press('Home');
    await editor.panel().getByLabel('Calls and results').getByText('<b id="bold">').first().waitFor();
    await assertInert(editor.panel());
    assert.equal(await editor.page.getByRole('tab', { name: /Untitled/ }).count(), 0);
  });
});
