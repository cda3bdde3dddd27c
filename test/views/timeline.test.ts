import assert from 'node:assert/strict';
import { exportRun, exportRuns } from '../../shared/views/export';
import { figuresOf, filterRuns, NO_FILTER, shareWithoutProgress } from '../../shared/views/figures';
import { reportOf } from '../../shared/views/summary';
import { Timelines } from '../../shared/views/timeline';
import { batch, begin, entriesOf, finding, reply, result, summaryOf, timelineOf } from './entries';

describe('a timeline', () => {
  it("ties a finding to its own agent's calls and to the note", () => {
    const note = { type: 'note', agent: 'main', source: 'guard', text: 'Stop that' };
    const timeline = timelineOf(
      begin(),
      batch(1, true),
      batch(1, true, { agent: 'sub' }),
      batch(2, false, { kind: 'error', text: `${'a'.repeat(9000)}END` }),
      finding(2, { turns: [1, 2] }),
      note,
    );
    assert.deepEqual(timeline.findings[0].steps, [0, 2]);
    assert.deepEqual(
      timeline.steps.map(({ failed }) => failed),
      [false, false, true],
    );
    const { calls, notes } = timeline.detail(2);
    assert.deepEqual(notes, ['Stop that']);
    assert.equal(calls[0].arguments, 'n: 2');
    assert.match(calls[0].result, /^a{1000}\n… 7003 characters left out …\na+END$/);
  });

  it('counts fruitless turns, answers sent back and the wrap-up as spend without progress', () => {
    const { spend, withoutProgress } = summaryOf(
      begin(),
      batch(1, true),
      batch(2, false),
      reply(3),
      finding(3),
      reply(4, { purpose: 'compaction' }),
      reply(4, { purpose: 'wrap_up' }),
    );
    assert.deepEqual(spend, { turns: 3, tokens: 500, cost: 2.5 });
    assert.deepEqual(withoutProgress, { turns: 2, tokens: 300, cost: 1.5 });
  });

  const outcomes = {
    'progress in the third turn': [true, batch(2, false), batch(3, false), batch(4, true)],
    'progress in the fourth': [false, batch(2, false), batch(3, false), batch(4, false), batch(5, true)],
    success: [true, reply(2), result('success')],
    'a pause': [false, batch(2, false), finding(2, { action: 'pause' }), batch(3, true)],
    "a subagent's progress": [undefined, batch(2, true, { agent: 'sub' })],
    "a person's message": [undefined, begin()[1], batch(2, true)],
    'an interruption': [undefined, result('error_interrupted')],
  };
  for (const [name, [recovered, ...after]] of Object.entries(outcomes)) {
    it(`judges recovery after a reminder and ${name} as ${recovered}`, () => {
      assert.equal(
        timelineOf(begin(), batch(1, false), finding(1), ...after).findings[0].recovered,
        recovered,
      );
    });
  }

  it('counts the findings of one turn as one reminder', () => {
    const { reminders, recoveries } = summaryOf(
      begin(),
      batch(1, false),
      finding(1),
      finding(1, { rule: 'storm' }),
      batch(2, true),
    );
    assert.deepEqual([reminders, recoveries], [1, 1]);
  });

  it('folds piece by piece as it does at once, and starts again after a rewind', () => {
    const entries = entriesOf(
      begin(),
      batch(1, false),
      finding(1),
      result('success'),
      begin('Next'),
      batch(2, true),
    );
    const timelines = new Timelines();
    entries.forEach((_, index) => timelines.follow(entries.slice(0, index + 1)));
    assert.deepEqual(timelines.runs, new Timelines().follow(entries).runs);
    assert.deepEqual(
      timelines.runs.map(({ task }) => task),
      ['Fix it', 'Next'],
    );
    assert.deepEqual(
      timelines.follow(entries.slice(0, 2)).runs.map(({ steps }) => steps),
      [[]],
    );
  });

  it('takes entries without a start, times, usage or cost', () => {
    const bare = { usage: { input_tokens: 0, output_tokens: 0 }, cost_usd: null };
    const summary = summaryOf(reply(1, bare), finding(1), reply(2, bare));
    assert.deepEqual([summary.startedAt, summary.durationMs, summary.spend.cost], [null, null, null]);
    assert.deepEqual(shareWithoutProgress(summary), [1, 2]);
  });
});

describe('figures across runs', () => {
  const runs = [
    summaryOf(
      begin('Parse dates'),
      batch(1, false),
      finding(1, { rule: '__proto__' }),
      result('error_stuck'),
    ),
    summaryOf(begin('Lint'), batch(1, false), finding(1), batch(2, true), result('success')),
  ];

  it('adds up rules of any name', () => {
    const { byRule, byTool, reminders, recoveries } = figuresOf(runs);
    assert.deepEqual(byRule, [
      ['__proto__', 1],
      ['repeat', 1],
    ]);
    assert.deepEqual([byTool, reminders, recoveries], [[['bash', 2]], 2, 1]);
  });

  it('filters by words and by rule', () => {
    assert.deepEqual(filterRuns(runs, { ...NO_FILTER, text: 'DATES parse' }), [runs[0]]);
    assert.deepEqual(filterRuns(runs, { ...NO_FILTER, rule: 'repeat' }), [runs[1]]);
  });
});

describe('a CSV export', () => {
  const csvOf = (task) => exportRuns([{ ...summaryOf(begin()), task }], 'csv');

  it('defuses formulas', () => {
    for (const task of ['=1+1', '+1', '-1', '@SUM(A1)', ' =1', '\tx', '\r=1', '＝1'])
      assert.ok(csvOf(task).includes(`,"'${task}",`), task);
  });

  it('quotes commas, quotes and line breaks', () => {
    assert.ok(csvOf('a,"b"\n=c').includes(',"a,""b""\n=c",'));
  });

  it('gives one run a row for each reply', () => {
    const events = [begin(), batch(1, false), finding(1)];
    const [, ...rows] = exportRun(reportOf(timelineOf(...events), summaryOf(...events)), 'csv').split('\r\n');
    assert.deepEqual(rows, [
      '"main",1,"calls","bash",false,false,false,100,0.5,"remind repeat",false,false,false',
      '',
    ]);
  });
});
