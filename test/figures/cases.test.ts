import assert from 'node:assert/strict';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Journal } from '../../shared/journal/journal';
import { listSessions } from '../../shared/journal/list';
import { lockSession } from '../../shared/journal/lock';
import { readJournal } from '../../shared/journal/read';
import { withAttachments } from '../../shared/views/chat-attachments';
import { endingOf } from '../../shared/views/endings';
import { exportRuns } from '../../shared/views/export';
import { figuresOf, NO_FILTER, wastedOf } from '../../shared/views/figures';
import { spendText } from '../../shared/views/spend';
import { nameOf } from '../../shared/views/summary';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';
import { times } from '../support/session';
import { batch, begin, finding, reply, result, summaryOf, timelineOf } from '../views/entries';
import { command, json, opened, rowsOf } from './surfaces';
import { lines, transcript } from './transcripts';

const failing = { calls: [{ tool: 'bash', args: { command: 'make' }, output: 'no rule', exitCode: 2 }] };
const loop = (count) => times(count, () => ({ command: 'make', output: 'no rule' }));
const journalOf = (...events) =>
  lines([
    { type: 'journal', version: 1 },
    ...events.flat().map((event, at) => ({ ...event, id: at + 1, parent: at, at: 1.7e12 + at })),
  ]);

async function only(content) {
  const home = folderWith({ 'a.json': content });
  return (await opened(home, join(home, 'a.json')))[0].report;
}

describe("a transcript's figures", () => {
  it("count what follows a stop up to the person's next message", async () => {
    const good = times(20, (n) => ({
      ...(n === 1 && { user: 'Now the docs' }),
      calls: [{ tool: 'read_file', args: { path: `${n}.md` }, output: `Page ${n}` }],
    }));
    const { summary, avoidable } = await only(lines([{ turns: [...times(8, () => failing), ...good] }]));
    assert.deepEqual([summary.stop.turn, avoidable.turns, nameOf(summary)], [6, 2, 'Now the docs']);
    assert.equal(wastedOf(summary).turns, summary.withoutProgress.turns + 2);
  });

  it('share out the one sum of codex exec, as an estimate', async () => {
    const { summary } = await only(transcript('codex-exec', loop(12)));
    const { spend, withoutProgress, afterStop } = summary;
    assert.deepEqual([spendText(spend), nameOf(summary)], ['12 turns · ~1.2k tokens', 'a.json']);
    for (const { turns, tokens } of [withoutProgress, afterStop])
      assert.deepEqual([turns > 0, tokens], [true, 100 * turns]);
  });

  it('mark the work that a stream was cut off in', async () => {
    const whole = transcript('codex-exec', loop(2));
    const cut = transcript('codex-exec', loop(1), 'b').replace(/.*turn\.completed.*\n/, '');
    assert.equal(spendText((await only(whole + cut)).summary.spend), '3 turns · ~200+ tokens');
  });

  it('are priced, and a sum that lacks a price or tokens is marked', async () => {
    const priced = (await only(transcript('claude-code', loop(2)))).summary;
    const none = { input_tokens: 0, output_tokens: 0 };
    const bare = summaryOf(begin(), reply(1, { cost_usd: null, usage: none }));
    assert.equal(spendText(priced.spend), '2 turns · 200 tokens · $0.0003');
    assert.equal(spendText(figuresOf([priced, bare]).spend), '3 turns · 200+ tokens · $0.0003+');
  });

  it('make audit --html fail on a stuck run if asked', async () => {
    const cwd = folderWith({ 'a.json': transcript('neutral', loop(14)) });
    const { code } = await runCommand(['audit', 'a.json', '--html', 'a.html', '--fail-on-stuck'], { cwd });
    assert.equal(code, 3);
  });
});

describe('a run of our own', () => {
  it('is never audited as left alone if it was stopped', async () => {
    const stop = finding(1, { rule: 'readiness', action: 'stop' });
    const home = folderWith({
      'a.jsonl': lines([...begin(), reply(1, { text: 'Done.' }), stop, result('error_unverified')]),
    });
    const text = await command(home, 'audit', 'a.jsonl');
    assert.match(text, /^Headway stopped runs as they ran: 1 unverified\./);
    const [{ recorded }] = await json(home, 'audit', 'a.jsonl');
    assert.deepEqual(recorded, [{ run: 0, ending: 'error_unverified', findings: { readiness: 1 } }]);
  });

  it('has an after-stop figure in audit if the guard was off, and report says that it was', async () => {
    const [start, task] = begin();
    const turns = times(9, (turn) => {
      const [asked, ...rest] = batch(turn, false, { kind: 'error' });
      return [{ ...asked, calls: [{ id: 'c', name: 'bash', arguments: '{"command":"make"}' }] }, ...rest];
    });
    const home = folderWith({ 'a.jsonl': journalOf({ ...start, guard_mode: 'off' }, task, turns.flat()) });
    const [{ stopped_at, spend }] = await json(home, 'audit', 'a.jsonl');
    assert.deepEqual([stopped_at, spend.after_stop.turns, spend.after_stop.cost_usd], [6, 3, 1.5]);
    assert.match(await command(home, 'report', 'a.jsonl'), /The guard was off/);
  });

  it('is running, paused and then interrupted, also in a copy of its journal', async () => {
    const home = folderWith();
    const path = join(home, 'copy.jsonl');
    const copy = { append: (line) => writeFileSync(path, line, { flag: 'a' }) };
    const journal = Journal.create({ home, id: 's', copy, onFailure: assert.fail });
    const names = async () => {
      const runs = await opened(home, journal.path, path);
      const [{ status }] = listSessions(home);
      return [...new Set([status, ...runs.map(({ report }) => endingOf(report.summary).label)])];
    };
    const after = (...events) => (events.flat().forEach((event) => journal.append(event)), names());
    assert.deepEqual(await after(begin(), batch(1, false)), ['running']);
    assert.deepEqual(await after(finding(1, { action: 'pause' })), ['paused']);
    assert.deepEqual(await after({ type: 'feedback', agent: 'main', on: 'pause' }), ['running']);
    journal.close();
    assert.deepEqual(await names(), ['interrupted']);

    utimesSync(path, 1, 1);
    const unlock = lockSession(home, 's');
    const [{ report }] = await opened(home, path).finally(unlock);
    assert.match(report.reason, /killed.*--resume s /);
  });

  it('has a title without attachments', async () => {
    const attached = [{ kind: 'file' as const, label: 'a.ts', text: 'x'.repeat(900) }];
    const task = (words) => begin(withAttachments(words, attached));
    assert.deepEqual([summaryOf(task('Fix it')).task, summaryOf(task('')).task], ['Fix it', 'a.ts']);
    const home = folderWith({ 'sessions/s.jsonl': journalOf(task('Fix it')) });
    assert.equal((await json(home, 'sessions', '--all'))[0].task, 'Fix it');
  });

  it('shows no colour codes', () => {
    const red = '\x1b[31mFAIL\x1b[0m';
    const timeline = timelineOf(begin(red), batch(1, true, { text: red }), reply(2, { text: red }));
    assert.deepEqual(
      [timeline.task, timeline.detail(0).calls[0].result, timeline.steps[1].label],
      Array(3).fill('FAIL'),
    );
  });

  it("does not blame a refused call's sibling, nor the refused call for its sibling", () => {
    const calls = ['read_file', 'bash'].map((name) => ({ id: name, name, arguments: '{}' }));
    const ended = (tool, kind) => ({ ...batch(1, false, { kind })[1], tool, call_id: tool });
    const { steps, findings } = timelineOf(
      begin(),
      [reply(1, { calls }), ended('read_file', 'error'), ended('bash', 'blocked')],
      [
        finding(1, { message: 'A call was refused.' }),
        finding(1, { message: 'read_file was called again.' }),
      ],
    );
    assert.deepEqual(
      [steps[0].label, ...findings.map(({ tools }) => tools)],
      ['bash', ['bash'], ['read_file']],
    );
  });

  it('says in plain words that its journal is gone', () => {
    assert.throws(() => readJournal(join(folderWith(), 'a.jsonl')), /a\.jsonl: there is no such file\.$/);
  });

  it('is exported with the filter that chose it', () => {
    const runs = [summaryOf(begin(), result('success')), summaryOf(begin(), result('error_stuck'))];
    const filter = { ...NO_FILTER, ending: 'error_stuck' };
    const exported = JSON.parse(exportRuns(runs, 'json', filter));
    assert.deepEqual([exported.filter, exported.runs.length], [{ ...filter, leftOut: 1 }, 1]);
    assert.deepEqual(
      rowsOf(exportRuns(runs, 'csv', filter)).map((row) => row.filter),
      ['ending: error_stuck (1 of 2 runs)'],
    );
    assert.equal(JSON.parse(exportRuns(runs, 'json')).filter, null);
  });
});
