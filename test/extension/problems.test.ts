import assert from 'node:assert/strict';
import { describeProblems, newProblems } from '../../extension/review/problems';

describe('new problems', () => {
  const problem = (line: number, source: string, message = 'bad') => ({
    path: 'a.ts',
    line,
    source,
    message,
    isError: true,
  });

  it('leaves out those that only moved, and finds the new one among equals', () => {
    const found = newProblems(
      [problem(1, 'x'), problem(2, 'y', 'old')],
      [problem(1, 'z'), problem(5, 'x'), problem(6, 'y2', 'old')],
    );
    assert.equal(describeProblems(found), 'The editor reports new problems:\na.ts:1: bad');
    assert.equal(describeProblems([]), undefined);
  });

  it('is bounded', () => {
    const told = describeProblems(Array.from({ length: 50 }, (_, n) => problem(n, '', 'x\n'.repeat(999))))!;
    assert.deepEqual(
      [told.split('\n').length, told.endsWith('(40 more)'), told.length < 3300],
      [12, true, true],
    );
  });
});
