import assert from 'node:assert/strict';
import { Monitor } from '../../shared/guard/monitor';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { Readiness } from '../../shared/proof/readiness';
import { todoItems } from '../../shared/proof/todos';
import { verify } from '../../shared/proof/verifiers';
import { NO_USAGE } from '../../shared/protocol/stream';
import { times } from '../support/session';

const ran = (command, text = 'fine', exit_code = 0) => ({
  tool: 'bash',
  args: { command },
  command,
  kind: exit_code ? 'error' : 'ok',
  text,
  exit_code,
});
const fails = (command, text = 'boom: error', code = 2) => ran(command, text, code);
const missing = () => fails('python3 x.py', 'bash: python3: command not found', 127);
const reads = (path, text = `text of ${path}`) => ({ tool: 'read_file', args: { path }, kind: 'ok', text });
const writes = (path, content) => ({
  tool: 'write_file',
  args: { path, content },
  kind: 'ok',
  text: 'Written.',
  workspace: `${path}=${content}`,
});
const todos = (n = 0) => ({ tool: 'todo_write', args: { n }, kind: 'ok', text: `list ${n}` });
const refused = ({ tool, args }, source = 'permission', rule = 'deny', text = 'Refused.') => ({
  tool,
  args,
  kind: 'blocked',
  text,
  refusal: { source, rule },
});

/** An agent whose events go to a real guard and on to proof, as in a session. */
function agentWith(settings = {}, { tools = ['complete_step'], watched = false } = {}) {
  const guard = { ...DEFAULT_GUARD, ...settings };
  const [monitor, readiness] = [new Monitor(guard), new Readiness()];
  const emit = (fields) => {
    const event = { agent: 'main', ...fields };
    readiness.observe(event, monitor.observe(event));
  };
  emit({ type: 'agent_start', tools });
  let [turn, workspace] = [0, ''];
  const agent = {
    emit,
    /** Each turn is a call or a list of them. */
    play(turns) {
      for (const steps of turns.map((each) => [each].flat())) {
        const calls = steps.map(({ tool, args }, n) => ({
          id: `${n}`,
          name: tool,
          arguments: JSON.stringify(args),
        }));
        emit({ type: 'reply', purpose: 'turn', turn: ++turn, calls, usage: NO_USAGE });
        steps.forEach((step, n) => {
          const now = { workspace, changesNothing: () => step.workspace === workspace };
          const refusal = !step.refusal && monitor.screen('main', step.tool, step.args, now);
          const result = refusal ? refused(step, 'guard', refusal.rule, refusal.text) : step;
          const changes = (result.workspace ?? workspace) === workspace ? [] : [{ path: step.args.path }];
          workspace = result.workspace ?? workspace;
          emit({ type: 'tool_result', call_id: `${n}`, ...result, changes, workspace });
        });
      }
      return agent;
    },
    /** `checks` is what the declared checks object to, if any are declared. */
    async judge({ checks = undefined, todos = [], wrote = true } = {}) {
      emit({ type: 'todos', todos });
      const declared = { name: 'checks', appliesTo: () => checks !== undefined, verify: () => checks };
      const answer = { agent: 'main', text: '', isMain: true, planning: false, wrote, watched };
      return readiness.judge('main', await verify([declared, todoItems(readiness, guard.mode)], answer));
    },
  };
  return agent;
}

async function answers(count, agent, facts) {
  const outcomes = [];
  while (outcomes.length < count) {
    const { ending, verdict } = await agent.judge(facts);
    outcomes.push(ending ?? verdict);
  }
  return outcomes;
}

const open = [{ content: 'Ship it', status: 'in_progress' }];
const failing = { checks: [{ what: 'The check fails' }] };

describe('readiness', () => {
  for (const mode of ['enforce', 'advise', 'off']) {
    it(`sends a failing check back twice and then ends the run (${mode})`, async () => {
      assert.deepEqual(await answers(3, agentWith({ mode }), { ...failing, wrote: false }), [
        'send_back',
        'send_back',
        'error_unverified',
      ]);
    });
  }

  it('counts again after progress, but not after bookkeeping', async () => {
    const agent = agentWith();
    await answers(2, agent, failing);
    agent.play([writes('a', 'x')]);
    assert.deepEqual(await answers(2, agent, failing), ['send_back', 'send_back']);
    agent.play([todos(1)]);
    assert.deepEqual(await answers(1, agent, failing), ['error_unverified']);
  });

  it('is bounded even if something new happens between all answers', async () => {
    const agent = agentWith();
    const outcomes = [];
    for (let n = 0; n < 26; n++) outcomes.push(...(await answers(1, agent.play([reads(`f${n}`)]), failing)));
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
    it(`${what}: ${expected}`, async () =>
      assert.deepEqual(await answers(1, agentWith(settings, host), more), [expected]));
  }

  it('sends an answer back twice for to-do items when there are no checks', async () => {
    assert.deepEqual(await answers(3, agentWith(), { todos: open }), [
      'send_back',
      'send_back',
      'error_unverified',
    ]);
  });

  it('does not spend the one time for to-do items on a failing check', async () => {
    const agent = agentWith();
    await answers(1, agent, { ...failing, todos: open });
    assert.deepEqual(await answers(1, agent, { todos: open, checks: [] }), ['send_back']);
  });

  it('names the open items again when a check has begun to fail', async () => {
    const agent = agentWith();
    await answers(1, agent, { todos: open, checks: [] });
    assert.match((await agent.judge({ ...failing, todos: open })).reason, /Ship it/);
  });

  it('sends an answer back only once for to-do items when the checks pass', async () => {
    assert.deepEqual(await answers(2, agentWith(), { todos: open, checks: [] }), ['send_back', 'accept']);
  });
});

describe('a judgement says', () => {
  const LEFT_OPEN = 'To-do items are open or lack evidence: "Ship it"';
  const BLOCKER = 'The model reported a blocker after repeated errors or refusals.';
  const FIX = 'Use your tools to put that right, then answer again. If it cannot be done honestly, say so.';
  const CLOSE =
    'Close each finished item with complete_step, citing a receipt you already have; run nothing just to get one, unless yours are older than the item.';
  const sentBack = (reason, advice) => ({
    verdict: 'send_back',
    reason,
    note: `[loop guard] You are not done. ${reason} ${advice}`,
  });
  const blocked = () => agentWith().play(times(3, missing));

  for (const [what, agent, more, judgement] of [
    ['what to do about a failing check', agentWith, failing, sentBack('The check fails.', FIX)],
    [
      'what to do about both a check and an item',
      agentWith,
      { ...failing, todos: open },
      sentBack(`The check fails. ${LEFT_OPEN}.`, `${FIX} ${CLOSE} There are no receipts yet.`),
    ],
    [
      'nothing of a tool that does not exist',
      () => agentWith({}, { tools: [] }),
      { todos: open },
      sentBack(`${LEFT_OPEN}.`, 'Finish them and update the list.'),
    ],
    [
      'to a person what is left open',
      () => agentWith({}, { watched: true }),
      { todos: open },
      { verdict: 'accept', notes: [`${LEFT_OPEN}.`] },
    ],
    [
      'nothing of open items when the guard is off',
      () => agentWith({ mode: 'off' }),
      { todos: open },
      { verdict: 'accept', notes: [] },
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
    it(what, async () => assert.deepEqual(await agent().judge(more), judgement));
  }

  it('which receipts exist', async () => {
    const agent = agentWith().play([ran('npm test')]);
    assert.match((await agent.judge({ todos: open })).note, / Receipts so far: `npm test` succeeded\.$/);
  });
});

describe('the pass', () => {
  const storm = times(3, (n) => [refused(ran(`a${n}`)), refused(ran(`b${n}`))]);
  const sameWrite = times(3, () => writes('a', 'x'));

  for (const [rule, step] of [
    ['storm', (n) => fails(`try ${n}`)],
    ['blocked_streak', (n) => refused(ran('x'), 'hook', `${n}`)],
  ]) {
    it(`is armed by ${rule} before failure trips`, async () => {
      const agent = agentWith({ failure: { threshold: 9 } }).play(times(3, step));
      assert.deepEqual(await answers(1, agent), ['error_blocked']);
    });
  }

  it('is armed by a repeated write in advise mode too', async () => {
    const agent = agentWith({ mode: 'advise' }).play(sameWrite);
    assert.deepEqual(await answers(1, agent, failing), ['error_blocked']);
  });

  it('never blocks an answer whose checks pass', async () => {
    assert.deepEqual(await answers(1, agentWith().play(storm), { checks: [] }), ['accept']);
    assert.deepEqual(await answers(1, agentWith().play(storm), { checks: [], todos: open }), ['send_back']);
  });

  for (const [what, event, expected] of [
    ['a message', { type: 'user', text: 'Go on' }, 'accept'],
    ['the review of a plan', { type: 'feedback', on: 'plan' }, 'accept'],
    ['a fresh start', { type: 'compaction', rescue: 'model' }, 'accept'],
    ['a pause', { type: 'feedback', on: 'pause' }, 'error_blocked'],
    ['a compaction', { type: 'compaction' }, 'error_blocked'],
  ]) {
    it(`${expected === 'accept' ? 'ends with' : 'outlasts'} ${what}`, async () => {
      const agent = agentWith().play(storm);
      agent.emit(event);
      assert.deepEqual(await answers(1, agent), [expected]);
    });
  }

  for (const [what, batches, ready, unready] of [
    ['a storm of multi-call batches', storm, 'error_blocked', 'error_blocked'],
    ['a failure trip', times(3, (n) => [missing(), reads(`f${n}`)]), 'error_blocked', 'error_blocked'],
    ['a storm, then bookkeeping', [...storm, todos()], 'error_blocked', 'error_blocked'],
    ['a storm, then a failed command', [...storm, fails('x')], 'error_blocked', 'error_blocked'],
    ['a storm, then a read', [...storm, reads('a')], 'accept', 'error_blocked'],
    [
      'a storm, then a search that finds nothing',
      [...storm, fails('grep x a', '', 1)],
      'accept',
      'error_blocked',
    ],
    ['a storm, then a write', [...storm, writes('a', 'x')], 'accept', 'send_back'],
    ['a storm, then a command', [...storm, ran('ls')], 'accept', 'send_back'],
    [
      "a storm, then a subagent's write",
      [...storm, { ...writes('a', 'x'), tool: 'task' }],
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
    it(`after ${what}, a ready answer is ${ready} and an unready one ${unready}`, async () => {
      assert.deepEqual(
        [
          ...(await answers(1, agentWith().play(batches))),
          ...(await answers(1, agentWith().play(batches), { todos: open })),
        ],
        [ready, unready],
      );
    });
  }
});
