// The tests in this folder take seconds, so mutation testing does without them.
import assert from 'node:assert/strict';
import { fails, guardWith, play, reads, word, writes } from '../../support/guard';
import { times } from '../../support/session';

describe("the guard's state after a long run", () => {
  it('knows more than 40,000 lines that it has read, in little room', () => {
    const file = (n, lines = 500) =>
      reads(word(n), times(lines, (line) => `row ${word(line)} of ${word(n)}`).join('\n'));
    const { guard, progress } = play(times(120, (n) => file(n)));
    assert.equal(progress.indexOf(false), -1);
    assert.ok(guard.save().length < 200_000);
    // A part of each, so that neither the call nor the whole result is known.
    const again = play(
      times(40, (n) => ({ ...file(n, 400), args: { path: word(n), limit: 400 } })),
      guard,
    );
    assert.deepEqual([again.progress.indexOf(true), again.halt?.rule], [-1, 'stall']);
  });

  it('is bounded', () => {
    const busy = (n) => [writes(`f${n}`, `${n}`), fails(`c${n}`, `error ${word(n)}`, { path: `p${n}` })];
    const { guard, verdicts } = play(times(5000, busy), guardWith({ mode: 'advise' }));
    assert.equal(verdicts.length, 5000);
    assert.ok(guard.save().length < 200_000);
  });
});
