// The tests in this folder take seconds, so mutation testing does without them.
import assert from 'node:assert/strict';
import { fails, guardWith, play, word, writes } from '../../support/guard';
import { times } from '../../support/session';

describe("the guard's state after a long run", () => {
  it('is bounded', () => {
    const busy = (n) => [writes(`f${n}`, `${n}`), fails(`c${n}`, `error ${word(n)}`, { path: `p${n}` })];
    const { guard, verdicts } = play(times(5000, busy), guardWith({ mode: 'advise' }));
    assert.equal(verdicts.length, 5000);
    assert.ok(guard.save().length < 200_000);
  });
});
