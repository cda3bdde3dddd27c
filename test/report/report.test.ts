import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HtmlReport } from '../../headless/report/html';
import { reportOf, summarise } from '../../shared/views/summary';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';
import { batch, begin, finding, timelineOf } from '../views/entries';
import { hooked, stuck } from './journals';

async function report(files, ...args) {
  const cwd = folderWith(files);
  return { ...(await runCommand(['report', ...args], { cwd, env: { HEADWAY_HOME: cwd } })), cwd };
}

const turn = (name, args, id) => [
  {
    role: 'assistant',
    content: '',
    tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: id, content: `result of ${name}` },
];

describe('report', () => {
  it('lists the stored journals with totals, and no tokens for a hooked run', async () => {
    const { stdout } = await report({
      'sessions/a1.jsonl': stuck('Fix \x1b[2Jit'),
      'sessions/hook-claude-1.jsonl': hooked('/w'),
    });
    assert.match(stdout, /a1 .* stuck +2 +200 +\$1\.00 +50% +1 +\$0\.5000 +Fix it\n/);
    assert.match(stdout, /hook-claude-1 .* running +1 +– +– +100% +1 /);
    assert.match(stdout, /2 runs +3 +200\+ +\$1\.00\+ +50% +2 +\$0\.5000\+\n/);
  });

  it('shows the timeline and findings of a session named by the start of its id', async () => {
    const { stdout } = await report({ 'sessions/a1.jsonl': stuck() }, 'a');
    assert.match(stdout, /Turn 2 +no +100 +failed +bash\n\nTurn 2: repeat, remind\n {2}Again/);
  });

  it('counts no answer or to-do update of a transcript as waste, like the audit', async () => {
    const messages = [
      { role: 'user', content: 'Look' },
      ...turn('TodoWrite', { todos: [] }, '1'),
      ...turn('read_file', { path: 'a' }, '2'),
      { role: 'assistant', content: 'Done' },
    ];
    const { stdout, cwd } = await report({ 't.json': JSON.stringify(messages) }, 't.json');
    assert.match(stdout, /replay +3 +~40 +– +0% +0 +– +Look/);
    const audit = await runCommand(['audit', 't.json', '--output-format', 'json'], { cwd });
    assert.equal(JSON.parse(audit.stdout).spend.without_progress.turns, 0);
  });

  it('names what is missing, and shows the rest', async () => {
    const { code, stdout, stderr } = await report({ 'a.jsonl': stuck() }, 'a.jsonl', 'nope');
    assert.equal(code, 2);
    assert.match(stderr, /no file "nope"/);
    assert.match(stdout, /stuck/);
  });

  it('marks the transcripts that the guard would have stopped', async () => {
    const loop = Array.from({ length: 20 }, (_, id) => turn('bash', { command: 'ls' }, String(id))).flat();
    const files = { 'loop.json': JSON.stringify(loop), 'ok.json': JSON.stringify(loop.slice(0, 2)) };
    assert.match(
      (await report(files, '.')).stdout,
      /loop\.json +– +replay, stuck +20 .*\nok\.json +– +replay +1 /,
    );
  });

  it('refuses a bad --preset although journals do not need it', async () => {
    const { code, stderr } = await report({ 'a.jsonl': stuck() }, 'a.jsonl', '--preset', 'strcit');
    assert.deepEqual([code, /Did you mean strict/.test(stderr)], [2, true]);
  });

  it('does not write the page over a journal', async () => {
    const { code, cwd } = await report({ 'a.jsonl': stuck() }, '--html', 'a.jsonl');
    assert.equal(code, 2);
    assert.equal(readFileSync(join(cwd, 'a.jsonl'), 'utf8'), stuck());
  });

  it('writes a page whose data stays text and whose code is allowed by hash', async () => {
    const task = '</script><!--<script><b>bold</b>';
    const { cwd } = await report({ 'a.jsonl': `${stuck(task)}torn\n` }, 'a.jsonl', '--html', 'new/r.html');
    const page = readFileSync(join(cwd, 'new/r.html'), 'utf8');
    const [run] = JSON.parse(/id="data">(.*?)<\/script>/s.exec(page)[1]).runs;
    assert.deepEqual([run.report.summary.task, run.details[1].calls[0].result], [task, task]);
    assert.match(page, /could not be read in 1 place/);
    for (const tag of ['script', 'style']) {
      const code = new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(page)[1];
      assert.ok(page.includes(`${tag}-src 'sha256-${createHash('sha256').update(code).digest('base64')}'`));
    }
  });

  it('keeps the evidence when other calls do not fit, and says what it left out', () => {
    const timeline = timelineOf(begin(), batch(1, true), batch(2, false), finding(2));
    const run = { timeline, report: reportOf(timeline, summarise(timeline, 's', 0)) };
    const page = new HtmlReport(assert.fail, {
      runs: JSON.stringify(run.report).length * 1.5,
      evidence: 1000,
      otherCalls: 10,
    });
    page.add(run);
    page.add(run);
    assert.deepEqual(
      page.data.runs.map(({ details }) => details.map(({ step }) => step)),
      [[1]],
    );
    assert.match(page.data.omissions.join(), /1 run, .*1 turn without findings/);
  });
});
