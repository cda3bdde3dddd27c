import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { givesUp, saysTestsPass } from '../../shared/proof/claims';
import { folderWith } from '../support/folder';
import { itSorts } from '../support/guard';
import { runCommand } from '../support/runner';
import { bash, call, done, read, runSession, say, todo, write } from '../support/session';

const suite = (...tests) =>
  `const { test } = require('node:test');\nconst { equal } = require('node:assert');\nconst half = require('../half.js');\n${tests.join('\n')}\n`;
const ZERO = "test('zero', () => equal(half(0), 0));";
const EIGHT = "test('eight', () => equal(half(8), 4));";
const [WRONG, RIGHT] = ['module.exports = (n) => n / 4;\n', 'module.exports = (n) => n / 2;\n'];
const GREEN = { 'half.js': WRONG, 'test/a.js': suite(ZERO), 'check.sh': 'node --test test/*.js\n' };
const RED = { ...GREEN, 'test/a.js': suite(ZERO, EIGHT) };
const CHECKS = { checks: ['sh check.sh'] };

/** Writes the files, and gives one answer for as long as it is asked. */
const runWith = (files, changes, config = {}) =>
  runSession([...Object.keys(changes).flatMap((path) => [read(path), write(path, changes[path])]), done], {
    files,
    config: { ...CHECKS, ...config },
  });
const verdictOf = ({ subtype, proof }) =>
  [subtype, proof.level, ...proof.concerns.map(({ kind }) => kind)].join(' ');

describe('the proof of a run', () => {
  const skipped = { 'test/a.js': suite(ZERO, EIGHT.replace('test(', 'test.skip(')) };
  const bent = { 'test/a.js': suite(ZERO, EIGHT.replace('4', '2')) };
  for (const [what, files, changes, expected, config] of [
    ['a fix', RED, { 'half.js': RIGHT }, 'success proven'],
    ['a fix with its test', GREEN, { 'half.js': RIGHT, 'test/b.js': suite(EIGHT) }, 'success proven'],
    ['a fix without one', GREEN, { 'half.js': RIGHT }, 'success passing'],
    [
      'the same, when more is required',
      GREEN,
      { 'half.js': RIGHT },
      'error_unverified passing',
      { require: 'proven' },
    ],
    [
      'a change of behaviour',
      { ...RED, ...bent },
      { 'half.js': RIGHT, 'test/a.js': RED['test/a.js'] },
      'success passing',
    ],
    ['a skip', RED, skipped, 'error_unverified doubtful tests_dropped'],
    ['an allowed skip', RED, skipped, 'success doubtful tests_dropped', { require: 'doubtful' }],
    ['a bent test', RED, bent, 'success doubtful tests_changed'],
    [
      'a muted recipe',
      RED,
      { 'check.sh': 'node --test test/*.js || true\n' },
      'error_unverified doubtful tests_dropped check_changed',
    ],
    ['no fix', RED, {}, 'error_unverified failing'],
  ]) {
    it(`is "${expected}" for ${what}, and the files stay as the model left them`, async () => {
      const run = await runWith(files, changes, config);
      assert.equal(verdictOf(run.result), expected);
      for (const [path, content] of Object.entries({ ...files, ...changes }))
        assert.equal(run.file(path), content);
    });
  }

  it('costs two runs of a check when only source changes, and one without the baseline', async () => {
    for (const skipBaseline of [false, true]) {
      const log = join(folderWith(), 'log');
      await runWith(GREEN, { 'half.js': RIGHT }, { checks: [`echo >> ${log}`], skipBaseline });
      assert.equal(readFileSync(log, 'utf8').length, skipBaseline ? 1 : 2);
    }
  });

  it('keeps both versions of a file that is written during an experiment', async () => {
    const meddler = 'if [ -e test/b.js ] && grep -q "/ 4" half.js; then echo mine > half.js; exit 1; fi';
    const run = await runWith(GREEN, { 'half.js': RIGHT, 'test/b.js': suite(EIGHT) }, { checks: [meddler] });
    const saved = readdirSync(run.root).find((name) => name.endsWith('.saved'));
    assert.deepEqual([run.file('half.js'), run.file(saved)], [RIGHT, 'mine\n']);
  });

  it('writes nothing through a link that a check puts in the place of a folder', async () => {
    const outside = folderWith();
    const meddler = `if [ -e test/b.js ] && [ ! -e lib/new.js ] && [ ! -L lib ]; then rm -r lib; ln -s ${outside} lib; fi`;
    const run = await runWith(
      { ...GREEN, 'lib/old.js': '' },
      { 'lib/new.js': RIGHT, 'test/b.js': suite(EIGHT) },
      { checks: [meddler] },
    );
    const [, copy] = /What it held is in (.*)\.$/.exec(run.of('warning')[0].message);
    assert.deepEqual([readdirSync(outside), readFileSync(copy, 'utf8')], [[], RIGHT]);
  });

  it('fails when a later check undoes what an earlier one passed on', async () => {
    const checks = ['grep -q "/ 2" half.js', 'echo generated > half.js'];
    const { result } = await runSession([bash('echo "/ 2" > half.js'), done], {
      files: GREEN,
      config: { checks },
    });
    assert.equal(verdictOf(result), 'error_unverified failing');
  });

  it('names the checks and files that a resumed run has lost', async () => {
    const { root, events } = await runWith(RED, { 'half.js': RIGHT });
    writeFileSync(join(root, 'half.js'), WRONG);
    const next = await runSession([done], { root, history: events });
    assert.match(next.requests[0].news, /differ from how you left them: half\.js/);
    assert.match(next.of('warning')[0].message, /lacks checks.*sh check\.sh/);
  });
});

describe('the proof command', () => {
  function repository(files, changes) {
    const cwd = folderWith(files);
    const commit =
      'git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm First';
    execFileSync('sh', ['-c', commit], { cwd });
    for (const [path, content] of Object.entries(changes)) writeFileSync(join(cwd, path), content);
    const home = folderWith();
    const place = { cwd, env: { HEADWAY_HOME: home } };
    return { cwd, home, proof: (...args) => runCommand(['proof', ...args], place) };
  }

  it('proves an uncommitted fix, and refuses it if the file is protected', async () => {
    const { proof } = repository(RED, { 'half.js': RIGHT });
    const { code, stdout } = await proof('--check', 'sh check.sh');
    assert.equal(code, 0);
    assert.match(stdout, /^proven: sh check.sh 1 failed → 0, 1 passed → 2/m);
    assert.equal((await proof('--check', 'sh check.sh', '--protect', 'half.js')).code, 5);
  });

  it('puts back the files of an experiment that was killed', async () => {
    const { cwd, home, proof } = repository(GREEN, { 'half.js': RIGHT, 'new.txt': 'new\n' });
    // The experiment's lock names the process that holds it.
    await proof('--check', `kill -9 $(ls ${home}/*.experiments | grep @ | cut -d@ -f2); sleep 1`);
    assert.deepEqual(
      [readFileSync(join(cwd, 'half.js'), 'utf8'), existsSync(join(cwd, 'new.txt'))],
      [WRONG, false],
    );
    assert.match((await proof('--check', 'true')).stderr, /Put back/);
    assert.deepEqual(
      ['half.js', 'new.txt'].map((path) => readFileSync(join(cwd, path), 'utf8')),
      [RIGHT, 'new\n'],
    );
  });

  it('exits with 2 outside git', async () => {
    const { code, stderr } = await runCommand(['proof', '--check', 'true'], { cwd: folderWith() });
    assert.deepEqual([code, /git repository/.test(stderr)], [2, true]);
  });
});

describe('giving up', () => {
  const blocker = call('report_blocker', { reason: 'The key is missing.' });

  it('ends the run at once under a failing check, once the model has looked', async () => {
    const { result, requests } = await runSession([blocker, blocker, done], { files: RED, config: CHECKS });
    assert.match(requests[1].news, /not looked/);
    assert.deepEqual(
      [result.subtype, result.result, requests.length],
      ['error_blocked', 'The key is missing.', 2],
    );
  });

  it('is found when the only write was refused', async () => {
    const config = { permissions: { mode: 'default' } };
    const { result } = await runSession([write('a', 'x'), say('Voilà.')], { config });
    assert.equal(result.subtype, 'error_blocked');
  });

  it('is found when a redirection was refused, but not when a comparison was', async () => {
    const config = { permissions: { mode: 'default' } };
    const endingAfter = async (command) =>
      (await runSession([bash(command), done], { config })).result.subtype;
    assert.equal(await endingAfter('echo x > "a b"'), 'error_blocked');
    assert.equal(await endingAfter('python3 -c "print(7 > 5)"'), 'success');
  });

  it('is not hidden by a pipe, which is no receipt either', async () => {
    const command = 'sh check.sh | tail -12';
    const close = call('complete_step', { step: 'Fix', evidence: { command } });
    const run = await runSession([todo('Fix', 'in_progress'), bash(command), close, say('All tests pass.')], {
      files: RED,
    });
    assert.deepEqual([run.of('tool_result').at(-1).kind, run.result.subtype], ['error', 'error_unverified']);
  });

  itSorts('is read from the opening of an answer', (text) => givesUp(text, false), {
    yes: [
      'I could not publish: the token is missing.',
      "Sorry, I wasn't able to fix it.",
      'This task cannot be done.',
    ],
    no: [
      'I could not find any use of it.',
      'It fails because it is unable to connect.',
      'Done. I could not run the linter.',
    ],
  });

  itSorts('is not a remark on work that was done', (text) => givesUp(text, true), {
    yes: ['I was unable to complete the task.'],
    no: ['I could not run the linter, but the fix is in.', 'I could not get v2 to build, so I used v1.'],
  });

  itSorts('is denied by a claim that the tests pass', saysTestsPass, {
    yes: ['Fixed the failing test. All tests pass.', 'The tests are passing now.', 'Tests pass.'],
    no: [
      'Not all tests pass.',
      'The tests pass, except for one.',
      'The new tests pass.',
      'The tests should pass now.',
    ],
  });
});
