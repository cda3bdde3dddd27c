import assert from 'node:assert/strict';
import { confirm, emptyLedger, recordCommand, recordWrite } from '../../shared/guard/ledger';
import { closeTodo, rewriteTodos } from '../../shared/guard/todos';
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
    ['an open item with a person present', { todos: open }, { watched: true }, {}, 'accept'],
    ['an open item in advise mode', { todos: open }, {}, { mode: 'advise' }, 'accept'],
  ]) {
    it(`${what}: ${expected}`, () =>
      assert.deepEqual(answers(1, guardWith(settings, host), more), [expected]));
  }

  it('shows a person the open items', () => {
    assert.match(guardWith({}, { watched: true }).judge(facts({ todos: open })).leftOpen, /"Ship it"/);
  });

  it('sends an answer back only once for to-do items when the checks pass', () => {
    assert.deepEqual(answers(2, guardWith(), { todos: open, checked: true }), ['send_back', 'accept']);
  });

  it('offers the receipts that exist, and names only tools that exist', () => {
    const ledger = emptyLedger();
    recordCommand(ledger, 'npm test', true);
    assert.match(
      guardWith().judge(facts({ todos: open, ledger })).note,
      /complete_step.*run nothing just to get one.*`npm test` succeeded/,
    );
    assert.doesNotMatch(
      guardWith({}, { tools: ['bash'] }).judge(facts({ todos: open, ledger })).note,
      /complete_step/,
    );
  });
});

describe('the pass', () => {
  const storm = times(3, (n) => [refused(ran(`a${n}`)), refused(ran(`b${n}`))]);
  const sameWrite = times(3, () => writes('a', 'x'));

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

describe('the receipt ledger', () => {
  const ledger = emptyLedger();
  recordWrite(ledger, ['src/a.js']);
  recordCommand(ledger, 'cd app && npm  test', true);
  recordCommand(ledger, 'lint || true && build', true);
  recordCommand(ledger, 'make', true);
  recordCommand(ledger, 'make', false);

  for (const [evidence, expected] of [
    [{ path: './src//a.js' }, { receipt: './src//a.js was written' }],
    [{ command: 'npm test' }, { receipt: '`npm test` succeeded' }],
    [{ command: 'lint || true' }, { problem: '`lint || true` has not been run' }],
    [{ command: 'make' }, { problem: '`make` failed when it last ran' }],
    [{ path: 'b.js' }, { problem: 'b.js has not been written' }],
    [{ command: 'npm test', path: 'b.js' }, { problem: 'b.js has not been written' }],
    [{}, { problem: 'evidence needs a command or a path' }],
  ]) {
    it(`judges ${JSON.stringify(evidence)}`, () => assert.deepEqual(confirm(ledger, evidence), expected));
  }

  it('closes the named item only, and offers real receipts for invented ones', () => {
    const list = [...open, { content: 'Other', status: 'pending' }];
    assert.deepEqual(closeTodo(list, ' ship it', { path: 'src/a.js' }, ledger).todos, [
      { content: 'Ship it', status: 'completed', evidence: 'src/a.js was written' },
      list[1],
    ]);
    assert.match(
      closeTodo(list, 'Ship it', { command: 'x' }, ledger).problem,
      /not been run\. Receipts so far: src\/a\.js was written/,
    );
    assert.match(
      closeTodo(list, 'Sail', { path: 'src/a.js' }, ledger).problem,
      /The items: "Ship it", "Other"/,
    );
  });

  it('keeps evidence over a rewrite of the list, and takes none from the model', () => {
    const old = [{ content: 'a', status: 'completed', evidence: 'real' }];
    const written = ['a', 'b'].map((content) => ({ content, status: 'completed', evidence: 'invented' }));
    assert.deepEqual(rewriteTodos(old, written), [old[0], { content: 'b', status: 'completed' }]);
  });
});
