import assert from 'node:assert/strict';
import { hash } from '../../shared/guard/keys';
import { fails, play, ran, word, writes } from '../support/guard';
import { times } from '../support/session';

const random = (n) => hash(`seed ${n}`) >>> 0;
const polls = (output, count = 40) => times(count, (n) => ran('status', output(n)));
const rotated = (lines, n) =>
  [...lines.slice(n % lines.length), ...lines.slice(0, n % lines.length)].join('\n');
const JITTER = [52, 47, 55, 41, 58, 44, 51, 43, 57, 46];

const STUCK = {
  'a hexadecimal id': polls((n) => `pending, trace ${random(n).toString(16)}7f`),
  'an id in base 36': polls((n) => `pending (ref_9${random(n).toString(36)}x1y)`),
  'an id of letters alone': polls((n) => `pending, token aQZ${word(n)}`),
  'a serial number': polls((n) => `pending, request ${1000 + n}`),
  'a process id beside a log level': polls((n) => `INFO ${4000 + n} pending`),
  'a rising uptime': polls((n) => `pending, uptime: ${n * 7}`),
  'the order of its lines': polls((n) =>
    rotated(
      times(9, (line) => `${word(line)} is down`),
      n,
    ),
  ),
  'a number that jitters': polls((n) => `pending, load ${JITTER[n % 10]}.${n}`),
  'a made-up name in an error': times(40, (n) => fails('deploy', `Error: pod ${word(n)} is not ready`)),
};

const HEALTHY = {
  'a count that rises': polls((n) => `${n * 3} rows copied`),
  'a small count beside a log level': polls((n) => `INFO ${n} rows copied`),
  'a count that falls': polls((n) => `${500 - n} left`),
  'a fraction of a whole': polls((n) => `step ${n}/90`),
  'a decimal that falls': polls((n) => `loss 0.${99 - n}`),
  'a count beside an id and jitter': polls(
    (n) => `${n} done, load ${JITTER[n % 10]}, trace a1b${random(n)}c`,
  ),
  'a percentage that starts again': polls((n) => `building ${(n % 10) * 10}%`),
  'a count that rests now and then': polls((n) => `${n - Math.floor(n / 3)} rows copied`),
  'a count in an error': times(40, (n) => fails('ready', `Error: only ${n} of 90 replicas are up`)),
  'new words': polls((n) => `now at ${word(n)}`),
  'more lines each time': polls((n) => times(n, (line) => `a1b${random(line)}c`).join('\n')),
};

describe('one call whose result differs only by', () => {
  for (const [what, batches] of Object.entries(STUCK)) {
    it(`${what} is a loop`, () => {
      const { halt, haltedAt } = play(batches);
      assert.equal(halt?.ending, 'error_stuck');
      assert.ok(haltedAt <= 9, `ended at turn ${haltedAt}`);
    });
  }
  for (const [what, batches] of Object.entries(HEALTHY)) {
    it(`${what} is no loop`, () => {
      const { findings } = play(batches);
      assert.deepEqual(
        findings.filter(({ action, turn }) => action !== 'remind' || turn > 3),
        [],
      );
    });
  }
});

describe('a value that differs from the last run', () => {
  const measure = (n, more) => ran('measure', `score ${JITTER[n % 10]}.${n}, run a1b${n}c`, more);
  const digest = (n, more) => ran('digest', `a1b${random(n)}c`, more);
  const isNews = (between, last = digest(4)) =>
    play([digest(1), digest(2), digest(3), ...between, last]).progress.at(-1);

  for (const [what, between, expected] of [
    ['nothing', [], false],
    ['a look', [ran('ls')], false],
    ['an edit', [writes('a', 'x')], true],
    ['an action', [ran('restart db', '')], true],
  ]) {
    it(`is ${expected ? 'news' : 'noise'} after ${what}`, () => assert.equal(isNews(between), expected));
  }

  it('is news with another exit code', () => {
    const failed = (n, exitCode) => fails('deploy', `Error: pod ${word(n)}`, { exitCode });
    const last = (code) => play([failed(1, 2), failed(2, 2), failed(3, code)]).progress[2];
    assert.deepEqual([last(2), last(3)], [false, true]);
  });

  it('is news in a result of over 100 values or 20,000 characters', () => {
    const last = (rest) => play(polls((n) => `a1b${random(n)}c ${rest}`, 3)).progress[2];
    assert.deepEqual(['1 '.repeat(99), '1 '.repeat(100), 'x'.repeat(19_900), 'x'.repeat(20_000)].map(last), [
      false,
      true,
      false,
      true,
    ]);
  });

  it('lets tuning go on, by edits or by commands', () => {
    for (const change of [(n) => writes('a', word(n)), (n) => ran(`config set ${word(n)}`, '')])
      assert.deepEqual(play(times(30, (n) => [change(n), measure(n)]).flat()).findings, []);
  });

  it('is noise when the only change is the log that the call itself writes', () => {
    assert.equal(play(times(40, (n) => digest(n, { workspace: `log ${n}` }))).halt?.rule, 'cycle');
  });
});
