import assert from 'node:assert/strict';
import { crossValidate, scoreOf } from './corpus-score';

const runs = (count, isSolved, saved, name) =>
  Array.from({ length: count }, (_, index) => ({ isSolved, task: `${name}${index}`, saved }));

describe('the score of a corpus', () => {
  it('counts stopped solved runs, and the mean saving of failed ones', () => {
    const corpus = [...runs(3, true, [0], 'a'), ...runs(1, true, [0.1], 'b'), ...runs(1, false, [0.5], 'c')];
    assert.deepEqual(scoreOf([...corpus, ...runs(1, false, [0], 'd')], 0), {
      killed: 0.25,
      saved: 0.25,
      solved: 4,
    });
  });

  it('shows the kill that limits chosen without a task commit on it', () => {
    const corpus = [
      ...runs(49, true, [0, 0], 'solved'),
      ...runs(1, true, [0.5, 0], 'fragile'),
      ...runs(50, false, [0.5, 0.25], 'failed'),
    ];
    const { score, chosen } = crossValidate(corpus, 0);
    assert.equal(score.killed, 1 / 50);
    assert.deepEqual(chosen, [10, 40]);
    assert.ok(score.saved > 0.25 && score.saved < 0.35);
  });
});
