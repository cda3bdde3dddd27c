import assert from 'node:assert/strict';
import { emptyLedger, recordCommand } from '../../shared/proof/receipts';
import { fails, guardWith, missing, play, ran, reads, refused, times, todos, writes } from '../support/guard';

const open = [{ content: 'Ship it', status: 'in_progress' }];
const facts = (more = {}) => ({
  unmet: [],
  checked: false,
  wrote: true,
  todos: [],
  ledger: emptyLedger(),
  ...more,
});
const outcome = (judgement) => judgement.ending ?? judgement.verdict;
const answers = (count, guard, more) => times(count, () => outcome(guard.judge(facts(more))));
const failing = { unmet: ['The check fails'], checked: true };

describe('readiness', () => {
  for (const mode of ['enforce', 'advise', 'off']) {
    it(`sends a failing check back twice and then ends the run (${mode})`, () => {
      assert.deepEqual(answers(3, guardWith({ mode }), { ...failing, wrote: false }), [
        'send_back',
        'send_back',
        'error_unverified',
      ]);
    });
  }

  it('counts again after progress, but not after bookkeeping', () => {
    const guard = guardWith();
    answers(2, guard, failing);
    play([writes('a', 'x')], guard);
    assert.deepEqual(answers(2, guard, failing), ['send_back', 'send_back']);
    play([todos(1)], guard);
    assert.deepEqual(answers(1, guard, failing), ['error_unverified']);
  });

  it('is bounded even if something new happens between all answers', () => {
    const guard = guardWith();
    const outcomes = times(26, (n) => answers(1, play([reads(`f${n}`)], guard).guard, failing)[0]);
    assert.equal(outcomes.indexOf('error_unverified'), 25);
  });

  for (const [what, more, host, settings, expected] of [
    ['an open item after a write', { todos: open }, {}, {}, 'send_back'],
    [
      'an item marked done without evidence',
      { todos: [{ content: 'a', status: 'completed' }] },
      {},
      {},
      'send_back',
    ],
    [
      'an item closed on evidence',
      { todos: [{ content: 'a', status: 'completed', evidence: 'x' }] },
      {},
      {},
      'accept',
    ],
    [
      'a done item where no tool can give evidence',
      { todos: [{ content: 'a', status: 'completed' }] },
      { tools: [] },
      {},
      'accept',
    ],
    ['an open item with nothing written', { todos: open, wrote: false }, {}, {}, 'accept'],
    ['an open item in advise mode', { todos: open }, {}, { mode: 'advise' }, 'accept'],
  ]) {
    it(`${what}: ${expected}`, () =>
      assert.deepEqual(answers(1, guardWith(settings, host), more), [expected]));
  }

  it('sends an answer back twice for to-do items when there are no checks', () => {
    assert.deepEqual(answers(3, guardWith(), { todos: open }), [
      'send_back',
      'send_back',
      'error_unverified',
    ]);
  });

  it('does not spend the one time for to-do items on a failing check', () => {
    const guard = guardWith();
    answers(1, guard, { ...failing, todos: open });
    assert.deepEqual(answers(1, guard, { todos: open, checked: true }), ['send_back']);
  });

  it('names the open items again when a check has begun to fail', () => {
    const guard = guardWith();
    answers(1, guard, { todos: open, checked: true });
    assert.match(guard.judge(facts({ ...failing, todos: open })).reason, /Ship it/);
  });

  it('sends an answer back only once for to-do items when the checks pass', () => {
    assert.deepEqual(answers(2, guardWith(), { todos: open, checked: true }), ['send_back', 'accept']);
  });
});

describe('a judgement says', () => {
  const LEFT_OPEN = 'To-do items are open or lack evidence: "Ship it"';
  const BLOCKER = 'The model reported a blocker after repeated errors or refusals.';
  const FIX = 'Use your tools to put that right, then answer again.';
  const CLOSE =
    'Close each finished item with complete_step, citing a receipt you already have; run nothing just to get one.';
  const sentBack = (reason, advice) => ({
    verdict: 'send_back',
    reason,
    note: `[loop guard] You are not done. ${reason} ${advice}`,
  });
  const blocked = () => play(times(3, () => missing())).guard;

  for (const [what, guard, more, judgement] of [
    ['what to do about a failing check', guardWith, failing, sentBack('The check fails.', FIX)],
    [
      'what to do about both a check and an item',
      guardWith,
      { ...failing, todos: open },
      sentBack(`The check fails. ${LEFT_OPEN}.`, `${FIX} ${CLOSE} There are no receipts yet.`),
    ],
    [
      'nothing of a tool that does not exist',
      () => guardWith({}, { tools: [] }),
      { todos: open },
      sentBack(`${LEFT_OPEN}.`, 'Finish them and update the list.'),
    ],
    [
      'to a person what is left open',
      () => guardWith({}, { watched: true }),
      { todos: open },
      { verdict: 'accept', leftOpen: LEFT_OPEN },
    ],
    [
      'nothing of open items when the guard is off',
      () => guardWith({ mode: 'off' }),
      { todos: open },
      { verdict: 'accept', leftOpen: undefined },
    ],
    [
      'that a blocker was reported',
      blocked,
      {},
      { verdict: 'end', ending: 'error_blocked', reason: BLOCKER },
    ],
    [
      'what a blocker left unmet',
      blocked,
      failing,
      { verdict: 'end', ending: 'error_blocked', reason: `${BLOCKER} The check fails.` },
    ],
  ]) {
    it(what, () => assert.deepEqual(guard().judge(facts(more)), judgement));
  }

  it('which receipts exist', () => {
    const ledger = emptyLedger();
    recordCommand(ledger, 'npm test', true);
    assert.match(
      guardWith().judge(facts({ todos: open, ledger })).note,
      / Receipts so far: `npm test` succeeded\.$/,
    );
  });
});

describe('the pass', () => {
  const storm = times(3, (n) => [refused(ran(`a${n}`)), refused(ran(`b${n}`))]);
  const sameWrite = times(3, () => writes('a', 'x'));

  for (const [rule, step] of [
    ['storm', (n) => fails(`try ${n}`)],
    ['blocked_streak', (n) => refused(ran('x'), 'hook', `${n}`)],
  ]) {
    it(`is armed by ${rule} before failure trips`, () => {
      const { guard } = play(times(3, step), guardWith({ failure: { threshold: 9 } }));
      assert.deepEqual(answers(1, guard), ['error_blocked']);
    });
  }

  it('is armed by a repeated write in advise mode too', () => {
    const { guard } = play(sameWrite, guardWith({ mode: 'advise' }));
    assert.deepEqual(answers(1, guard, failing), ['error_blocked']);
  });

  for (const [what, batches, ready, unready] of [
    ['a storm of multi-call batches', storm, 'error_blocked', 'error_blocked'],
    ['a failure trip', times(3, (n) => [missing(), reads(`f${n}`)]), 'error_blocked', 'error_blocked'],
    ['a storm, then bookkeeping', [...storm, todos()], 'error_blocked', 'error_blocked'],
    ['a storm, then a failed command', [...storm, fails('x')], 'error_blocked', 'error_blocked'],
    ['a storm, then a read', [...storm, reads('a')], 'accept', 'error_blocked'],
    [
      'a storm, then a search that finds nothing',
      [...storm, fails('grep x a', '', { exitCode: 1 })],
      'accept',
      'error_blocked',
    ],
    ['a storm, then a write', [...storm, writes('a', 'x')], 'accept', 'send_back'],
    ['a storm, then a command', [...storm, ran('ls')], 'accept', 'send_back'],
    [
      "a storm, then a subagent's write",
      [...storm, { ...writes('a', 'x'), role: 'other' }],
      'accept',
      'send_back',
    ],
    ['a storm, then a read and a command', [...storm, [reads('a'), ran('ls')]], 'accept', 'send_back'],
    [
      'a storm, then a write that changes nothing',
      [writes('a', 'x'), ...storm, writes('a', 'x')],
      'accept',
      'send_back',
    ],
    [
      'a streak of refusals by many rules',
      times(3, (n) => refused(ran('x'), 'hook', `${n}`)),
      'error_blocked',
      'error_blocked',
    ],
    ['a call that the ladder refused', times(5, () => reads('a')), 'accept', 'error_blocked'],
    [
      'errors, then a call that the ladder refused',
      times(5, () => missing()),
      'error_blocked',
      'error_blocked',
    ],
    ['a refused write', sameWrite, 'accept', 'error_blocked'],
    ['a mere reminder', [missing(), missing()], 'accept', 'send_back'],
    [
      'output that quotes the guard',
      [reads('log', '[loop guard] report the blocker')],
      'accept',
      'send_back',
    ],
  ]) {
    it(`after ${what}, a ready answer is ${ready} and an unready one ${unready}`, () => {
      assert.deepEqual(
        [...answers(1, play(batches).guard), ...answers(1, play(batches).guard, { todos: open })],
        [ready, unready],
      );
    });
  }
});
