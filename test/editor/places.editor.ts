import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/processes';
import { type Editor, startEditor } from './support/editor';
import { call, edit, startStage } from './support/script';

const files = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'cart.js':
    '// Prices are in cents.\n\nexports.total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n',
  'cart.test.js': `const { total } = require('./cart');
require('node:test')('counts each piece', () => require('node:assert').equal(total([{ price: 2, count: 3 }]), 6));\n`,
};

describe('the chat, wherever it is', function () {
  this.timeout(120_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;
  const box = (frame = editor.chat()) => frame.getByLabel('Message', { exact: true });
  const holds = (frame, text) => eventually(async () => (await box(frame).inputValue()) === text);

  /** Presses a key until the chat's focus is on the button of that name. */
  async function tabTo(name: string, key = 'Shift+Tab') {
    const focused = editor.chat().getByRole('button', { name }).and(editor.chat().locator(':focus'));
    for (let presses = 0; presses < 20; presses++) {
      await editor.page.keyboard.press(key);
      if ((await focused.count()) > 0) return;
    }
    assert.fail(`${name} cannot be reached by keyboard.`);
  }

  before(async function () {
    this.timeout(240_000);
    stage = await startStage();
    editor = await startEditor({
      files,
      theme: process.env.HEADWAY_TEST_THEME,
      viewport: { width: 1366, height: 680 },
      settings: stage.settings,
    });
    editor.page.setDefaultTimeout(20_000);
  });
  afterEach(async function () {
    await editor.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('takes a task from no check to proven by keyboard alone', async () => {
    const { keyboard } = editor.page;
    stage.play([
      call('read_file', { path: 'cart.js' }),
      edit('cart.js', 'item.price', 'item.price * item.count'),
      { text: 'The total now counts each piece: see [the sum](cart.js#L3).' },
    ]);
    await editor.command('Headway: Open Chat');
    await editor.said('No check is set');
    await tabTo('Use npm test as the check');
    await keyboard.press('Enter');
    await editor.chat().getByText('No check is set').waitFor({ state: 'detached' });
    assert.match(readFileSync(join(editor.root, '.vscode/settings.json'), 'utf8'), /"npm test"/);

    await keyboard.type('Fix the total');
    await keyboard.press('Enter');
    await editor.chat().getByRole('button', { name: 'Allow once', disabled: false }).waitFor();
    await editor.screenshot('approval by keyboard');
    await tabTo('Allow once');
    await keyboard.press('Enter');
    await editor.said('Finished: proven');
    await editor.status('proven').waitFor();

    await editor.chat().getByRole('link', { name: 'the sum' }).press('Enter');
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 3, Col 1' }).waitFor();
  });

  it('goes to an editor tab and back with what is typed, also over a reload', async () => {
    await editor.command('Headway: Open Chat');
    await box().fill('Half a thought');
    await editor.command('Headway: Open Chat in Editor');
    await holds(editor.panel(), 'Half a thought');
    stage.play([{ text: 'From the tab.' }]);
    await box(editor.panel()).press('Enter');
    await editor.panel().getByRole('main').getByText('From the tab.').waitFor();
    await box(editor.panel()).fill('And more');
    await editor.screenshot('chat as a tab');

    await editor.command('Developer: Reload Window');
    await editor.page.waitForEvent('load');
    await editor.panel().getByRole('main').getByText('From the tab.').waitFor({ timeout: 60_000 });
    await holds(editor.panel(), 'And more');
    await editor.command('View: Close All Editor Groups');
    await editor.command('Headway: Open Chat');
    await editor.said('From the tab.');
    await holds(editor.chat(), 'And more');
  });

  it('moves to the secondary side bar', async () => {
    await editor.command('Headway: Move Chat');
    await editor.pick('New Secondary Side Bar Entry');
    await eventually(async () => (await box().boundingBox())?.x > 900);
    stage.play([{ text: 'From the right.' }]);
    await editor.send('Hello');
    await editor.said('From the right.');
  });
});
