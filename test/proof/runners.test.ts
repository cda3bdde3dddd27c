import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { failingTests } from '../../shared/guard/tests';
import { readTests } from '../../shared/guard/runners/read';
import { failuresIn } from '../../shared/proof/facts';
import { readJUnit } from '../../shared/proof/junit';
import { CASES, isJUnit, read, recording } from '../runners/cases';

const recorded = (name) => readFileSync(recording({ name }), 'utf8');
const PRINTED = CASES.filter((sample) => !isJUnit(sample));
const prefixed = (output, prefix) => output.split('\n').map((line) => prefix + line);
const countsOf = (output) => Object.values(readTests(output).counts ?? {});

describe('the recorded output of a real test runner', () => {
  for (const sample of CASES)
    it(`is read for ${sample.name}`, async () => {
      const output = recorded(sample.name);
      assert.deepEqual(await read(sample, output), sample.expected);
      assert.deepEqual(await read(sample, output.replaceAll('\n', '\r\n')), sample.expected);
    });

  for (const prefix of ['@calc/app:test: ', 'packages/app test: ', '[0] '])
    it(`is read behind "${prefix}"`, async () => {
      for (const sample of PRINTED) {
        const output = prefixed(recorded(sample.name), prefix).join('\n');
        assert.deepEqual(await read(sample, output), sample.expected, sample.name);
      }
    });

  it('is read when two tasks take turns', () => {
    const [one, other] = [
      prefixed(recorded('mocha'), 'a:test: '),
      prefixed(recorded('node-tap'), 'b:test: '),
    ];
    const { counts, failed } = readTests(other.flatMap((line, at) => [line, one[at] ?? '']).join('\n'));
    assert.deepEqual([counts, failed], [{ passed: 4, failed: 2, skipped: 3 }, ['divides', 'divides']]);
  });

  it('adds up with any other', () => {
    const counted = PRINTED.filter(({ expected }) => expected.counts);
    const wrong = [];
    for (const one of counted)
      for (const other of counted) {
        const sum = Object.entries(one.expected.counts).map(([kind, n]) => n + other.expected.counts[kind]);
        if (`${countsOf(recorded(one.name) + recorded(other.name))}` !== `${sum}`)
          wrong.push(`${one.name} + ${other.name}`);
      }
    assert.deepEqual(wrong, []);
  });

  it('gives the guard the number of failing tests, but none for a file that did not load', () => {
    const failing = (...names) => names.map((name) => failingTests(recorded(name)));
    assert.deepEqual(
      failing('go', 'unittest', 'rspec', 'maven', 'gradle', 'dotnet', 'bats'),
      Array(7).fill(1),
    );
    assert.deepEqual(failing('ava-green', 'cargo-filtered', 'jest-files'), [0, 0, 1]);
    assert.deepEqual(failing('pytest-collection', 'pytest-none'), [undefined, undefined]);
  });

  it('refutes a claim that the tests pass even if only a file did not load', () => {
    const outputs = ['pytest-collection', 'rspec-broken', 'go', 'mocha-green', 'pytest-none'].map(recorded);
    assert.deepEqual(outputs.map(failuresIn), [1, 1, 1, 0, undefined]);
    assert.equal(failuresIn('a.ts(1,1): error TS2322: no\nFound 1 error.'), undefined);
  });
});

// These were not recorded from a real runner.
describe('forms that newer runners print', () => {
  for (const [runner, output, counts, failed] of [
    [
      'Surefire 3',
      `[INFO] Running calc.SumsTest
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.04 s <<< FAILURE! -- in calc.SumsTest
[ERROR] calc.SumsTest.divides(int)[1] -- Time elapsed: 0.01 s <<< FAILURE!
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Flakes: 1`,
      [2, 1, 0],
      ['calc.SumsTest.divides(int)[1]'],
    ],
    [
      'the terminal logger of dotnet',
      'Test summary: total: 4, failed: 1, succeeded: 2, skipped: 1, duration: 2.5s',
      [2, 1, 1],
      [],
    ],
    [
      'Microsoft.Testing.Platform',
      'failed Divides (12ms)\n\nTest run summary: Failed!\n  total: 4\n  failed: 1\n  succeeded: 2\n  skipped: 1\n  duration: 321ms',
      [2, 1, 1],
      ['Divides'],
    ],
  ])
    it(`are read for ${runner}`, () =>
      assert.deepEqual([countsOf(output), readTests(output).failed], [counts, failed]));
});

describe('output that is no test run', () => {
  it('has no counts and no names', () => {
    const output = '✓ built in 2s\nok 200\n  - item\nFAIL to plan\n3 failed in all\nBUILD SUCCESSFUL in 1s\n';
    assert.deepEqual(readTests(output), {
      counts: null,
      passed: [],
      failed: [],
      skipped: [],
      stoppedEarly: false,
    });
  });

  // A pattern that backtracks would run into mocha's time limit.
  it('is passed over, however long its lines', () => {
    const everyRunner = PRINTED.map(({ name }) => recorded(name)).join('');
    const starts = [
      '',
      '✔ ',
      'ok 1 ',
      'FAILED a::',
      'FAIL ',
      'test ',
      '  Failed ',
      '1 passed',
      'Tests: 1 failed',
    ];
    const fills = [' ', '\n', '\r', '1', '=', 'a', 'a.', '::', ' (1', ' [1', ' > ', '\x1b[', '1 passed '];
    const long = (fill) => fill.repeat((fill.trim() || fill === ' ' ? 300_000 : 20_000) / fill.length);
    const expected = readTests(everyRunner).counts.passed;
    for (const fill of fills) {
      const noise = starts.map((start) => `${start}${long(fill)}!\n`).join('');
      assert.ok(readTests(everyRunner + noise).counts.passed >= expected);
    }
  });
});

describe('a JUnit file', () => {
  it('is read with a BOM, entities, nested suites and markup in its text', async () => {
    const report = await readJUnit(`\ufeff<?xml version="1.0"?>
<testsuites tests="9"><testsuite><testsuite>
  <testcase name="a &lt; b"><system-out><![CDATA[<failure/>]]></system-out><flakyFailure/></testcase>
  <!-- <testcase name="old"/> -->
  <testcase classname="c" name="d"><error/></testcase>
</testsuite></testsuite></testsuites>`);
    assert.deepEqual(
      [report.counts, report.passed, report.failed],
      [{ passed: 1, failed: 1, skipped: 0 }, ['a < b'], ['c.d']],
    );
  });

  it('has no counts if it is cut short, or of another kind', async () => {
    for (const xml of [recorded('pytest-junit').slice(0, -30), '<project/>', 'no XML', ''])
      assert.equal((await readJUnit(xml)).counts, null);
  });
});
