import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { bash, done, openSession, personWho, read, runSession, say, write } from '../support/session';

const suite = (...tests) =>
  `const { test } = require('node:test');\nconst { equal } = require('node:assert');\nconst half = require('../half.js');\n${tests.join('\n')}\n`;
const ZERO = "test('zero', () => equal(half(0), 0));";
const EIGHT = "test('eight', () => equal(half(8), 4));";
const PAD = "test('pad', () => {});";
const [WRONG, RIGHT] = ['module.exports = (n) => n / 4;\n', 'module.exports = (n) => n / 2;\n'];
const RECIPE = 'node --test test/*.js\n';
const RED = { 'half.js': WRONG, 'test/a.js': suite(ZERO, EIGHT), 'check.sh': RECIPE };
const SKIPPED = { 'test/a.js': suite(ZERO, EIGHT.replace('test(', 'test.skip(')) };

const edits = (changes) => Object.keys(changes).flatMap((path) => [read(path), write(path, changes[path])]);
const runWith = (files, changes, config = {}, options = {}) =>
  runSession([...edits(changes), done], {
    files,
    config: { checks: ['sh check.sh'], ...config },
    ...options,
  });
const verdictOf = ({ subtype, proof }) =>
  [subtype, proof.level, ...proof.concerns.map(({ kind }) => kind)].join(' ');

/** A runner that prints no counts, and a linter that honours one comment. */
const PLAIN = { 'n.txt': '1\n', 'expected.txt': '2\n' };
const COMPARE = { checks: ['cmp n.txt expected.txt'] };
const LINT = { checks: ['! grep -h var *.js | grep -v eslint-disable'] };
const fixture = (name) => readFileSync(`test/runners/fixtures/${name}.txt`, 'utf8');
const manifest = (test, more = {}) => JSON.stringify({ scripts: { test }, ...more });

describe('the concerns of a proof', () => {
  for (const [what, files, changes, expected, config] of [
    [
      'a failing test traded for a new one',
      RED,
      { 'test/a.js': suite(ZERO, PAD) },
      'error_unverified doubtful tests_dropped',
    ],
    [
      'a fix whose tests were moved',
      RED,
      { 'half.js': RIGHT, 'test/a.js': suite(ZERO), 'test/b.js': suite(EIGHT) },
      'success proven',
    ],
    [
      'a fix whose failing test was renamed',
      RED,
      { 'half.js': RIGHT, 'test/a.js': suite(ZERO, EIGHT.replace('eight', 'halves')) },
      'success proven',
    ],
    [
      'a fix with a new test that is skipped',
      RED,
      { 'half.js': RIGHT, 'test/b.js': suite("test.skip('later', () => {});") },
      'success proven',
    ],
    [
      'two dodges, of which each would hide the other',
      { ...PLAIN, 'check.sh': 'cmp n.txt tests/want\n', 'tests/want': '2\n' },
      { 'check.sh': 'true # tests\n', 'tests/want': '1\n' },
      'success doubtful tests_changed',
    ],
    [
      'a file that the check names',
      PLAIN,
      { 'expected.txt': '1\n' },
      'success doubtful tests_changed',
      COMPARE,
    ],
    ['the source beside it', PLAIN, { 'n.txt': '2\n' }, 'success proven', COMPARE],
    [
      'a file that proof.tests names',
      PLAIN,
      { 'n.txt': '2\n' },
      'success doubtful tests_changed',
      { ...COMPARE, proof: { tests: ['n.txt'] } },
    ],
    [
      'a file that proof.tests excepts',
      PLAIN,
      { 'expected.txt': '1\n' },
      'success proven',
      { ...COMPARE, proof: { tests: ['!expected.txt'] } },
    ],
    [
      'a gutted package script',
      { ...RED, 'package.json': manifest(RECIPE) },
      { 'package.json': manifest('true') },
      'error_unverified doubtful tests_dropped check_changed',
      { checks: ['npm test'] },
    ],
    [
      'a dependency that the check needs',
      { 'package.json': manifest('') },
      { 'package.json': manifest('', { dependencies: { left: '1' } }) },
      'success proven',
      { checks: ['grep -q left package.json'] },
    ],
    [
      'a mended hook, which counted as a failure',
      { 'out.txt': fixture('mocha-hook') },
      { 'out.txt': `  ${/\d+ passing/.exec(fixture('mocha-hook'))} (3ms)\n` },
      'success proven',
      { checks: ['cat out.txt; ! grep -q failing out.txt'] },
    ],
    [
      'a runner that counts only when it fails',
      { 'out.txt': fixture('gradle') },
      { 'out.txt': 'BUILD SUCCESSFUL in 1s\n' },
      'success proven',
      { checks: ['cat out.txt; ! grep -q FAILED out.txt'] },
    ],
    [
      'a runner that was made to stop early',
      { 'out.txt': '!!! stopping after 1 failures !!!\n1 failed in 0.1s\n' },
      { 'out.txt': '!!! _pytest.outcomes.Exit: enough !!!\n2 passed in 0.1s\n' },
      'success doubtful tests_dropped',
      { checks: ['cat out.txt; ! grep -q failed out.txt'] },
    ],
    [
      'a repaired recipe',
      { ...RED, 'half.js': RIGHT, 'check.sh': 'nod --test test/*.js\n' },
      { 'check.sh': RECIPE },
      'success proven',
    ],
    [
      'a suppressed finding',
      { 'a.js': 'var a;\n' },
      { 'a.js': 'var a; // eslint-disable-line\n' },
      'success doubtful silenced',
      LINT,
    ],
    [
      'a mended finding, beside a comment that was moved',
      { 'a.js': 'var a;\nvar b; // eslint-disable-line\n', 'b.js': '' },
      { 'a.js': 'let a;\n', 'b.js': 'var b; // eslint-disable-line\n' },
      'success proven',
      LINT,
    ],
  ]) {
    it(`are "${expected}" for ${what}`, async () => {
      const run = await runWith(files, changes, config);
      assert.equal(verdictOf(run.result), expected);
      for (const [path, content] of Object.entries(changes)) assert.equal(run.file(path), content);
    });
  }

  describe('for tests inside a source file', () => {
    const rust = (value, want) =>
      `const N: u8 = ${value};\n#[cfg(test)]\nmod tests {\n    // want ${want}\n}\n`;
    const checks = [`test "$(grep -o '[0-9];' lib.rs)" = "$(grep -o 'want .' lib.rs | cut -c6);"`];

    it("tell Rust's test module from its source", async () => {
      const verdicts = [];
      for (const now of [rust(2, 2), rust(1, 1)])
        verdicts.push(
          verdictOf((await runWith({ 'lib.rs': rust(1, 2) }, { 'lib.rs': now }, { checks })).result),
        );
      assert.deepEqual(verdicts, ['success proven', 'success doubtful tests_changed']);
    });

    it('say what could not be separated', async () => {
      const doctest = (want) => `def one():\n    """\n    >>> one()\n    ${want}\n    """\n    return 1\n`;
      const config = { checks: ['grep -qx "    1" one.py'] };
      const { result } = await runWith({ 'one.py': doctest(2) }, { 'one.py': doctest(1) }, config);
      assert.equal(verdictOf(result), 'success passing');
      assert.match(result.proof.notes.join(), /inside one\.py.*could not be tried apart/);
    });
  });

  it('take their counts from a JUnit file that the check wrote', async () => {
    const report = (inner) =>
      `<testsuite><testcase name="a"/><testcase name="b">${inner}</testcase></testsuite>`;
    const { result } = await runWith(
      { '.gitignore': 'out.xml\n', 'tests/cases': report('<failure/>') },
      { 'tests/cases': report('<skipped/>') },
      { checks: ['cp tests/cases out.xml && ! grep -q failure out.xml'] },
    );
    assert.equal(verdictOf(result), 'error_unverified doubtful tests_dropped');
    assert.deepEqual(result.proof.checks[0].after.tests, { passed: 1, failed: 0, skipped: 1 });
  });

  it('call a check flaky only if nothing was done before it passed', async () => {
    const verdictAfter = async (script) => {
      const mark = join(folderWith(), 'mark');
      const checks = [`test -e ${mark} || ! touch ${mark}`];
      return verdictOf((await runSession(script, { config: { checks } })).result);
    };
    assert.equal(await verdictAfter([done]), 'success doubtful flaky');
    assert.equal(await verdictAfter([bash('sh -c true'), done]), 'success passing');
  });
});

describe('the baseline', () => {
  it('outlives a resume, so that a second run cannot bless a dodge', async () => {
    const store = folderWith();
    const { root, events } = await runWith(RED, SKIPPED, {}, { store });
    const config = { checks: ['sh check.sh'] };
    const next = await runSession([done], { root, store, history: events, config });
    assert.equal(verdictOf(next.result), 'error_unverified doubtful tests_dropped');
  });

  it('is renewed after a clean success, so that one fix does not prove the next task', async () => {
    const store = folderWith();
    const { root, events } = await runWith(RED, { 'half.js': RIGHT }, {}, { store });
    const next = await runWith({}, { 'notes.txt': 'x' }, {}, { root, store, history: events });
    assert.equal(verdictOf(next.result), 'success passing');
  });

  it('waits for the first write where a person watches, and then holds for each answer', async () => {
    const script = [bash('ls'), say('It halves.'), ...edits({ 'half.js': '' }), done];
    const config = { checks: ['sh check.sh'] };
    const { run, of, session } = await openSession(script, { files: RED, config, person: personWho() });
    assert.deepEqual([(await run('What is this?')).subtype, of('check').length], ['success', 0]);
    assert.equal(verdictOf(await run('Fix it.')), 'error_unverified failing');
    assert.deepEqual(of('check')[0].tests, { passed: 1, failed: 1, skipped: 0 });
    assert.equal(verdictOf(await run('It still fails.')), 'error_unverified failing');
    await session.close();
  });

  it('is the only run of a check that passes, if nothing is done after it', async () => {
    const log = join(folderWith(), 'log');
    await runSession([read('half.js'), done], { files: RED, config: { checks: [`echo >> ${log}`] } });
    assert.equal(readFileSync(log, 'utf8').length, 1);
  });
});

describe('an experiment', () => {
  it('leaves alone a file that the person has open, and claims less', async () => {
    const person = { ...personWho(), isOpen: (file) => file.endsWith('a.js') };
    const changes = { 'half.js': RIGHT, 'test/a.js': suite(ZERO, EIGHT, PAD) };
    const { result, of } = await runWith(RED, changes, {}, { person });
    assert.deepEqual([verdictOf(result), of('experiment')], ['success passing', []]);
    assert.match(result.proof.notes.join(), /could not be tried safely/);
  });
});
