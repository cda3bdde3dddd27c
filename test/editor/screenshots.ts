// npm run screenshots: every view in each theme into .cache/screenshots, and the README's two into docs/images.
import { PROJECT } from './support/programs';
import '../support/isolate';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { runWithModel } from '../support/runner';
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
  'test.sh': `grep -q quantity src/cart.js || echo "FAILED total counts quantities"
echo "FAILED checkout: connect ECONNREFUSED to the payment stub"
grep -q quantity src/cart.js && echo "  1 failing" || echo "  2 failing"
exit 1
`,
};
const TASK = 'Cart totals ignore quantities. Fix that and make the tests pass.';
const test = call('bash', { command: 'sh test.sh' });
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
const scripted = (steps) => (request, turn) => ({
  ...(request.toolsOff
    ? { text: 'The payment stub is not running.' }
    : steps[Math.min(turn, steps.length) - 1]),
  usage: { input: 2400 + turn * 900, output: 90 },
});
const prices = { scripted: { input: 3, output: 15 } };
const folder = join(PROJECT, '.cache/screenshots');
mkdirSync(folder, { recursive: true });

for (const theme of process.argv.length > 2 ? process.argv.slice(2) : ['dark', 'light']) {
  const stage = await startStage();
  const model = {
    'headway.provider': 'openai',
    'headway.baseUrl': stage.baseUrl,
    'headway.model': 'scripted',
  };
  const settings = {
    ...model,
    'headway.prices': prices,
    'window.title': 'shop',
    'editor.minimap.enabled': false,
  };
  const editor = await startEditor({ files, theme, settings });
  const { page, chat, panel } = editor;
  const shoot = async (name) => {
    await page.waitForTimeout(800);
    await page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
  };
  const button = (name) => chat().getByRole('button', { name, exact: true });
  try {
    await editor.command('Headway: Open Chat');
    const sash = await page.locator('.part.sidebar').boundingBox();
    await page.mouse.move(sash.x + sash.width, 400);
    await page.mouse.down();
    await page.mouse.move(520, 400, { steps: 4 });
    await page.mouse.up();
    await chat().getByLabel('Message', { exact: true }).fill(TASK);
    await shoot('welcome');

    const plan = '# Count quantities\n\n1. Multiply by `quantity` in `total`.\n2. Run `sh test.sh`.';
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
    await page
      .locator('.sidebar')
      .getByRole('treeitem', { name: /cart\.js/ })
      .click();
    await shoot('paused');
    await button('Stop run').click();

    await editor.command('View: Close All Editor Groups');
    await editor.command('Headway: Open Guard Panel');
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await panel().getByRole('region', { name: 'Findings' }).getByRole('button').nth(1).click();
    await shoot('run');
    for (const [task, steps] of [
      ['Fix the nightly build', work],
      ['Explain the tax rounding', [work[0], { text: 'To cents.' }]],
    ]) {
      await runWithModel(scripted(steps), [task, '--permission-mode', 'bypass'], {
        cwd: editor.root,
        env: { HEADWAY_HOME: editor.home },
      });
    }
    await panel().getByRole('button', { name: 'All runs' }).click();
    await panel().getByText('Explain the tax rounding').waitFor();
    await shoot('runs');
  } finally {
    await Promise.all([editor.close(), stage.close()]);
  }
}

if (process.argv.length === 2) {
  mkdirSync(join(PROJECT, 'docs/images'), { recursive: true });
  copyFileSync(join(folder, 'paused-dark.png'), join(PROJECT, 'docs/images/paused.png'));
  copyFileSync(join(folder, 'run-light.png'), join(PROJECT, 'docs/images/panel.png'));
}
