import assert from 'node:assert/strict';
import { fails, guardWith, play, ran, reads, refused, todos, word, writes } from '../support/guard';
import { times } from '../support/session';

const rotate = (count, ...steps) => times(count, (n) => steps[(n - 1) % steps.length]);
const page = (from, to) =>
  times(to - from + 1, (n) => `${from + n - 1}\trow ${word(from + n - 1)}`).join('\n');
const edit = (content, more) => writes('code', content, more);
const red = (output = 'Error: no proof') => fails('check', output);

const STUCK = {
  'one read': [times(40, () => reads('a')), 'cycle', 6],
  'two calls in turn': [rotate(40, ran('find a'), ran('find A', 'nothing')), 'cycle', 7],
  'eight calls in turn': [rotate(60, ...times(8, (n) => reads(word(n)))), 'cycle', 19],
  'one failure under new comments, times and pids': [
    times(40, (n) =>
      fails(`curl db # ${word(n)}`, `2026-01-01T10:00:${10 + n}Z [pid ${n * 97}] refused after ${n}ms`),
    ),
    'cycle',
    6,
  ],
  'a clock': [times(40, (n) => ran('status', `10:${10 + n}:00 pending`)), 'cycle', 6],
  'the same lines at shifted offsets': [
    times(40, (n) =>
      reads(
        'a',
        n === 1
          ? page(1, 99)
          : `${page(n, n + 9)}\n[Lines ${n}-${n + 9} of 200. Go on with offset ${n + 10}.]`,
        { args: { n } },
      ),
    ),
    'stall',
    17,
  ],
  'a counter that the result echoes': [
    times(40, (n) => ran(`curl index/x==1.${n} | tail`, `x==1.${n} is not on offer`)),
    'stall',
    17,
  ],
  'a counter whose error a pipe hides': [
    times(40, (n) => ran(`get x==1.${n} | tail`, `ERROR: no x==1.${n} (there are 0.2, 0.3, 0.4, 0.5)`)),
    'stall',
    9,
  ],
  'editing there and back, in new words each time': [
    times(20, (n) => [edit(n % 2 ? 'A' : 'B', { args: { n } }), red()]).flat(),
    /oscillation|cycle/,
    12,
  ],
  'new edits that push one error down the file': [
    times(30, (n) => [edit('more\n'.repeat(n)), red(`line ${n}: Error: no proof`)]).flat(),
    'stall',
    18,
  ],
  'a test run that only writes its log': [
    times(40, (n) => ran('check', 'meh', { workspace: `log ${n}` })),
    'cycle',
    14,
  ],
  'nothing but to-do lists': [times(40, todos), 'stall', 16],
  'a sleep too short to be a wait': [times(40, () => ran('sleep 0.1; status', 'pending')), 'cycle', 6],
  'waiting for over half an hour': [times(40, () => ran('sleep 600; status', 'pending')), 'cycle', 7],
  'polling every second for ever': [times(200, () => ran('sleep 1; status', 'pending')), 'cycle', 94],
};

const HEALTHY = {
  'paging through a file': times(60, (n) => reads('a', page(n * 10, n * 10 + 9), { args: { n } })),
  'paging by command': times(60, (n) => ran(`sed -n ${n * 10},${n * 10 + 9}p a`, page(n * 10, n * 10 + 9))),
  'reading many equal files': times(40, (n) => reads(word(n), '{}')),
  'polling a thing that advances': times(40, (n) => ran('status', `${n * 2}% done`)),
  'waiting between polls': times(40, () => fails('sleep 5; curl db', 'refused')),
  'waiting and polling in turns of their own': rotate(60, ran('sleep 5', ''), ran('status', 'pending')),
  'waiting for a job': times(10, () => ({
    tool: 'job',
    args: {},
    outcome: 'ok',
    output: 'running',
    seconds: 120,
  })),
  'eight fruitless searches': times(8, (n) => fails(`grep ${word(n)} a`, '', { exitCode: 1 })),
  'looking for nine programs': times(9, (n) => fails(`which ${word(n)}`, '', { exitCode: 1 })),
  'quiet commands that each make a file': times(60, (n) => ran(`touch ${n}`, '', { workspace: `w${n}` })),
  'checking eight files once more': rotate(16, ...times(8, (n) => reads(word(n)))),
  'edits with other failures each time': times(30, (n) => [edit(word(n)), red(`FAILED ${word(n)}`)]).flat(),
  'edits that bring a number nearer': times(30, (n) => [
    edit(word(n)),
    red(`AssertionError: score 0.${n + 10} is too low`),
  ]).flat(),
};

const SURVIVES = {
  'eight different fixes for one error': times(8, (n) => [edit(word(n)), red()]).flat(),
  'one stubborn error while other tests get fixed': times(30, (n) => [
    edit(word(n)),
    fails('npm test', `Error: stubborn\n\n.\n.\n  ${40 - n} passing\n  ${40 - n} failing`),
  ]).flat(),
  'probing for ten missing files': times(10, (n) =>
    reads(word(n), `${word(n)}: no such file`, { outcome: 'error' }),
  ),
  'heeding each reminder': times(9, (n) => [...times(3, () => reads(word(n))), edit(word(n))]).flat(),
  'going back to an earlier version eight times': times(8, (n) => [
    edit('base'),
    red(),
    edit(word(n)),
    red(`Error: ${word(n)}`),
  ]).flat(),
};

describe('a run that is stuck on', () => {
  for (const [what, [batches, rule, turn]] of Object.entries(STUCK)) {
    it(`${what} is warned twice and ends at turn ${turn}`, () => {
      const { halt, haltedAt, verdicts } = play(batches);
      assert.match(halt.rule, new RegExp(rule));
      assert.equal(haltedAt, turn);
      assert.ok(verdicts.slice(0, -1).filter(({ note }) => note).length >= 2);
    });
  }
});

describe('a healthy run', () => {
  for (const [what, batches] of Object.entries(HEALTHY))
    it(`hears nothing for ${what}`, () => assert.deepEqual(play(batches).findings, []));
  for (const [what, batches] of Object.entries(SURVIVES)) {
    it(`is at most reminded for ${what}`, () =>
      assert.deepEqual(
        play(batches).findings.filter(({ action }) => action !== 'remind'),
        [],
      ));
  }
});

describe('progress', () => {
  it('is never a refusal, however it is worded', () => {
    assert.ok(
      play(times(3, (n) => refused(ran(word(n)), 'hook', 'gate', word(n)))).verdicts.every(
        ({ progress }) => !progress,
      ),
    );
  });

  it('is another image under the same words', () => {
    const shot = (data) => ({
      tool: 'screenshot',
      args: {},
      outcome: 'ok',
      output: 'Taken.',
      images: [{ data }],
    });
    assert.deepEqual(play(['a', 'b', 'c', 'c'].map(shot)).progress, [true, true, true, false]);
  });

  it('is not a part of a file, or a short result, that was read 30,000 lines ago', () => {
    const others = times(60, (n) => reads(word(n), times(500, String).join('\n')));
    const notes = times(300, (n) => reads(`note ${n}`));
    const again = [reads('a', page(1, 300), { args: { path: 'a', limit: 300 } }), reads('b'), reads('c')];
    const { progress } = play([
      reads('a', page(1, 400)),
      reads('b'),
      others,
      notes,
      notes.map(({ path }) => reads(`${path}.md`)),
      ...again,
    ]);
    assert.deepEqual(progress.slice(-3), [false, false, true]);
  });

  it('is no failed read that only echoes its path', () => {
    const gone = (n) => reads(word(n), `${word(n)} is gone`, { outcome: 'error' });
    assert.equal(play(times(2, gone)).verdicts[1].progress, false);
  });

  it('is an echo in a result of over 2,000 characters', () => {
    const second = (length) =>
      play(times(2, (n) => ran(`cat ${word(n)}`, word(n).padEnd(length, '.')))).verdicts[1].progress;
    assert.deepEqual([2000, 2001].map(second), [false, true]);
  });

  it('need never have come for a finding to say what was spent', () => {
    assert.deepEqual(play(times(10, todos)).findings[0].spent, {
      turns: 10,
      tokens: undefined,
      cost: undefined,
    });
  });

  it('is what a finding counts its spend from', () => {
    const guard = guardWith();
    const { findings } = times(3, () =>
      guard.take([reads('a')], { usage: { input_tokens: 900, output_tokens: 100 }, cost_usd: 0.25 }),
    ).at(-1);
    assert.deepEqual(findings[0].spent, { turns: 2, tokens: 2000, cost: 0.5 });
    assert.match(
      findings[0].message,
      /\(turns 1-3\)\. Spent since the last progress: 2 turns, 2000 tokens, \$0\.5000\.$/,
    );
  });
});

describe('the frugal preset', () => {
  const frugally = (batches) => play(batches, guardWith({ preset: 'frugal' })).haltedAt;

  it('ends a stall sooner', () => assert.equal(frugally(STUCK['nothing but to-do lists'][0]), 12));
  it('also ends a long run of ever new errors', () =>
    assert.equal(frugally(HEALTHY['edits with other failures each time']), 31));
});

describe('a turn that only keeps the books', () => {
  for (const [what, steps, expected] of [
    ['to-do updates', [todos(1), todos(2)], true],
    ['an update beside a read', [todos(), reads('a')], false],
    ['no call', [], false],
  ]) {
    it(`is ${expected ? '' : 'not '}one of ${what}`, () => {
      assert.equal(guardWith().take(steps).onlyBookkeeping, expected);
    });
  }
});
