// The guard panel, as a person who reads it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { stuck } from '../report/journals';
import { writeFiles } from '../support/folder';
import { eventually } from '../support/processes';
import { runWithModel } from '../support/runner';
import { type Editor, startEditor } from './support/editor';
import { call, startStage } from './support/script';

const FAILING = call('read_file', { path: 'missing.txt' });

/** Nine like failures, in Claude Code's format. */
const foreign = () =>
  [
    { type: 'user', message: { role: 'user', content: 'An endless chore' } },
    ...Array.from({ length: 9 }, (_, at) => [
      {
        type: 'assistant',
        message: {
          id: `m${at}`,
          role: 'assistant',
          model: 'scripted',
          content: [{ type: 'tool_use', id: `c${at}`, name: 'Bash', input: { command: 'cat missing.txt' } }],
          usage: { input_tokens: 100_000, output_tokens: 0 },
        },
      },
      {
        type: 'user',
        message: {
          role: 'user',
          content: [
            {
              type: 'tool_result',
              tool_use_id: `c${at}`,
              is_error: true,
              content: '\x1b[31mNo such file\x1b[0m',
            },
          ],
        },
      },
    ]).flat(),
  ]
    .map((line, at) =>
      JSON.stringify({ ...line, sessionId: 'x', uuid: `u${at}`, parentUuid: at ? `u${at - 1}` : null }),
    )
    .join('\n');

describe('the guard panel', function () {
  this.timeout(120_000);
  let editor: Editor;
  let stage: Awaited<ReturnType<typeof startStage>>;

  const button = (name: string) => editor.panel().getByRole('button', { name });
  const list = () => editor.panel().getByRole('table', { name: 'Runs' });
  const badge = (text: string) =>
    editor.panel().locator('header').getByRole('status').getByText(text).waitFor();
  const tile = (name: string) => editor.panel().locator('.tile', { hasText: name }).first();
  const headless = (script, ...args: string[]) =>
    runWithModel(script, args, { cwd: editor.root, env: { HEADWAY_HOME: editor.home } });

  async function openFile(name: string) {
    await editor.command('Headway: Open Journal or Transcript');
    await editor.page.locator('.quick-input-title', { hasText: 'transcript' }).waitFor();
    await editor.pick(name);
  }

  async function exported(name: string) {
    const path = join(editor.root, name);
    await button('Export JSON').click();
    const input = editor.page.locator('.quick-input-box input');
    await editor.page.locator('.quick-input-list .monaco-list-row').first().waitFor();
    await eventually(async () => (await input.inputValue()).endsWith(name));
    await input.press('Enter');
    await eventually(() => existsSync(path) && readFileSync(path, 'utf8').endsWith('}\n'));
    return JSON.parse(readFileSync(path, 'utf8'));
  }

  before(async function () {
    this.timeout(240_000);
    stage = await startStage();
    editor = await startEditor({
      theme: 'high-contrast',
      settings: { ...stage.settings, 'headway.prices': { scripted: { input: 10, output: 10 } } },
    });
    editor.page.setDefaultTimeout(15_000);
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await editor.screenshot(`failed ${this.currentTest.title}`);
    await editor.page.keyboard.press('Escape');
    await editor.command('View: Close All Editor Groups');
  });

  after(() => Promise.all([editor?.close(), stage?.close()]));

  it('sorts by keyboard, keeps its place on return, and exports what it lists', async () => {
    const journals = Array.from({ length: 30 }, (_, at) => [
      `sessions/${at}.jsonl`,
      stuck(`Chore ${at + 10}`),
    ]);
    writeFiles(editor.home, { ...Object.fromEntries(journals), 'sessions/x.jsonl': stuck('Errand') });
    const { keyboard } = editor.page;
    const scroll = () => list().evaluate(() => Math.round(scrollY));
    await editor.command('Headway: Open Guard Panel');
    await tile('Wasted').getByText('$15.50').waitFor();
    await editor.panel().getByLabel('Filter runs').fill('chore');
    await list().getByRole('button', { name: 'Task' }).press('Enter');
    await list().locator('[aria-sort=ascending]', { hasText: 'Task' }).waitFor();
    await keyboard.press('Space');
    await list().locator('[aria-sort=descending]', { hasText: 'Task' }).waitFor();
    const last = list().locator('tbody button').last();
    await last.focus();
    const scrolled = await scroll();
    assert.ok(scrolled > 0);

    await keyboard.press('Enter');
    await editor.panel().locator('h1:focus', { hasText: 'Chore 10' }).waitFor();
    await button('All runs').press('Enter');
    await last.and(editor.panel().locator(':focus', { hasText: 'Chore 10' })).waitFor();
    assert.equal(await scroll(), scrolled);

    await editor.panel().getByText('Exports follow the filter: 30 of 31 runs').waitFor();
    const { runs } = await exported('headway-runs.json');
    assert.deepEqual([runs.length, runs[0].task], [30, 'Chore 39']);

    await last.click();
    await badge('stuck');
    rmSync(join(editor.home, 'sessions'), { recursive: true });
    await editor.panel().getByText('has been deleted or moved').waitFor();
  });

  it("shows the terminal's run of a session that the chat finished, live and in its export", async () => {
    stage.play([{ text: 'All done.' }]);
    await editor.command('Headway: Open Chat');
    await editor.send('Tidy up');
    await editor.finished('All done.');
    async function watch() {
      await editor.command('Headway: Open Guard Panel');
      await button('All runs').click();
      await list().getByRole('button', { name: 'Now loop' }).click();
      await badge('running');
      const duration = editor.panel().locator('.duration');
      await duration.filter({ hasNotText: await duration.textContent() }).waitFor();
      const { summary } = await exported('headway-run.json');
      assert.deepEqual([summary.task, summary.ending], ['Now loop', 'running']);
    }
    let watching: Promise<void>;
    const script = async (_request, turn: number) => {
      if (turn === 2) await (watching = watch()).catch(() => undefined);
      return FAILING;
    };
    await headless(script, '--continue', 'Now loop');
    await watching;
    await badge('stuck');
    await editor.command('Headway: New Session');
  });

  it('shows a pause, and keeps a run that was gone back on', async () => {
    stage.play([{ text: 'Hello.' }, FAILING]);
    await editor.command('Headway: Open Chat');
    await editor.send('Say hello');
    await editor.finished('Hello.');
    await editor.send('Find the file');
    await editor.status('paused').waitFor();
    await editor.command('Headway: Open Guard Panel');
    await badge('paused');
    await editor.chat().getByRole('button', { name: 'Stop run' }).click();
    await badge('stuck');
    const spent = await tile('Spend').textContent();
    const message = editor.chat().locator('.row-user', { hasText: 'Find the file' });
    await message.hover();
    await message.getByRole('button', { name: 'Go back to here' }).click();
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Go Back' }).click();
    await editor.panel().locator('.headline').getByText('gone back on').waitFor();
    assert.equal(await tile('Spend').textContent(), spent);
    await button('All runs').click();
    await editor.panel().getByText('The totals include 1 run gone back on.').waitFor();

    const first = editor.chat().locator('.row-user', { hasText: 'Say hello' });
    await first.hover();
    await first.getByRole('button', { name: 'Go back to here' }).click();
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Go Back' }).click();
    await editor.panel().getByText('The totals include 2 runs gone back on.').waitFor();
    await editor.command('Headway: Redo');
    await editor.panel().getByText('The totals include 1 run gone back on.').waitFor();
  });

  it("prices and judges another agent's transcript", async () => {
    writeFileSync(join(editor.root, 'other.jsonl'), foreign());
    await openFile('other.jsonl');
    await badge('replay, stuck');
    await editor.panel().locator('.title').getByText('other.jsonl').waitFor();
    await tile('Spend').getByText('$9.00').waitFor();
    await tile('A stop would have saved').getByText('$3.00').waitFor();
    await editor
      .panel()
      .getByLabel('Calls and results')
      .getByText('No such file', { exact: true })
      .first()
      .waitFor();
    assert.equal(await editor.panel().getByText('What the model was told').count(), 0);
  });

  it('shows the chosen run of a gzipped stream of ours as it was recorded', async () => {
    const stream = async (script, ...args: string[]) =>
      (await runWithModel(script, [...args, '--output-format', 'stream-json'])).stdout;
    const streams = await Promise.all([
      stream([FAILING], 'A watched chore'),
      stream([FAILING, { text: 'Done.' }], 'An unwatched chore', '--guard', 'off'),
    ]);
    writeFileSync(join(editor.root, 'runs.jsonl.gz'), gzipSync(streams.join('')));
    await openFile('runs.jsonl.gz');
    await editor.pick('An unwatched chore');
    await badge('success');
    await editor.panel().getByText('The guard was off, so it did not judge this run.').waitFor();
  });
});
