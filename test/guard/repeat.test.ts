import assert from 'node:assert/strict';
import { guardWith, play, ran, reads, todos } from '../support/guard';
import { times } from '../support/session';

const advised = (batches, repeat = {}) => play(batches, guardWith({ mode: 'advise', repeat }));
const chain = (batches, repeat) => advised(batches, repeat).turnsOf('repeat');
const withArgs = (args) => ({ ...reads('a'), args });

describe('the repeat rule', () => {
  it('reminds at 3, 5 and 8: briefly, then with the arguments', () => {
    const { findings } = advised(times(12, () => reads('a.txt')));
    assert.deepEqual(
      findings
        .filter(({ rule }) => rule === 'repeat')
        .map(({ turn, message }) => [turn, message.replace(/ Spent .*/, '')]),
      [
        [3, 'read_file was called 3 times in a row with the same arguments (turns 1-3).'],
        [5, 'read_file was called 5 times in a row with the same arguments, {"path":"a.txt"} (turns 1-5).'],
        [8, 'read_file was called 8 times in a row with the same arguments, {"path":"a.txt"} (turns 1-8).'],
      ],
    );
  });

  it('bounds the preview of the arguments', () => {
    const { verdicts } = advised(times(5, () => withArgs({ text: 'x'.repeat(100_000) })));
    assert.ok(verdicts[4].note.length < 900);
  });

  it('is no obstacle and refuses nothing by itself', () => {
    const { guard, verdicts } = play(
      times(2, () => reads('a')),
      guardWith({ repeat: { thresholds: [2] } }),
    );
    assert.match(verdicts[1].note, /^\[loop guard\] read_file was called 2 times/);
    assert.deepEqual([verdicts[1].obstacle, guard.screen(reads('a'))], [undefined, undefined]);
  });

  it('starts again at another call', () => {
    assert.deepEqual(chain([reads('a'), reads('a'), reads('b'), reads('a'), reads('a')]), []);
  });

  it('is neither advanced nor broken by an excluded call', () => {
    assert.deepEqual(
      chain([reads('a'), todos(), reads('a'), { ...todos(), tool: 'TodoWrite' }, reads('a')]),
      [5],
    );
    assert.deepEqual(chain(times(5, () => todos())), []);
  });

  for (const [repeat, turns] of [
    [{ exclude: ['READ_*'] }, []],
    [{ exclude: ['read', 'file', 'read.file'] }, [3]],
    [{ include: ['bash'] }, []],
    [{ include: ['bash', '*_FILE'] }, [3]],
    [{ enabled: false }, []],
    [{ thresholds: [4, 2] }, [2, 4]],
  ]) {
    it(`with ${JSON.stringify(repeat)} reminds at [${turns}]`, () =>
      assert.deepEqual(
        chain(
          times(4, () => reads('a')),
          repeat,
        ),
        turns,
      ));
  }

  for (const thresholds of [[], [1], [3, 3], [2.5], [3, NaN]]) {
    it(`refuses the thresholds [${thresholds}]`, () => {
      assert.throws(() => guardWith({ repeat: { thresholds } }), {
        name: 'RangeError',
        message: `guard.repeat.thresholds must be one or more distinct integers of 2 or more, not [${thresholds.join(', ')}]`,
      });
    });
  }

  it('stays quiet while the result really changes, but not for noise', () => {
    assert.deepEqual(chain(times(9, (n) => ran('status', `${n * 10}% done`))), []);
    assert.deepEqual(chain(times(3, (n) => ran('status', `10:00:0${n} pending`))), [3]);
  });

  it('counts identical calls in one batch once', () => {
    assert.deepEqual(chain(times(3, () => times(8, () => reads('a')))), [3]);
  });

  it('is reset by any inbound message, which leaves the other rules alone', () => {
    const { guard } = advised(times(2, () => ran('x', 'error', { outcome: 'error' })));
    guard.tell('note', { source: 'host' });
    const { turnsOf } = play([ran('x', 'error', { outcome: 'error' })], guard);
    assert.deepEqual([turnsOf('repeat'), turnsOf('storm')], [[], [1]]);
  });
});
