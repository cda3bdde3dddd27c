import assert from 'node:assert/strict';
import { fails, guardWith, missing, play, ran, reads, refused, writes } from '../support/guard';
import { times } from '../support/session';

const strictly = (batches, settings = {}) => play(batches, guardWith({ preset: 'strict', ...settings }));
const badEdit = (path, output) => ({
  ...writes(path, output),
  tool: 'edit_file',
  outcome: 'error',
  output,
  workspace: undefined,
});

describe('the failure rule', () => {
  it('counts five parallel calls that fail alike once', () => {
    assert.deepEqual(strictly([times(5, (n) => missing(`python3 ${n}.py`))]).findings, []);
  });

  it('reminds at the second such batch and trips at the third', () => {
    const { findings, halt } = strictly(times(5, () => [missing('a'), missing('b')]));
    const own = findings.filter(({ rule }) => rule === 'failure');
    assert.deepEqual(
      own.map(({ turn, action }) => [turn, action]),
      [
        [2, 'remind'],
        [3, 'stop'],
      ],
    );
    assert.deepEqual(halt, {
      action: 'stop',
      ending: 'error_stuck',
      rule: 'failure',
      reason:
        'bash has failed alike (not found) in 3 turns (turns 1-3). Spent since the last progress: 2 turns.',
      turns: [1, 2, 3],
    });
  });

  it('trips through successful reads', () => {
    assert.equal(strictly([missing(), reads('a'), missing(), reads('b'), missing()]).haltedAt, 5);
  });

  it('does not trip on fail, fail, succeed, fail', () => {
    assert.equal(strictly([missing(), missing(), ran('ls'), missing()]).halt, undefined);
  });

  it('takes the threshold from the settings', () => {
    const { haltedAt, turnsOf } = strictly(
      times(9, (n) => missing(`x${n}`)),
      { failure: { threshold: 5 } },
    );
    assert.deepEqual([haltedAt, turnsOf('failure')], [5, [4, 5]]);
  });

  it('only reminds at a trip by default', () => {
    const { halt, findings } = play(times(3, (n) => missing(`x${n}`)));
    assert.equal(halt, undefined);
    assert.deepEqual(
      findings.filter(({ rule }) => rule === 'failure').map(({ action }) => action),
      ['remind', 'remind'],
    );
  });

  it('counts by path, however the path is spelt and whatever the error', () => {
    const edits = [
      badEdit('a/b', 'no match'),
      badEdit('a//b', 'two matches'),
      badEdit('a\\b', 'nothing to do'),
    ];
    assert.match(strictly(edits).halt.reason, /^Calls on a\/b have failed in 3 turns/);
    assert.equal(
      strictly([edits[0], reads('a/b'), edits[1], writes('c', 'x', { workspace: '' }), edits[2]]).haltedAt,
      5,
    );
  });

  for (const [how, write] of [
    ['a file tool', writes('./a/b', 'x')],
    ['a command', ran('sed', '', { changed: ['a/b'] })],
  ]) {
    it(`clears a path that ${how} has written`, () => {
      assert.equal(
        strictly([badEdit('a/b', 'one'), badEdit('a/b', 'two'), write, badEdit('a/b', 'three')]).halt,
        undefined,
      );
    });
  }

  it('counts a class across tools only over batches with no success', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((tool) => ({ ...missing(), tool }));
    assert.equal(strictly([a, b, c]).haltedAt, 3);
    assert.equal(strictly([a, reads('x'), b, c]).halt, undefined);
    assert.equal(strictly([[reads('x'), a], b, c]).halt, undefined);
  });

  it('keeps paths apart', () => {
    assert.equal(strictly(['a', 'b', 'c'].map((path) => badEdit(path, path))).halt, undefined);
  });

  it('forgets a failure after 64 others', () => {
    const after = (others) =>
      strictly([
        missing(),
        missing(),
        [reads('a'), ...times(others, (n) => fails('x', `error ${n}`))],
        missing(),
      ]);
    assert.deepEqual([after(63).haltedAt, after(64).haltedAt], [4, undefined]);
  });

  it('tells of the highest count in a batch', () => {
    assert.equal(strictly([missing(), missing(), [fails('x'), missing(), fails('y', 'other')]]).haltedAt, 3);
  });

  it('drops a failure that the same batch makes good', () => {
    assert.deepEqual(strictly([missing(), [missing(), ran('ls')]]).findings, []);
  });

  it('counts host refusals, and ends as blocked', () => {
    assert.equal(strictly(times(3, (n) => refused(ran(`x${n}`)))).halt.ending, 'error_blocked');
  });

  for (const [what, step] of [
    ['a cancelled call', { ...missing(), outcome: 'cancelled' }],
    ["a person's rejection", refused(missing(), 'person')],
    ['grep exiting 1', fails('grep x a', '', { exitCode: 1 })],
  ]) {
    it(`takes ${what} for no failure`, () =>
      assert.deepEqual(strictly(times(4, () => step)).turnsOf('failure'), []));
  }

  for (const [command, exitCode] of [
    ['grep x gone', 2],
    ['npm test', 1],
  ]) {
    it(`takes ${command} exiting ${exitCode} for a failure`, () => {
      assert.equal(strictly(times(3, () => fails(command, '', { exitCode }))).haltedAt, 3);
    });
  }

  it('tells failures apart below a shared banner', () => {
    const banner = `${'='.repeat(80)} test session starts ${'='.repeat(80)}\n`;
    assert.deepEqual(
      strictly(['a', 'b', 'c'].map((name) => fails(`pytest -k ${name}`, `${banner}FAILED test_${name}`)))
        .findings,
      [],
    );
  });

  it('sees one failure through timestamps and durations', () => {
    const output = (n) => `2026-01-0${n}T10:00:0${n}Z ERROR connection refused after ${n}ms`;
    assert.equal(strictly(times(3, (n) => fails('curl', output(n)))).haltedAt, 3);
  });
});
