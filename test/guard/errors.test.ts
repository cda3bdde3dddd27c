import assert from 'node:assert/strict';
import { classify, endsInError } from '../../shared/guard/errors';
import { failingTests, mayRunTests } from '../../shared/guard/tests';
import { fails, itSorts, play, ran, reads } from '../support/guard';
import { times } from '../support/session';

const filler = (count) => 'and so on\n'.repeat(count);

describe('an error', () => {
  for (const [text, name] of [
    ['No such tool: browse.', 'no such tool'],
    ['Invalid arguments for read_file.', 'invalid input'],
    ['EACCES: open a', 'permission'],
    ['EACCES: open a\nBye.', 'permission'],
    ['EACCES: open a\nOne.\nBye.', 'the same error'],
    ['cat: a: No such file or directory', 'not found'],
    ['ENOSPC', 'write error'],
    ['FAIL a\nError: page not found\nOne.\nBye.', 'not found'],
    ['FAIL a\nFAIL b\nError: page not found', 'the same error'],
  ]) {
    it(`${JSON.stringify(text)} is of the class "${name}"`, () => assert.equal(classify(text).name, name));
  }

  itSorts('is of one class', ([a, b]) => classify(a).key === classify(b).key, {
    yes: [
      ['a: not found', 'ENOENT: b'],
      ['one\nError: x', 'two\nError: x'],
      ['Error: x\nwant 1\none', '  Error: x\n\nwant 1\ntwo'],
      ['one\na\nb\nc\nd\ne', 'two\na\nb\nc\nd\ne'],
      ['failed after 3ms', 'failed after 45ms'],
    ],
    no: [
      ['a: not found', 'a: permission denied'],
      ['Error: x\nwant 1', 'Error: x\nwant 2'],
      ['Error: x\ny', 'Error: xy'],
      ['one\nb\nc\nd\ne', 'two\nb\nc\nd\ne'],
    ],
  });

  it('is judged by its last 200 telling lines', () => {
    const key = (first, more) => classify(`FAIL ${first}\n${'FAIL x\n'.repeat(more)}`).key;
    assert.notEqual(key('a', 199), key('b', 199));
    assert.equal(key('a', 200), key('b', 200));
  });

  itSorts('is one complaint', ([a, b]) => classify(a).gist === classify(b).gist, {
    yes: [
      ['Error at line 7', 'Error at line 120'],
      ['Error at lines 7-9, characters 1-20', 'Error at lines 17-19, characters 3-4'],
      ['Error at col 7', 'Error at column 12'],
      ['a.ts(7,1): error', 'a.ts(120,15): error'],
      ['a.c:7: error', 'a.c:120:15: error'],
      ['error: x\n7| y', 'error: x\n120 | y'],
    ],
    no: [
      ['a: not found', 'b: not found'],
      ['Error: got 7', 'Error: got 8'],
      ['Error: got 7 | 1', 'Error: got 8 | 1'],
    ],
  });

  it('is one complaint whichever numbers of a short call it echoes', () => {
    const gist = (version, length = 0) =>
      classify(`Error: no ${version} among 3 or 1.2`, `get ${version}`.padEnd(length)).gist;
    assert.equal(gist('1.2.3'), gist('10.20.4'));
    assert.equal(gist('7', 500), gist('8', 500));
    assert.notEqual(gist('7', 501), gist('8', 501));
  });
});

describe('output without an exit code', () => {
  itSorts('ends in an error', endsInError, {
    yes: [
      'TypeError: x',
      'Exception in thread',
      '  java.io.IOException: x',
      'E   assert 1',
      '[ERROR] x',
      '>> fatal: x',
      'FAIL a',
      'FAILED a',
      'panic: x',
      'a.c:1: error: x',
      'a.c:1: fatal error: x',
      'sh: go: command not found',
      'ok\nSegmentation fault\n',
    ],
    no: ['', 'fine', 'no Error here', 'Errors: none', 'Everything is fine', '0 error', 'a: errors=0'],
  });

  it('has its error in the last six lines and 2,000 characters', () => {
    const after = (tail) => endsInError(`${filler(3)}Error: x\n${tail}`);
    assert.deepEqual([after(filler(5)), after(filler(6))], [true, false]);
    assert.deepEqual([after('x'.repeat(1991)), after('x'.repeat(2000))], [true, false]);
  });
});

describe('failing tests', () => {
  for (const [runner, output, count] of [
    ['mocha', '  12 passing (40ms)\n  17 failing\n\n  1) a', 17],
    ['mocha', '  12 passing (40ms)', 0],
    ['jest', 'Test Suites: 1 failed, 1 total\nTests:       14 failed, 3 passed, 17 total', 14],
    ['jest', 'Tests:       17 passed, 17 total', 0],
    ['vitest', ' Test Files  1 failed (1)\n      Tests  2 failed | 5 passed (7)', 2],
    ['vitest', '      Tests  7 passed (7)', 0],
    ['node:test', '# pass 3\n# fail 11', 11],
    ['node:test', 'ℹ pass 3\nℹ fail 0', 0],
    ['pytest', '===== 13 failed, 9 passed in 0.12s =====', 13],
    ['pytest', '===== 19 passed, 2 skipped in 0.12s =====', 0],
    ['pytest -q', '3 failed in 0.12s', 3],
    ['pytest -q', '9 passed in 0.12s', 0],
    ['go', '--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/sub (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL', 2],
    ['go', 'ok  \texample/a\t0.01s', 0],
    [
      'cargo',
      'test result: FAILED. 20 passed; 2 failed; 0 ignored\ntest result: FAILED. 1 passed; 15 failed',
      17,
    ],
    ['tsc', 'a.ts(1,1): error TS2304: x\n  see c.ts(1,1): error TS2304: z\nb.ts(2,1): error TS2304: y', 2],
    ['tsc --pretty', 'Found 16 errors in 2 files.', 16],
    ['tsc --pretty', 'Found 1 error in a.ts:3', 1],
  ]) {
    it(`of ${runner}: ${count}`, () => assert.equal(failingTests(output), count));
  }

  it('are not read from prose, or from a summary that a line only quotes', () => {
    const summaries = [
      '7 failing',
      'Tests: 4 failed',
      '# fail 1',
      '3 failed in 0.1s',
      'test result: ok. 2 passed; 0 failed',
      'Found 6 errors',
      '12 passing (4ms)',
      'Tests: 7 passed',
      '9 passed in 0.1s',
      'ok  \ta\t0.1s',
    ];
    const prose = [
      'The upload failed.',
      '7 failing disks',
      '# fail 1 time in ten',
      '3 failed in all',
      '9 passed in all',
    ];
    assert.equal(
      failingTests([...prose, ...summaries.map((line) => `It said ${line}`)].join('\n')),
      undefined,
    );
  });

  it('are looked for in the first and last 8,000 characters', () => {
    const between = (before, after) => failingTests(`${filler(before)}3 failing\n${filler(after)}`);
    assert.deepEqual([between(799, 2000), between(2000, 799), between(800, 800)], [3, 3, undefined]);
  });

  itSorts('may be shown by the command', mayRunTests, {
    yes: ['npm test', 'pytest', 'make', 'npx tsc', 'cat a; npm test', 'npm test | tail', 'catkin test'],
    no: ['ls', 'cat test.log', '  tail -5 test.log', 'grep fail test.log'],
  });

  it('reach the verdict from the latest test run', () => {
    const { verdicts } = play([
      reads('a'),
      fails('npm test', '  7 failing'),
      [reads('test.log', '  9 failing'), ran('cat test.log', '  9 failing')],
      [...times(2, (n) => fails('npm test', `  ${6 - n} failing`)), reads('a')],
    ]);
    assert.deepEqual(
      verdicts.map(({ failingTests }) => failingTests),
      [undefined, 7, 7, 4],
    );
  });
});
