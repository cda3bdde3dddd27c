import assert from 'node:assert/strict';
import { emptyLedger } from '../../shared/proof/receipts';
import { fails, guardWith, play, ran, reads, refused, times, word, writes } from '../support/guard';

const old = fails('check', 'Error: no proof');
const fresh = (n) => fails('check', `Error: ${word(n)}`);
const edit = (n) => writes('a', word(n));
const tests = (failing) => fails('npm test', `${failing} failing`);
const advised = (batches, preset = 'default') => play(batches, guardWith({ mode: 'advise', preset }));

describe('the count of turns with old errors, and of turns with nothing but errors,', () => {
  for (const [what, batches, counts] of [
    ['rises with each', [old, old, old], [2, 3]],
    ['tells a new error from an old one', [old, [old, fresh(1)]], [0, 2]],
    ['tells a turn with a success from one without', [old, [old, ran('true', '')]], [1, 1]],
    ['takes in an error that a pipe hides', times(2, () => ran('make | tail', 'Error: x')), [1, 2]],
    ['leaves out an error in a file that is read', times(2, () => reads('log', 'Error: x')), [0, 0]],
    ['takes in a read that fails', times(2, () => reads('a', 'gone', { outcome: 'error' })), [1, 2]],
    ['leaves out a reply without calls', [[]], [0, 0]],
    ['leaves out refusals', times(2, () => refused(old)), [0, 0]],
    ['leaves out waiting', times(3, () => fails('sleep 5; check')), [0, 1]],
    ['fades by a tenth when something is learned', [old, old, [reads('a'), ran('true', '')]], [0.9, 1.8]],
    ['does not fade for an edit', [old, old, edit(1)], [1, 2]],
    ['does not fade for an old result', [reads('a'), old, old, reads('a')], [1, 2]],
    ['is cleared when fewer tests fail than ever', [tests(3), old, old, tests(2)], [0, 0]],
    ['is not cleared when as many fail', [tests(3), tests(3)], [1, 2]],
    ['is not cleared by a way back from worse', [tests(2), tests(5), tests(3)], [0, 3]],
    ['is cleared when all tests pass', [old, old, ran('npm test', '3 passing (1ms)')], [0, 0]],
    [
      'is cleared by fewer failures after all had passed',
      [ran('npm test', '3 passing (1ms)'), tests(3), tests(2)],
      [0, 0],
    ],
  ]) {
    it(what, () => {
      const { rut } = advised(batches).guard.state;
      assert.deepEqual([rut.oldErrors.count, rut.errors.count], counts);
    });
  }
});

describe('in a rut', () => {
  const isProgress = (before, preset) => (batch) =>
    advised([...before, batch], preset).verdicts.at(-1).progress;

  it('of nine old errors, neither an edit nor an old error in new words is progress', () => {
    const reworded = fails('check', 'again\nError: no proof');
    const after = (count) => isProgress(times(count + 1, () => old));
    assert.deepEqual([after(8)(edit(1)), after(7)(reworded)], [true, true]);
    assert.deepEqual([edit(1), reworded, fresh(1), reads('a')].map(after(9)), [false, false, true, true]);
  });

  it('of eleven errors, the frugal preset takes neither an edit nor a new error for progress', () => {
    const after = (count) => isProgress(times(count, fresh), 'frugal');
    assert.equal(after(10)(edit(1)), true);
    assert.deepEqual([edit(1), fresh(99), reads('a')].map(after(11)), [false, false, true]);
  });

  it('a turn that learns something beside the old error hears nothing of it', () => {
    assert.equal(
      advised([...times(10, () => old), [old, reads('a')]])
        .turnsOf('stall')
        .includes(11),
      false,
    );
  });

  it('the count that is nearer its limit is told', () => {
    const told = (batches) =>
      advised(batches, 'frugal')
        .verdicts.at(-1)
        .findings.find(({ message }) => /^One attempt/.test(message)).message;
    assert.match(told([...times(10, fresh), old, old]), /has ended in an error/);
    assert.match(told(times(8, () => old)), /had already met/);
  });

  it('edits that keep failing one declared check stop counting as progress', () => {
    const guard = guardWith();
    const outcomes = times(12, (turn) => {
      play([edit(turn)], guard, turn);
      const facts = {
        turn,
        unmet: ['It fails'],
        checked: true,
        wrote: true,
        todos: [],
        ledger: emptyLedger(),
      };
      return guard.judge(facts, [old]).verdict;
    });
    assert.equal(outcomes.indexOf('end'), 11);
  });
});
