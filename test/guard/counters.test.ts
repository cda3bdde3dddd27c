import assert from 'node:assert/strict';
import {
  fails,
  countersAfter,
  missing,
  play,
  ran,
  reads,
  refused,
  todos,
  word,
  writes,
} from '../support/guard';
import { times } from '../support/session';

describe('the counter', () => {
  it('of each rule starts at nought', () => {
    assert.deepEqual(countersAfter([]), {
      chant: '0/3',
      repeat_write: '0/3',
      blocked_streak: '0/3',
      oscillation: '0/5',
      storm: '0/3',
      cycle: '0/4',
      stall: '0/16',
      failure: '0/3',
      repeat: '0/3',
    });
  });

  it('of no rule is shown when the guard is off', () =>
    assert.deepEqual(countersAfter([], { mode: 'off' }), {}));

  const [a, rejected] = [reads('a'), refused(ran('x'), 'person')];
  const [A, B] = [writes('a', 'A'), writes('a', 'B')];
  const logs = (n) => ran('check', 'meh', { workspace: `log ${n}` });

  for (const [rule, what, batches, shown] of [
    ['repeat', 'the next threshold', times(3, () => a), '3/5'],
    ['repeat', 'the last threshold when all are passed', times(9, () => a), '9/8'],
    ['repeat', 'no cancelled call', [a, { ...reads('b'), outcome: 'cancelled' }, a], '2/3'],
    ['failure', 'no success whose output ends in an error', [ran('make | tail', 'Error: x')], '0/3'],
    ['failure', 'the highest count', [missing(), missing(), fails('x')], '2/3'],
    ['repeat_write', 'the latest write', [B, A, A, a], '2/3'],
    ['blocked_streak', "refusals, past a person's rejection", [refused(a), rejected, refused(a)], '2/3'],
    ['storm', 'no error with another exit code', [fails('x'), fails('x', undefined, { exitCode: 3 })], '1/3'],
    ['cycle', 'laps, past bookkeeping and a rejection', [a, a, todos(), rejected, a], '1/4'],
    ['cycle', 'no laps after another turn', [...times(5, () => a), reads('b')], '0/4'],
    [
      'cycle',
      'laps beside a cancelled call',
      [a, reads('b'), [a, { ...reads('c'), outcome: 'cancelled' }]],
      '1/4',
    ],
    ['cycle', 'no lap for a look after an edit', [a, A, a], '0/4'],
    ['cycle', 'no lap for a look after an action', [a, ran('restart db', ''), a], '0/4'],
    ['cycle', 'a lap for a look after another', [a, reads('b'), a], '1/4'],
    ['cycle', 'no lap for a turn with one other call', [a, [a, reads('b')]], '0/4'],
    [
      'stall',
      "turns with nothing new, but not a person's rejection",
      [a, a, rejected, [a, rejected]],
      '2/16',
    ],
    [
      'stall',
      'old errors where they are nearer their limit',
      [...times(4, () => missing()), writes('a', 'x'), a, a],
      '3/8',
    ],
    [
      'stall',
      'idle turns where they are nearer their limit',
      [missing(), missing(), ...times(3, todos)],
      '4/16',
    ],
    ['oscillation', 'returns, past turns that change nothing', [A, B, A, A, todos(), B], '2/5'],
    ['oscillation', 'a return beside another call', [a, A, B, [a, A]], '1/5'],
    ['oscillation', 'nothing after progress', [A, B, A, a], '0/5'],
    [
      'oscillation',
      'no return where the host cannot see the files',
      [A, B, A].map((step) => ({ ...step, workspace: undefined })),
      '0/5',
    ],
    ['oscillation', 'no return for a command that only writes its log', times(12, logs), '0/5'],
    ['oscillation', 'a return by the tenth run of a command', [...times(9, logs), logs(1)], '1/5'],
  ]) {
    it(`of ${rule} shows ${what}`, () => assert.equal(countersAfter(batches)[rule], shown));
  }
});

describe('the cycle rule', () => {
  it('takes one call made twice in a turn for one meeting', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((path) => reads(path));
    assert.deepEqual(play([[a, b, c, c], a, b, c]).findings, []);
  });
});

describe('the oscillation rule', () => {
  it('says nothing of one return', () => {
    assert.deepEqual(play(times(4, (n) => writes('a', `${n % 2}`))).turnsOf('oscillation'), [4]);
  });
});

describe('a run is ended by', () => {
  for (const [rule, step, turn, ending] of [
    ['storm', (n) => [fails(word(n), ''), fails(word(n), 'x', { tool: 'sh' })], 8, 'error_stuck'],
    ['blocked_streak', (n) => refused(ran('x'), 'hook', word(n)), 8, 'error_blocked'],
    ['oscillation', (n) => writes('a', `${n % 2}`, { args: { n } }), 7, 'error_stuck'],
    ['repeat_write', (n) => [writes('a', 'x'), ran(`ls ${word(n)}`, '')], 8, 'error_stuck'],
    ['failure', (n) => [refused(reads('a')), ran(`ls ${word(n)}`, '')], 14, 'error_stuck'],
  ]) {
    it(`${rule} at turn ${turn}, where no other rule is sooner`, () => {
      const { halt, haltedAt } = play(times(20, step));
      assert.deepEqual([halt.rule, haltedAt, halt.ending], [rule, turn, ending]);
    });
  }
});
