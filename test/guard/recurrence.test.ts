import assert from 'node:assert/strict';
import { WARNING_TURNS } from '../../shared/guard/presets';
import {
  fails,
  FIXED,
  FIXED_FRUGAL,
  guardWith,
  play,
  ran,
  reads,
  refused,
  word,
  writes,
} from '../support/guard';
import { times } from '../support/session';

const old = fails('check', 'Error: no proof');
const fresh = (n) => fails('check', `Error: ${word(n)}`);
const edit = (n) => writes('a', word(n));
const tests = (failing) => fails('npm test', `${failing} failing`);
const advised = (batches, preset = 'default') => play(batches, guardWith({ mode: 'advise', preset }));

const { repeats, failures } = { ...FIXED_FRUGAL, repeats: FIXED.repeats };

describe('the count of turns that meet a known error', () => {
  for (const [what, batches, count] of [
    ['rises with each', [old, old, old], 2],
    ['leaves out a new error', [old, fresh(1)], 0],
    ['takes in a turn that also has a success', [old, [old, ran('true', '')]], 1],
    ['takes one error twice in a turn for one', [[old, old]], 0],
    ['takes in an error that a pipe hides', times(2, () => ran('make | tail', 'Error: x')), 1],
    ['leaves out an error in a file that is read', times(2, () => reads('log', 'Error: x')), 0],
    ['takes in a read that fails', times(2, () => reads('a', 'gone', { outcome: 'error' })), 1],
    ['leaves out refusals', times(2, () => refused(old)), 0],
    ['leaves out waiting', times(3, () => fails('sleep 5; check')), 0],
    ['stays after a read or an edit', [old, old, reads('a'), edit(1)], 1],
    ['stays for 24 turns', [old, old, ...times(24, (n) => reads(word(n)))], 1],
    ['is forgiven after 25', [old, old, ...times(25, (n) => reads(word(n)))], 0],
    ['is cleared when fewer tests fail than ever', [tests(3), old, old, tests(2)], 0],
    ['is not cleared when as many fail', [tests(3), tests(3)], 1],
    ['is not cleared by a way back from worse', [old, old, tests(2), tests(5), tests(3)], 1],
    ['is cleared when all tests pass', [old, old, ran('npm test', '3 passing (1ms)')], 0],
    [
      'is cleared by fewer failures after all had passed',
      [ran('npm test', '3 passing (1ms)'), tests(3), old, old, tests(2)],
      0,
    ],
    ['is cleared when the failing command succeeds', [old, old, ran('check')], 0],
    [
      'stays when an edit that had failed succeeds',
      [old, old, { ...edit(1), outcome: 'error', workspace: undefined }, edit(2)],
      1,
    ],
    [
      'takes in an error that is met again after others',
      [old, fresh(1), ran('ls'), fails('make', 'Error: x'), old],
      1,
    ],
    ['is cleared when a person goes on', [old, old, (guard) => guard.tell('feedback', { on: 'pause' })], 0],
  ]) {
    it(what, () => {
      // With no limit on turns with nothing new, the counter shown is that of errors, unless there are none.
      const limits = { ...FIXED, stall: Infinity };
      const { guard } = play(batches, guardWith({ mode: 'advise' }, { limits }));
      const shown = guard.counters().find(({ rule }) => rule === 'stall');
      assert.equal(shown.threshold === repeats ? shown.count : 0, count);
    });
  }
});

describe('once errors keep coming', () => {
  const isProgress = (before, preset) => (batch) => advised([...before, batch], preset).progress.at(-1);

  it('neither an edit, a new command nor a known error in new words is progress', () => {
    const reworded = fails('check', 'again\n.\n.\n.\nError: no proof');
    const known = fails('check', '.\n.\n.\nError: no proof');
    const after = (count) => isProgress(times(count + 1, () => known));
    const near = repeats - WARNING_TURNS;
    assert.deepEqual([after(near - 1)(edit(1)), after(near - 2)(reworded)], [true, true]);
    assert.deepEqual([edit(1), ran('make clean', ''), reworded, fresh(1), reads('a')].map(after(near)), [
      false,
      false,
      false,
      true,
      true,
    ]);
  });

  it('the frugal preset takes neither an edit nor a new error for progress', () => {
    const after = (count) =>
      isProgress(
        times(count, (n) => fails(word(n), `Error: ${word(n)} ${word(n + 50)}`)),
        'frugal',
      );
    const near = failures - WARNING_TURNS;
    assert.equal(after(near - 1)(edit(1)), true);
    assert.deepEqual([edit(1), fresh(99), reads('a')].map(after(near)), [false, false, true]);
  });

  it('the frugal preset counts neither refusals nor replies without calls among them', () => {
    const after = (batch) =>
      isProgress(
        times(failures, () => batch),
        'frugal',
      )(edit(1));
    assert.deepEqual([refused(old), []].map(after), [true, true]);
  });

  it('a turn that learns something beside the known error hears nothing of it', () => {
    assert.equal(
      advised([...times(10, () => old), [old, reads('a')]])
        .turnsOf('stall')
        .includes(11),
      false,
    );
  });

  it('edits that keep failing one declared check stop counting as progress', () => {
    const checked = (passed) => (guard) =>
      guard.tell('check', { command: 'check', passed, output: 'Error: no proof' });
    const run = (passed) => play(times(12, (n) => [edit(n), checked(passed)]).flat()).progress;
    assert.deepEqual(
      [run(false).indexOf(false), run(true).indexOf(false)],
      [repeats - WARNING_TURNS + 1, -1],
    );
  });
});

describe('one error after each edit', () => {
  const at = (line) => fails('check', `a.v:${line}: Error: no proof`);
  const replaces = (n, added) => ({
    ...edit(n),
    tool: 'edit_file',
    args: { path: 'a', old_string: word(n), new_string: `${word(n + 1)}${'\n'.repeat(added)}` },
  });
  const lap = (make) => play(times(30, make).flat());

  for (const [what, make] of [
    ['moves down the file', (n) => [replaces(n, 0), at(10 * n)]],
    ['moves up the file', (n) => [edit(n), at(900 - 10 * n)]],
    ['moves further than added lines push it', (n) => [replaces(n, 3), at(4 * n)]],
    ['was there before the work, which reaches new files', (n) => [old, writes(word(n), 'x')]],
    ['was there after the first edit, and the work reaches new files', (n) => [writes(word(n), 'x'), old]],
    ['was there before commands wrote new files', (n) => [old, ran(`echo x > ${word(n)}.txt`, '')]],
  ]) {
    it(`is no loop if it ${what}`, () => assert.deepEqual(lap(make).findings, []));
  }

  for (const [what, make] of [
    ['stays where it is', (n) => [replaces(n, 0), at(10)]],
    ['is pushed down by added lines', (n) => [replaces(n, 3), at(3 * n)]],
    ['is pushed down by a file that is written longer', (n) => [writes('a', 'x\n'.repeat(3 * n)), at(3 * n)]],
    ['goes to and fro', (n) => [replaces(n, 0), at(n % 2 ? 10 : 50)]],
    ['was there before the work, which stays in two files', (n) => [old, writes(word(n % 2), word(n))]],
    ['came with the work, wherever that goes on', (n) => [writes(word(n), 'x'), ...(n > 1 ? [old] : [])]],
  ]) {
    it(`is a loop if it ${what}`, () => assert.equal(lap(make).halt?.ending, 'error_stuck'));
  }
});

describe('a log with ERROR on each page', () => {
  const page = (n, from) =>
    ran(
      `sed -n ${n}p log`,
      `${times(12, (line) => `served ${word(from + line)}`).join('\n')}\n.\n.\n.\nERROR: timeout`,
    );

  it('may be paged through', () => assert.deepEqual(play(times(40, (n) => page(n, n * 12))).findings, []));

  it('is the same error again where the pages hardly differ', () =>
    assert.equal(play(times(40, (n) => page(n, n))).halt?.rule, 'stall'));
});
