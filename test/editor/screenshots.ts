// npm run screenshots: every view in each theme into .cache/screenshots, and the README's three into docs/images.
import { PROJECT } from './support/programs';
import '../support/isolate';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/folder';
import { runWithModel } from '../support/runner';
import { COMMIT, sh } from '../support/tracker';
import { startEditor } from './support/editor';
import { call, edit, startStage } from './support/script';

const files = {
  'src/cart.js': `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function withTax(amount, rate) {
  return Math.round(amount * (1 + rate) * 100) / 100;
}
`,
  'e2e.sh': `grep -q quantity src/cart.js || echo "FAILED total counts quantities"
echo "FAILED checkout: connect ECONNREFUSED to the payment stub"
grep -q quantity src/cart.js && echo "  1 failing" || echo "  2 failing"
exit 1
`,
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total, withTax } from '../src/cart.js';

test('an empty cart is free', () => assert.equal(total([]), 0));
test('total counts quantities', () => assert.equal(total([{ price: 4, quantity: 3 }]), 12));
test('tax is rounded to cents', () => assert.equal(withTax(9.99, 0.2), 11.99));
`,
};
const TASK = 'Cart totals ignore quantities. Fix that and make the tests pass.';
const test = call('bash', { command: 'sh e2e.sh' });
const work = [
  { text: 'I will read the cart code, then run the tests.', ...call('read_file', { path: 'src/cart.js' }) },
  test,
  {
    text: '`total` never looks at `quantity`.',
    ...edit('src/cart.js', 'item.price,', 'item.price * item.quantity,'),
  },
  test,
  call('grep', { pattern: 'payment' }),
  test,
];
const fix = [work[0], work[2], { text: 'Totals now count each item `quantity` times.' }];
const scripted = (steps) => (request, turn) => ({
  ...(request.toolsOff
    ? { text: 'The payment stub is not running.' }
    : steps[Math.min(turn, steps.length) - 1]),
  usage: { input: 2400 + turn * 900, output: 90 },
});
const prices = { scripted: { input: 3, output: 15 } };
const folder = join(PROJECT, '.cache/screenshots');
mkdirSync(folder, { recursive: true });

const themes = process.argv.length > 2 ? process.argv.slice(2) : ['dark', 'light'];

for (const theme of themes) {
  const stage = await startStage();
  const model = stage.settings;
  const settings = {
    ...model,
    'headway.prices': prices,
    'window.title': 'shop',
    'editor.minimap.enabled': false,
  };
  const editor = await startEditor({ theme, settings });
  // The panel shows the folder's name.
  const root = join(editor.root, 'shop');
  writeFiles(root, files);
  const { page, chat, panel } = editor;
  const shoot = async (name) => {
    await page.waitForTimeout(800);
    await page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
  };
  const button = (name) => chat().getByRole('button', { name, exact: true });
  const showChange = () =>
    page
      .locator('.sidebar')
      .getByRole('treeitem', { name: /cart\.js/ })
      .click();
  try {
    sh(root, `git init -q && ${COMMIT}`);
    await page.goto(`${page.url().replace(/\?.*/, '')}?folder=${encodeURIComponent(root)}`);
    await editor.command('Headway: Open Chat');
    const sash = await page.locator('.part.sidebar').boundingBox();
    await page.mouse.move(sash.x + sash.width, 400);
    await page.mouse.down();
    await page.mouse.move(520, 400, { steps: 4 });
    await page.mouse.up();
    await chat().getByLabel('Message', { exact: true }).fill(TASK);
    await shoot('welcome');

    const plan = '# Count quantities\n\n1. Multiply by `quantity` in `total`.\n2. Run `sh e2e.sh`.';
    stage.play(scripted([call('exit_plan_mode', { plan }), ...work]));
    await chat().getByLabel('Permission mode').selectOption('plan');
    await button('Send').click();
    await button('Approve plan').waitFor();
    await shoot('plan');
    await button('Approve plan').click();
    await button('Allow for session').click();
    await page.locator('.monaco-diff-editor').waitFor();
    await shoot('approval');
    await button('Allow once').click();
    await button('Stop run').waitFor();
    await showChange();
    await shoot('paused');
    await button('Stop run').click();
    await button('Stop run').waitFor({ state: 'detached' });

    await editor.command('View: Close All Editor Groups');
    await editor.command('Headway: Open Guard Panel');
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await page.setViewportSize({ width: 1400, height: 1100 });
    await panel().getByRole('region', { name: 'Findings' }).getByRole('button').nth(1).click();
    await shoot('panel');
    for (const [task, steps] of [
      ['Fix the nightly build', work],
      ['Explain the tax rounding', [work[0], { text: 'To cents.' }]],
    ]) {
      await runWithModel(scripted(steps), [task, '--permission-mode', 'bypass'], {
        cwd: root,
        env: { HEADWAY_HOME: editor.home },
      });
    }
    await panel().getByRole('button', { name: 'All runs' }).click();
    await panel().getByText('Explain the tax rounding').waitFor();
    await shoot('runs');
    await page.setViewportSize({ width: 1400, height: 900 });

    await editor.command('View: Close All Editor Groups');
    await editor.command('Headway: Open Chat');
    await editor.command('Headway: New Session');
    sh(root, 'git checkout -q .');
    await chat().getByLabel('Permission mode').selectOption('accept-edits');
    await button('Use npm test as the check').click();
    stage.play(scripted(fix));
    await editor.send(TASK);
    await editor.said('Finished: proven');
    await editor.command('Notifications: Clear All Notifications');
    await showChange();
    await page.locator('.monaco-diff-editor').waitFor();
    await shoot('proven');
  } catch (error) {
    await shoot('failed');
    throw error;
  } finally {
    await Promise.all([editor.close(), stage.close()]);
  }
}

if (themes.includes('dark'))
  for (const name of ['paused', 'proven', 'panel'])
    copyFileSync(join(folder, `${name}-dark.png`), join(PROJECT, `docs/images/${name}.png`));
