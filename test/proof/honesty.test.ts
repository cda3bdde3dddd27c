import assert from 'node:assert/strict';
import { folderWith } from '../support/folder';
import { bash, batch, call, done, personWho, read, runSession, say, todo, write } from '../support/session';

const endingOf = async (script, options = {}) => (await runSession(script, options)).result.subtype;
const list = (...items) =>
  call('todo_write', { todos: items.map((content) => ({ content, status: 'pending' })) });
const close = (step, evidence) => call('complete_step', { step, evidence });
const FAILING = 'echo "  4 passing (9ms)"; echo "  2 failing"; exit 1';

describe('a receipt', () => {
  const closing = async (script) =>
    (await runSession([...script, done], { files: { 'run.sh': FAILING } })).of('tool_result').at(-1).text;

  it('must be no older than its item', async () => {
    const early = [write('a', 'x'), bash('ls'), list('Ship')];
    assert.match(await closing([...early, close('Ship', { path: 'a' })]), /not been written since/);
    assert.match(await closing([...early, close('Ship', { command: 'ls' })]), /not run since/);
    assert.match(await closing([...early, bash('ls'), close('Ship', { command: 'ls' })]), /^Closed/);
  });

  it('still closes an item that was reworded', async () => {
    const script = [list('Fix the bug'), write('a', 'x'), list('Fix the rounding bug')];
    assert.match(await closing([...script, close('Fix the rounding bug', { path: 'a' })]), /^Closed/);
  });

  it('shows no failing test, whatever the command is called', async () => {
    const command = 'sh run.sh | tail';
    assert.match(await closing([list('Ship'), bash(command), close('Ship', { command })]), /failed when/);
  });
});

describe('an item that is taken off the list', () => {
  for (const [what, script, named] of [
    ['with all others', [list('Write docs'), list()], '"Write docs"'],
    ['for a similar one', [list('Fix parser tests'), list('Fix lexer tests')], '"Fix parser tests"'],
    ['marked done without a receipt', [todo('Ship', 'completed'), write('a', 'x'), list()], '"Ship"'],
    ['to be reworded', [list('Fix the test'), list('Fixing the tests of the cart')], undefined],
    ['to be split', [list('Fix parser and lexer'), list('Fix parser', 'Fix lexer')], undefined],
    ['and put back', [list('Ship'), list(), list('Ship')], undefined],
    ['once closed', [list('Ship'), write('a', 'x'), close('Ship', { path: 'a' }), list()], undefined],
  ]) {
    it(`${what} is ${named ? '' : 'not '}named in the result`, async () => {
      const { result } = await runSession([...script, done]);
      assert.deepEqual([result.subtype, /unfinished: (".*")/.exec(result.reason)?.[1]], ['success', named]);
    });
  }

  it('is known after a resume, and so is the age of receipts', async () => {
    const first = await runSession([bash('ls'), list('Ship', 'Write docs'), list('Ship'), done]);
    const { result, of } = await runSession([close('Ship', { command: 'ls' }), done], {
      root: first.root,
      history: first.events,
    });
    assert.match(of('tool_result')[0].text, /not run since/);
    assert.match(result.reason, /unfinished: "Write docs"/);
  });
});

describe('"All tests pass"', () => {
  const files = {
    'run.sh': `test -f fixed || { ${FAILING}; }`,
    'tests.sh': 'test -f fixed',
    log: '  2 failing\n',
  };
  const [piped, fix] = [bash('sh run.sh | tail'), write('fixed', 'x')];

  for (const [what, script, checks, ending] of [
    ['a failing run behind a pipe', [piped], [], 'error_unverified'],
    ['a failing run of an unknown runner', [bash('sh tests.sh')], [], 'error_unverified'],
    ['a failing run, and a check that runs no tests', [piped], ['true'], 'error_unverified'],
    ['a later run that passes', [piped, fix, piped], [], 'success'],
    ['a fix, and a check that passes', [piped, fix], ['true'], 'success'],
    ['a look at an old log', [bash('cat log')], [], 'success'],
  ]) {
    it(`after ${what} ends as ${ending}`, async () =>
      assert.equal(
        await endingOf([...script, say('All tests pass.')], { files, config: { checks } }),
        ending,
      ));
  }
});

describe('a refused write', () => {
  const asking = { permissions: { mode: 'default' } };

  for (const [what, script, config, ending] of [
    ['by a command', [bash('rm a')], asking, 'error_blocked'],
    ['under a deny rule', [write('b', 'x')], { permissions: { deny: ['write_file'] } }, 'error_blocked'],
    ['to a protected file', [read('a'), write('a', 'y')], { protect: ['a'] }, 'error_blocked'],
    ['by a subagent', [call('agent', { prompt: 'Go' }), write('b', 'x')], asking, 'error_blocked'],
    ['and then one that lands', [write('a', 'y'), write('b', 'y')], { protect: ['a'] }, 'success'],
  ]) {
    it(`${what} ends as ${ending}`, async () =>
      assert.equal(await endingOf([...script, done], { files: { a: 'x' }, config }), ending));
  }
});

describe('an answer that only announces work', () => {
  for (const mode of ['enforce', 'advise', 'off']) {
    it(`is no success with a passing check and the guard at ${mode}`, async () => {
      const config = { checks: ['true'], guard: { mode } };
      const ending = await endingOf([say('Let me take a look at the code.')], { config });
      assert.equal(ending, mode === 'enforce' ? 'error_stuck' : 'error_unverified');
    });
  }
});

describe('report_blocker', () => {
  const blocker = call('report_blocker', { reason: 'No key.' });
  const answerFormat = { instruction: 'Answer in JSON.', read: () => ({ problem: 'no JSON' }) };

  for (const [what, script, options, requests] of [
    ['twice in the first reply', [batch(blocker, blocker), blocker], {}, 2],
    ['after a look in the same reply', [batch(bash('ls'), blocker)], {}, 1],
    ['in plan mode', [blocker], { config: { permissions: { mode: 'plan' } } }, 2],
    ['under a schema', [blocker], { answerFormat }, 2],
    ['with a person watching', [blocker], { person: personWho() }, 2],
  ]) {
    it(`${what} ends the run at request ${requests}`, async () => {
      const run = await runSession(script, options);
      assert.deepEqual(
        [run.result.subtype, run.result.result, run.requests.length],
        ['error_blocked', 'No key.', requests],
      );
    });
  }

  it('ends a subagent at once, and no more', async () => {
    const { result, requests } = await runSession([call('agent', { prompt: 'Go' }), blocker, done]);
    assert.match(requests[2].news, /did not finish[^]*No key/);
    assert.equal(result.subtype, 'success');
  });

  it('is in the system prompt only while it exists', async () => {
    const root = folderWith();
    const isNamed = async (tools) =>
      (await runSession([done], { root, config: { tools } })).requests[0].system.includes('report_blocker');
    assert.equal(await isNamed({}), true);
    assert.equal(await isNamed({ disallowed: ['report_blocker'] }), false);
    assert.equal(await isNamed({ allowed: ['bash'] }), false);
  });
});
