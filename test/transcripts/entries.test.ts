import assert from 'node:assert/strict';
import { join } from 'node:path';
import { entriesOf } from '../../shared/transcripts/entries';
import { judgeRun } from '../../shared/transcripts/judge';
import { readRuns } from '../../shared/transcripts/read';
import { AgentEvent } from '../../shared/protocol/events';
import { reportOf, summarise } from '../../shared/views/summary';
import { Timelines } from '../../shared/views/timeline';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { bash, call, done, read, runSession, write } from '../support/session';

const { guard } = configWith({});
const journalOf = (events) => [
  { type: 'journal', version: 1 },
  ...events.map((event, index) => ({ ...event, id: index + 1, parent: index, at: 1000 + index })),
];

async function runsIn(lines, onProblem: (message: string) => void = assert.fail) {
  const folder = folderWith({ 'run.jsonl': lines.map((line) => JSON.stringify(line)).join('\n') });
  const runs = [];
  for await (const run of readRuns(join(folder, 'run.jsonl'), { onProblem })) runs.push(run);
  return runs;
}

async function recorded(script, options = {}) {
  const live = await runSession(script, options);
  return { live, run: (await runsIn(journalOf(live.events)))[0] };
}

describe('our own journal as a transcript', () => {
  const files = { 'a.txt': 'A' };
  const loops = {
    'a failing command': [[bash('echo broken; exit 3')]],
    'a repeated read': [[read('a.txt')], { files }],
    'a refused call': [[bash('touch b')], { config: { permissions: { mode: 'default' } } }],
    'a file flipped back and forth': [(_, turn) => write('b.txt', turn % 2 ? 'A' : 'B')],
  };
  for (const [name, [script, options]] of Object.entries(loops)) {
    it(`stops where the live run was wrapped up: ${name}`, async () => {
      const { live, run } = await recorded(script, options);
      const { turn } = live.of('guard').find(({ action }) => action === 'wrap_up');
      assert.deepEqual(
        [run.format, run.turns.length, judgeRun(run, guard).stoppedAt],
        ['headway', turn, turn],
      );
      const input = run.turns.reduce((sum, { usage }) => sum + usage.input_tokens, 0);
      assert.equal(input, live.result.usage.input_tokens);
    });
  }

  it('hashes the workspace by its content', async () => {
    const { run } = await recorded([read('a.txt'), write('a.txt', 'B'), write('a.txt', 'A'), done], {
      files,
    });
    const [first, changed, back] = run.turns.flatMap(({ events }) =>
      events.filter(({ type }) => type === 'tool_result'),
    );
    assert.notEqual(changed.workspace, first.workspace);
    assert.deepEqual([back.workspace, back.changes.map(({ path }) => path)], [first.workspace, ['a.txt']]);
  });

  it("keeps a subagent's turns apart, and marks a fresh start", async () => {
    const { run } = await recorded([call('agent', { description: 'Look', prompt: 'Look around.' }), done]);
    assert.deepEqual(
      run.turns.map(({ agent }) => agent !== undefined),
      [false, true, false],
    );
    const rescued = await recorded([read('missing.txt')], { config: { rescue: true } });
    const { turn } = rescued.live.of('guard').find(({ action }) => action === 'rescue');
    assert.equal(
      rescued.run.turns.findLastIndex(({ afterMessage }) => afterMessage),
      turn,
    );
  });

  it('leaves out what a rewind left behind, and reads past a damaged event', async () => {
    const lines = journalOf((await runSession([bash('echo 1'), bash('echo 2'), done])).events);
    const [first, second] = lines.filter(({ type }) => type === 'reply');
    const problems = [];
    const [run] = await runsIn(
      [...lines, { type: 'reply', id: 900, parent: second.parent }, { type: 'rewind', id: 901, parent: 900 }],
      (problem) => problems.push(problem),
    );
    assert.deepEqual([run.turns.map(({ at }) => at), problems.length], [[first.at], 1]);
  });

  it('reads streams that follow one another as runs of their own', async () => {
    const { events } = await runSession([done]);
    const runs = await runsIn([...events, ...events.map((event) => ({ ...event, session_id: 'other' }))]);
    assert.deepEqual(
      runs.map(({ id, turns }) => [id, turns.length]),
      [
        ['test', 1],
        ['other', 1],
      ],
    );
  });
});

describe('a judged transcript as entries', () => {
  async function replayed(script) {
    const { run } = await recorded(script, { config: { guard: { mode: 'off' } } });
    const judged = judgeRun(run, guard);
    const entries = entriesOf(run, judged);
    for (const { event } of entries) AgentEvent.parse(event);
    const [timeline] = new Timelines().follow(entries).runs;
    return { ...judged, timeline, report: reportOf(timeline, summarise(timeline, run.id, 0)) };
  }

  it('shows where it would have been stopped, and the spend after that', async () => {
    const { report, timeline, stoppedAt } = await replayed([...Array(11).fill(read('missing.txt')), done]);
    assert.ok(report.reason.includes(`would have been stopped at turn ${stoppedAt} `));
    const turns = 12 - stoppedAt;
    assert.deepEqual(
      [report.steps.length, report.avoidable],
      [12, { turns, tokens: 110 * turns, cost: null, unpriced: turns }],
    );
    assert.equal(report.summary.reminders, 0);
    assert.deepEqual(
      report.findings.flatMap(({ step }) => timeline.detail(step).notes),
      [],
    );
  });

  it('claims no success for a run that the guard would have let be', async () => {
    const { summary, reason, avoidable } = (await replayed([bash('echo 1'), done])).report;
    assert.deepEqual([summary.ending, summary.task, avoidable.turns], ['replay', 'Do the task.', 0]);
    assert.match(reason, /would not have been stopped/);
  });
});
