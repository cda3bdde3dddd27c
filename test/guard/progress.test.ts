import assert from 'node:assert/strict';
import { announcesAction, ChantWatch, withoutChant } from '../../shared/guard/chanting';
import { Replay } from '../../shared/guard/replay';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { failingTests } from '../../shared/guard/tests';
import { fails, guardWith, play, ran, reads, refused, times, todos, writes } from '../support/guard';

/** A different word for each number, since a counter would be taken for noise or an echo. */
const word = (n) =>
  [...String(n)]
    .map((digit) => 'klmnpqrstv'[digit])
    .join('a')
    .padEnd(4, 'o');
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
    times(40, (n) => ran(`get x==1.${n} | tail`, `x==1.${n} is not on offer`)),
    'stall',
    17,
  ],
  'a counter whose error a pipe hides': [
    times(40, (n) => ran(`get x==1.${n} | tail`, `ERROR: no x==1.${n} (there are 0.2, 0.3, 0.4, 0.5)`)),
    'stall',
    12,
  ],
  'editing there and back, in new words each time': [
    times(20, (n) => [edit(n % 2 ? 'A' : 'B', { args: { n } }), red()]).flat(),
    /oscillation|cycle/,
    12,
  ],
  'new edits that meet one error, wherever it lies': [
    times(30, (n) => [edit(word(n)), red(`line ${n}: Error: no proof`)]).flat(),
    'stall',
    24,
  ],
  'a test run that only writes its log': [
    times(40, (n) => ran('check', 'meh', { workspace: `log ${n}` })),
    'cycle',
    15,
  ],
  'nothing but to-do lists': [times(40, todos), 'stall', 16],
  'a sleep too short to be a wait': [times(40, () => ran('sleep 0.1; status', 'pending')), 'cycle', 6],
  'waiting for over half an hour': [times(40, () => ran('sleep 600; status', 'pending')), 'cycle', 8],
  'polling every second for ever': [times(200, () => ran('sleep 1; status', 'pending')), 'cycle', 95],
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
    role: 'wait',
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
  'going back to an earlier version now and then': times(9, (n) => [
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

  for (const noise of [
    (n) => `Done in ${n}.5s`,
    (n) => `took ${n} ms`,
    (n) => `attempt ${n}`,
    (n) => `listening on localhost:${4000 + n}`,
    (n) => `at 0x7f00ab${10 + n}`,
    (n) => `in /tmp/tmp${word(n)}x_1/a.py`,
    (n) => `in /tmp/build-Ab${n}xyz/a`,
    (n) => `I0000 00:00:177000000${n}.5   ${n}1 init`,
    (n) => `id ${n}a2b3c4d-0000-4000-8000-00000000000${n}`,
    (n) => `fine\n[loop guard] said ${n} times`,
  ]) {
    it(`is not the noise in "${noise(1).split('\n').at(-1)}"`, () =>
      assert.equal(play(times(2, (n) => ran('x', noise(n)))).verdicts[1].progress, false));
  }

  for (const meaning of [
    (n) => `${n} failing`,
    (n) => `offset ${n}00`,
    (n) => `${n}0%`,
    (n) => `copied ${n} of 9`,
  ]) {
    it(`is the number in "${meaning(1)}"`, () =>
      assert.equal(play(times(2, (n) => ran('x', meaning(n)))).verdicts[1].progress, true));
  }

  it('allows one look again after a compaction, but not after every one', () => {
    const all = times(6, (n) => reads(word(n)));
    const { guard } = play([...all, ...all]);
    const again = () => (guard.compacted(), play(all, guard, 20 + guard.state.spent.turns));
    assert.deepEqual(again().findings, []);
    assert.equal(again().halt.rule, 'cycle');
  });

  it('is what a finding counts its spend from', () => {
    const guard = guardWith();
    const { findings } = times(3, (turn) =>
      guard.observe({ turn, steps: [reads('a')], tokens: 1000, cost: 0.25 }),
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

  it('ends a loop sooner', () => assert.equal(frugally(STUCK['one read'][0]), 5));
  it('also ends a long run of ever new errors', () =>
    assert.equal(frugally(HEALTHY['edits with other failures each time']), 26));
});

describe('failing tests', () => {
  for (const [runner, output, count] of [
    ['mocha', '  12 passing (40ms)\n  7 failing\n\n  1) a', 7],
    ['mocha', '  12 passing (40ms)', 0],
    ['jest', 'Test Suites: 1 failed, 1 total\nTests:       4 failed, 3 passed, 7 total', 4],
    ['vitest', ' Test Files  1 failed (1)\n      Tests  2 failed | 5 passed (7)', 2],
    ['node:test', '# pass 3\n# fail 1', 1],
    ['node:test', 'ℹ pass 3\nℹ fail 0', 0],
    ['pytest', '===== 3 failed, 9 passed in 0.12s =====', 3],
    ['pytest -q', '9 passed in 0.12s', 0],
    ['go', '--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/sub (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL', 2],
    ['go', 'ok  \texample/a\t0.01s', 0],
    [
      'cargo',
      'test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: FAILED. 1 passed; 5 failed; 0 ignored',
      5,
    ],
    ['tsc', 'a.ts(1,1): error TS2304: x\nb.ts(2,1): error TS2304: y', 2],
    ['tsc --pretty', 'Found 6 errors in 2 files.', 6],
    ['no runner', 'The upload failed.', undefined],
  ]) {
    it(`of ${runner}: ${count}`, () => assert.equal(failingTests(output), count));
  }

  it('reach the verdict', () => {
    assert.deepEqual(
      play([fails('npm test', '  7 failing'), reads('a'), fails('npm test', '  4 failing')]).verdicts.map(
        (v) => v.failingTests,
      ),
      [7, 7, 4],
    );
  });
});

describe('a chant', () => {
  const cutAt = (pieces) => {
    const watch = new ChantWatch();
    return pieces.findIndex((piece) => watch.hears(piece));
  };

  it('is cut within some forty sentences, and trimmed to one', () => {
    const pieces = ['Let us see. ', ...times(500, () => 'I will look at it again. ')];
    assert.ok(cutAt(pieces) > 5 && cutAt(pieces) < 65);
    assert.match(withoutChant(pieces.slice(0, 66).join('')), /^Let us see\. I will look at it again…$/);
  });

  it('is heard in a paragraph, in any script, and in the end even in data', () => {
    for (const unit of [times(60, word).join(' '), '我再看一次这个文件。', '0, '])
      assert.ok(cutAt(times(10_000, () => unit)) > 0, unit);
  });

  for (const [what, pieces] of Object.entries({
    'a divider': times(600, () => '-'),
    'a table': times(200, () => '| yes | yes | not on this platform |\n'),
    'code in a fence': ['```\n', ...times(200, () => 'print hello world\n')],
    'a long list': times(2000, (n) => `Item ${word(n)} is as it should be. `),
  })) {
    it(`is not ${what}`, () => assert.equal(cutAt(pieces), -1));
  }

  for (const [text, announces] of [
    ['Let me check the config.', true],
    ['The bug is in a.js. I will now edit a.js:', true],
    ["Next, I'll run the tests...", true],
    ['Done. Let me know if you need more.', false],
    ["I'll add tests if you want.", false],
    ["I'll leave the rest to you.", false],
    ['Let me check. It is fine.', false],
    ['Shall I run it?', false],
  ]) {
    it(`"${text}" ${announces ? 'announces' : 'does not announce'} an action`, () =>
      assert.equal(announcesAction(text), announces));
  }
});

describe('a replay', () => {
  const step = (tool, args, output = '') => ({ ...callOf(tool, args), outcome: 'ok', output });
  function stoppedAt(turns) {
    const replay = new Replay(DEFAULT_GUARD);
    for (const turn of turns) replay.next(Array.isArray(turn) ? { steps: turn } : turn);
    return replay.stoppedAt;
  }
  const heredoc = (text) => [step('Bash', { command: `cat > a <<E\n${text}\nE` })];

  it('takes a new write for progress and the same write for none', () => {
    assert.deepEqual(
      [stoppedAt(times(40, (n) => heredoc(word(n)))), stoppedAt(times(40, () => heredoc('x')))],
      [undefined, 6],
    );
    assert.equal(
      stoppedAt(times(40, (n) => [step('Edit', { file_path: 'a', new_string: word(n) }, 'ok')])),
      undefined,
    );
  });

  it('bears nine replies without a call, but not ten', () => {
    assert.deepEqual([stoppedAt(times(9, () => [])), stoppedAt(times(12, () => []))], [undefined, 10]);
  });

  it("starts again at a person's message", () => {
    assert.equal(
      stoppedAt(times(40, (n) => ({ steps: heredoc('x'), afterMessage: n % 4 === 0 }))),
      undefined,
    );
  });

  it("knows other agents' tools", () => {
    const roleOf = (tool, args) => Object.values(callOf(tool, args)).slice(2);
    assert.deepEqual(roleOf('shell', { command: ['bash', '-lc', 'ls'] }), ['command', 'ls']);
    assert.deepEqual(roleOf('str_replace_editor', { command: 'view', path: 'a' }), ['read', 'a']);
    assert.deepEqual(roleOf('replace', { file_path: 'a' }), ['write', 'a']);
    assert.deepEqual(roleOf('browse', null), ['other', undefined]);
  });
});
