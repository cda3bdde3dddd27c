// The tests in this folder take seconds, so mutation testing does without them.
import assert from 'node:assert/strict';
import { fails, guardWith, play, times, word, writes } from '../../support/guard';

describe("the guard's state after a long run", () => {
  it('is bounded', () => {
    const busy = (n) => [writes(`f${n}`, `${n}`), fails(`c${n}`, `error ${word(n)}`, { path: `p${n}` })];
    const { guard, verdicts } = play(times(5000, busy), guardWith({ mode: 'advise' }));
    assert.equal(verdicts.length, 5000);
    assert.ok(JSON.stringify(guard.state).length < 200_000);
  });
});
