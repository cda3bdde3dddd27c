// Times the installed extension in a real editor. Build first, and keep the machine otherwise idle.
import '../editor/support/programs';
import '../support/isolate';
import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { RecentSessions } from '../../extension/status/recent';
import { Journal } from '../../shared/journal/journal';
import { startEditor } from '../editor/support/editor';
import { call } from '../editor/support/script';
import { jsonLines, runWithModel } from '../support/runner';

const TURNS = 2000;
const RUNS = 1000;

const editor = await startEditor({ files: { 'notes.txt': 'A line of notes.\n'.repeat(40) } });
const { page, home, root } = editor;

/** Stores sessions made of a real run's events, with its first turn played `turns - 1` times. */
async function store(task: string, sessions: number, turns: number) {
  const script = [
    { text: 'I will **read** it.', ...call('read_file', { path: 'notes.txt' }) },
    { text: 'The end.' },
  ];
  const events = jsonLines(
    (await runWithModel(script, [task, '--output-format', 'stream-json'], { cwd: root })).stdout,
  );
  const [first, last] = [1, 2].map((turn) => events.findIndex((event) => event.turn === turn));
  const asTurn = (part: object[], turn: number) =>
    JSON.parse(
      JSON.stringify(part)
        .replaceAll('call_1_', `call_${turn}_`)
        .replace(/"turn":\d+/g, `"turn":${turn}`),
    );
  const all = [
    ...events.slice(0, first),
    ...Array.from({ length: turns - 1 }, (_, index) => asTurn(events.slice(first, last), index + 1)).flat(),
    ...asTurn(events.slice(last), turns),
  ];
  for (let count = 0; count < sessions; count++) {
    const id = crypto.randomUUID();
    const journal = Journal.create({ home, id, onFailure: console.error });
    for (const event of all) journal.append('session_id' in event ? { ...event, session_id: id } : event);
    journal.close();
  }
}

function report(what: string, ms: number, limit: number) {
  console.log(`${what}: ${Math.round(ms)} ms (limit ${limit})`);
  if (!(ms < limit)) process.exitCode = 1;
}

/** From the end of the click until `shown` is there. Playwright's own waiting backs off too far to time with. */
async function time(click: Promise<unknown>, shown: Locator) {
  await click;
  const start = performance.now();
  while (!(await shown.isVisible().catch(() => false))) {
    if (performance.now() - start > 60_000) throw new Error(`Never shown: ${shown}`);
    await page.waitForTimeout(20);
  }
  return performance.now() - start;
}

function hostLog() {
  const logs = join(editor.user, 'data/logs');
  const names = readdirSync(logs, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => name.endsWith('remoteexthost.log'))
    .map((name) => readFileSync(join(logs, name), 'utf8'))
    .join('');
}

try {
  await store('A short run', RUNS - 1, 10);
  await store('A long run', 1, TURNS);

  for (const name of ['', ...readdirSync(join(home, 'sessions'))]) {
    const { mtime } = statSync(join(home, 'sessions', name));
    const earlier = new Date(mtime.getTime() - 3_600_000);
    utimesSync(join(home, 'sessions', name), earlier, earlier);
  }
  await page.waitForTimeout(2500);
  const recent = new RecentSessions(home);
  for (const [what, polls, limit] of [
    ['The first poll', 1, 100],
    ['1000 idle polls', 1000, 100],
  ] as const) {
    const start = performance.now();
    for (let count = 0; count < polls; count++) await recent.within([root]);
    report(`${what} of ${RUNS} stored sessions`, performance.now() - start, limit);
  }

  // This event is the last of the start-up.
  for (let tries = 0; !hostLog().includes('onStartupFinished'); tries++) {
    if (tries === 600) throw new Error('The extension host never finished starting.');
    await page.waitForTimeout(100);
  }
  await page.waitForTimeout(1000);
  const isEager = /_doActivateExtension headway\./.test(hostLog());
  console.log(`Activated at start-up: ${isEager ? 'yes' : 'no'}`);
  if (!isEager) process.exitCode = 1;

  await editor.command('Developer: Show Running Extensions');
  const activation = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Headway' });
  report(
    'Activation, as the editor counts it',
    Number(/Activation: (\d+)ms/.exec(await activation.textContent())?.[1]),
    100,
  );
  await editor.command('View: Close All Editors');
  await editor.command('Headway: Open Chat');
  await editor.chat().getByLabel('Message', { exact: true }).waitFor();

  // The workbench itself stalls once, for about two seconds, some ten seconds after it starts.
  await page.waitForTimeout(15_000);
  const latest = editor.panel().locator('.runs tbody tr').first();
  report(
    `The panel on ${RUNS} runs, first time, with the latest listed`,
    await time(editor.command('Headway: Open Guard Panel'), latest),
    1000,
  );
  const totals = editor.panel().locator('h1', { hasText: `${RUNS} runs` });
  console.log(
    `All of them, with their totals: ${Math.round(await time(Promise.resolve(), totals))} ms later`,
  );
  await editor.command('View: Close All Editors');
  report(
    `The panel on ${RUNS} runs, again, with its totals`,
    await time(editor.command('Headway: Open Guard Panel'), totals),
    1000,
  );

  await editor.command('Headway: Session History');
  const end = editor.chat().locator('main .markdown', { hasText: 'The end.' });
  report(`A session of ${TURNS} turns`, await time(editor.pick('A long run'), end), 1000);
} finally {
  await editor.close();
}
