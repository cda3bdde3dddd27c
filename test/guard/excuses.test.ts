import assert from 'node:assert/strict';
import {
  compact,
  fails,
  FIXED,
  guardWith,
  play,
  ran,
  reads,
  refused,
  todos,
  word,
  writes,
} from '../support/guard';
import { times } from '../support/session';

/** Whether each turn counted towards a stall. A function among the turns is called with the guard. */
function counted(turns, settings) {
  // With no limit on errors, the counter shown is that of turns with nothing new.
  const limits = { ...FIXED, repeats: Infinity };
  const guard = guardWith({ mode: 'advise', ...settings }, { limits });
  const stall = () => guard.counters().find(({ rule }) => rule === 'stall').count;
  return turns.flatMap((turn) => {
    const before = stall();
    return play([turn], guard).verdicts.map(() => stall() > before);
  });
}
const poll = (seconds, output = '') => ran(`sleep ${seconds}; cat status`, output);
const job = (seconds) => ({ tool: 'job', args: {}, outcome: 'ok', output: '', seconds });
const look = ran('cat status', '');

describe('waiting', () => {
  for (const [what, step, excused] of [
    ['a sleep of a second counts as 20', poll(1), 5],
    ['a longer sleep counts as it is', poll(30), 3],
    ['the sleeps of a turn add up', [poll(30), poll(10)], 2],
    ['a wait for a job counts as long as it took', job(40), 2],
    ['a wait of unknown length counts as a minute', job(), 1],
    ['a sleep of under a second is no wait', poll(0.9), 0],
  ]) {
    it(`is excused for less than maxWait, where ${what}`, () =>
      assert.equal(
        counted(
          times(7, () => step),
          { maxWait: 120 },
        ).indexOf(true),
        excused,
      ));
  }

  it('starts again after progress', () => {
    assert.deepEqual(counted([poll(60), [reads('a'), look], poll(60), poll(60)], { maxWait: 120 }), [
      false,
      false,
      false,
      true,
    ]);
  });

  for (const [what, turns, last] of [
    ['one look after a silent wait', [poll(1, 'x'.repeat(59)), look], false],
    ['no second look', [poll(5), look, look], true],
    ['no look after a wait that showed something', [[poll(5, 'x'.repeat(60)), look], look], true],
    ['no look that is refused', [poll(5), [look, refused(look)]], true],
  ]) {
    it(`excuses ${what}`, () => assert.equal(counted(turns).at(-1), last));
  }

  it('costs nothing for the look between two waits', () => {
    assert.ok(!counted([poll(20), look, poll(20), look], { maxWait: 41 }).includes(true));
  });
});

describe('after a compaction', () => {
  const [a, b, list, broken, write] = [reads('a'), reads('b'), ran('ls'), fails('make'), writes('c', 'x')];

  for (const [what, turns, expected] of [
    ['each read and command may be made once more', [compact, a, [b, list], a], [false, false, true]],
    ['a turn with one call made twice counts', [compact, a, [a, b]], [false, true]],
    ['a failure, a write and bookkeeping count', [compact, broken, write, todos()], [true, true, true]],
    ['a second one excuses nothing without progress between', [compact, a, compact, a], [false, true]],
    [
      'a second one excuses again after progress',
      [compact, a, reads('d'), compact, a],
      [false, false, false],
    ],
  ]) {
    it(what, () => assert.deepEqual(counted([[a, b, list, broken, write], ...turns]).slice(1), expected));
  }

  it('a run that only reads again and compacts is ended, and one that works in between is not', () => {
    const files = times(8, (n) => reads(word(n)));
    const run = (work) => play(times(6, (n) => [...files, ...work(n), compact]).flat());
    assert.equal(run(() => []).halt?.rule, 'cycle');
    assert.deepEqual(run((n) => [writes('c', word(n))]).findings, []);
  });

  it('64 calls at most are excused', () => {
    const all = times(65, (n) => reads(word(n)));
    assert.deepEqual(counted([all, compact, all.slice(0, 63), all[63], all[64]]), [
      false,
      false,
      false,
      true,
    ]);
  });

  it('a reply without calls is not excused', () => {
    const guard = guardWith();
    compact(guard);
    assert.equal(guard.take([], { stop: 'length' }).findings[0].rule, 'chant');
  });
});
