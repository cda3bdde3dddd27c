import assert from 'node:assert/strict';
import { fileWords, proofLine, reasonBeside, totalWords } from '../../shared/views/proof-words';

const ran = (ok, passed?, failed = 0, skipped = 0) => ({
  passed: ok,
  tests: passed === undefined ? null : { passed, failed, skipped },
});
const proofOf = (before, after, more = {}) => ({
  level: 'proven' as const,
  checks: [{ command: 'pytest', before, after }],
  concerns: [],
  notes: [],
  ...more,
});

describe("a proof's words", () => {
  for (const [before, after, words] of [
    [ran(false, 70, 6, 2), ran(true, 77, 0, 2), '6 failed → 0, 70 passed → 77'],
    [ran(false, 70, 6), ran(true, 70, 0, 6), '6 failed → 0, 70 passed, 0 skipped → 6'],
    [ran(false, 70, 6), ran(false, 70, 6), '6 failed, 70 passed'],
    [ran(false, 70, 6), ran(true, 70, 6), 'failed (6 failed, 70 passed) → passed (6 failed, 70 passed)'],
    [ran(true, 70), ran(false, 70), 'passed (70 passed) → failed (70 passed)'],
    [ran(false), ran(true), 'failed → passed'],
    [null, ran(true, 3), 'passed (3 passed)'],
    [ran(false), null, 'failed at the start, not run on the final files'],
  ] as const)
    it(words, () => assert.equal(proofLine(proofOf(before, after)), `proven: pytest ${words}`));

  it('say whether tests changed, where the proof knows', () => {
    const line = (tests, recipes) => proofLine(proofOf(null, ran(true), { changed: { tests, recipes } }));
    assert.equal(line([], []), 'proven: pytest passed, no test changed');
    assert.equal(line(['a', 'b'], ['c']), 'proven: pytest passed, 2 test files changed, 1 recipe changed');
  });

  it('leave out of a reason only the whole sentences that the proof has', () => {
    const proof = proofOf(null, null, { notes: ['See a(1).js.'] });
    assert.equal(reasonBeside({ reason: 'Done. See a(1).js. Bye.', proof }), 'Done. Bye.');
    assert.equal(reasonBeside({ reason: 'Refused: See a(1).js.', proof }), 'Refused: See a(1).js.');
  });

  it('never pass off a partial count as the whole', () => {
    const files = [
      { path: 'a', status: 'modified', lines: { added: 2, removed: 1 } },
      { path: 'b', status: 'deleted', uncounted: 'binary' },
      { path: 'c', status: 'modified', uncounted: 'not_kept' },
    ] as const;
    assert.deepEqual(files.map(fileWords), ['a +2 -1', 'b (deleted, binary)', 'c (not counted: not kept)']);
    assert.equal(totalWords([...files]), '3 files changed, +2 -1 in 1 of them');
  });
});
