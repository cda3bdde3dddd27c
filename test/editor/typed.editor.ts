import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { eventually } from '../support/processes';
import { type Editor, startEditor } from './support/editor';
import { call, startStage } from './support/script';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const bash = (command: string) => call('bash', { command });

describe('what is typed in the editor', function () {
  this.timeout(90_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const button = (name: string) => editor.chat().getByRole('button', { name, exact: true });
  const box = (name = 'Message') => editor.chat().getByLabel(name, { exact: true });
  const made = (name: string) => existsSync(join(editor.root, name));
  const holds = (text: string) =>
    box()
      .evaluate(async (element: HTMLTextAreaElement, wanted) => {
        for (let tries = 0; tries < 300 && element.value !== wanted; tries++)
          await new Promise((resolve) => setTimeout(resolve, 50));
        return element.value;
      }, text)
      .then((value) => assert.equal(value, text));
  const paste = (field: Locator) =>
    field.evaluate((element, base64) => {
      const clipboardData = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      clipboardData.items.add(new File([bytes], 'dot.png', { type: 'image/png' }));
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, PNG);
  async function enter(text: string) {
    await box().fill(text);
    await button('Send').click({ trial: true });
    await box().press('Enter');
  }
  function changeSettings(change: (settings) => void) {
    for (const scope of ['User', 'Machine']) {
      const path = join(editor.user, 'data', scope, 'settings.json');
      const settings = JSON.parse(readFileSync(path, 'utf8'));
      change(settings);
      writeFileSync(path, JSON.stringify(settings));
    }
  }

  before(async function () {
    this.timeout(240_000);
    stage = await startStage();
    editor = await startEditor({
      files: { 'test.txt': 'x\n' },
      settings: { 'headway.model': 'scripted', 'headway.baseUrl': stage.baseUrl, 'headway.images': true },
    });
    editor.page.setDefaultTimeout(15_000);
    await editor.page.setViewportSize({ width: 1366, height: 680 });
    await editor.command('Headway: Open Chat');
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await editor.screenshot(this.currentTest.title);
    if (await button('Stop').count()) await button('Stop').click();
    await button('Stop').waitFor({ state: 'detached' });
    await editor.command('Headway: New Session');
    await editor.said('What shall we work on?');
    await box('Permission mode').selectOption('default');
    await box().fill('');
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('queues what is typed at an approval, and gives it back to edit and after the stop key', async () => {
    stage.play([bash('touch queued')]);
    await enter('Make a file');
    await box('Reason').fill('half a reason');
    await box().fill('yes, go ahead');
    await editor.chat().getByText('Enter queues this').waitFor();
    await enter('yes, go ahead');
    await box('Queued message').waitFor();
    await box().fill('draft');
    await button('Edit').click();
    await holds('yes, go ahead\ndraft');
    await enter('unwanted');
    await button('Remove').click();
    await box('Queued message').waitFor({ state: 'detached' });
    await enter('wanted');
    await box('Queued message').waitFor();
    await button('Allow once').waitFor();
    await box().press('Control+Shift+Alt+X');
    await holds('wanted\nhalf a reason');
    assert.equal(made('queued'), false);
  });

  it('keeps a queued message, its image, a draft and a session rule over a reload', async () => {
    stage.play([bash('touch granted'), bash('touch waiting')]);
    await enter('Make two files');
    await button('Allow for session').click();
    await box('Approval needed').getByText('touch waiting').first().waitFor();
    await paste(box());
    await button('Remove dot.png').waitFor();
    await enter('queued');
    await box('Queued message').waitFor();
    await box().fill('draft');
    await editor.command('Headway: New Session');
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
    await button('Allow once').waitFor();
    await editor.reload();
    await holds('queued\ndraft');
    await button('Remove Image 1').waitFor();
    await editor.screenshot('typed-after-reload');
    const requests = stage.play([bash('touch granted'), { text: 'Not asked again.' }]);
    await button('Send').click();
    await editor.said('Not asked again.');
    assert.ok(JSON.stringify(requests[0].body).includes(PNG));
  });

  it('keeps an edited plan over Stop and a reload, and hands the whole request to the runner', async () => {
    stage.play([
      call('ask_user', { question: 'Which format?' }),
      call('exit_plan_mode', { plan: 'Export, then run `npm test`' }),
    ]);
    await box('Permission mode').selectOption('plan');
    await enter('Add an export');
    await paste(box('Your answer'));
    await button('Remove dot.png').waitFor();
    await box('Your answer').fill('CSV');
    await box('Your answer').press('Enter');
    await editor.typeAfter('Export, then', ' twice');
    const card = box('A plan is ready for review');
    await card.getByText('twice').waitFor();
    await button('Stop').click();
    await button('Stop').waitFor({ state: 'detached' });
    await editor.typeAfter('twice', ' over');
    await card.getByText('twice over').waitFor();
    await editor.reload();
    await card.getByText('twice over').waitFor();
    await editor.screenshot('typed-plan');

    await button('Run this plan headlessly').click();
    await editor.page.locator('.notification-toast', { hasText: "--allow 'bash(npm test*)'" }).waitFor();
    const plans = join(editor.root, '.headway/plans');
    const task = readFileSync(join(plans, readdirSync(plans)[0]), 'utf8');
    assert.match(task, /Add an export\s+Question: Which format\?\nAnswer: CSV.*twice over/s);

    const requests = stage.play([{ text: 'Exported.' }]);
    await button('Approve plan').click();
    await editor.said('Exported.');
    assert.match(requests[0].text, /has approved the plan.*twice over/s);
    assert.ok(JSON.stringify(requests[0].body).includes(PNG));
    assert.equal(await box('Permission mode').inputValue(), 'default');
  });

  it('shows a long command with Allow, and ignores a click on a card that has just appeared', async () => {
    const long = `touch first; echo ${'word '.repeat(200)}`;
    const todos = ['One', 'Two', 'Three', 'Four'].map((content) => ({ content, status: 'completed' }));
    stage.play([
      call('todo_write', { todos }),
      { calls: [...bash(long).calls, ...bash('touch second').calls] },
    ]);
    await enter('Run both');
    await button('Allow once').and(editor.chat().locator('[aria-disabled="false"]')).waitFor();
    await editor.screenshot('typed-long-command');
    const [window, command, allow] = await Promise.all(
      [editor.chat().getByRole('main'), editor.chat().locator('.whole'), button('Allow once')].map((each) =>
        each.boundingBox(),
      ),
    );
    assert.ok(command.y >= window.y && allow.y + allow.height <= window.y + window.height);
    await editor
      .chat()
      .getByRole('main')
      .evaluate((main) =>
        new MutationObserver((_changes, observer) => {
          if (main.querySelector('.whole')?.textContent !== 'touch second') return;
          main.querySelector<HTMLElement>('.prompt .primary').click();
          observer.disconnect();
        }).observe(main, { childList: true, subtree: true }),
      );
    await button('Allow once').click();
    await box('Approval needed').getByText('touch second').first().waitFor();
    const requests = stage.play([{ text: 'Only one.' }]);
    await box().fill('Not that one');
    await button('Reject with this message').click();
    await editor.said('Only one.');
    assert.match(requests[0].text, /Their reason: Not that one/);
    assert.deepEqual([made('first'), made('second')], [true, false]);
  });

  it('asks again for a rule that was removed, and names the model that is in use', async () => {
    stage.play([
      bash('touch always'),
      call('ask_user', { question: 'Again?', options: ['Yes'] }),
      bash('touch always'),
    ]);
    await enter('Touch it');
    await button('Always allow').click();
    await eventually(() => made('always'));
    changeSettings((settings) =>
      Object.assign(settings, { 'headway.alwaysAllowed': {}, 'headway.model': 'other' }),
    );
    await editor.chat().getByText('other takes over after this run').waitFor();
    await button('Model: scripted').waitFor();
    await button('Yes').click();
    await button('Allow once').waitFor();
  });

  it('sends a message that ends in a mention as typed, and retries it once a key is saved', async () => {
    stage.play([{ status: 401, body: '{"error":{"message":"Incorrect API key"}}' }]);
    await box().fill('Add a @test');
    await editor.chat().getByRole('listbox').getByText('test.txt').waitFor();
    await box().press('Enter');
    await button('Retry').waitFor();
    const requests = stage.play([{ text: 'Added.' }]);
    await editor.command('Headway: Set or Remove an API Key');
    await editor.pick('127.0.0.1');
    await editor.page.locator('.quick-input-box input[type="password"]').fill('a-key-for-the-test');
    await editor.page.keyboard.press('Enter');
    await editor.said('Added.');
    assert.deepEqual(requests[0].body.messages.slice(1), [{ role: 'user', content: 'Add a @test' }]);
  });
});
