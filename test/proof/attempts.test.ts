import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bestOf, standingOf } from '../../shared/proof/ranking';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { runCommand, runWithModel } from '../support/runner';
import {
  bash,
  call,
  done,
  personWho,
  runSession,
  say,
  scriptedProvider,
  todo,
  write,
} from '../support/session';
import { snapshot } from '../support/snapshot';

/** The check fails as many of five tests as `n` says. */
const FILES = {
  n: '4\n',
  'check.sh': 'echo "  $((5 - $(cat n))) passing (1ms)"; echo "  $(cat n) failing"; grep -qx 0 n\n',
};
const CONFIG = { checks: ['sh check.sh'], attempts: 3 };
const leaves = (failing) => bash(`echo ${failing} > n`);
const loops = bash('exit 7');

/** One list of replies for each attempt, whose last repeats. */
function inAttempts(...scripts) {
  let attempt = -1;
  return ({ messages, body, toolsOff }) => {
    const replies = (messages ?? body.messages).filter(({ role }) => role === 'assistant').length;
    if (replies === 0) attempt++;
    const script = scripts[Math.min(attempt, scripts.length - 1)];
    const reply = toolsOff ? say('Stopped.') : script[Math.min(replies, script.length - 1)];
    return typeof reply === 'function' ? reply() : reply;
  };
}
const runWith = (scripts, options = {}) =>
  runSession(inAttempts(...scripts), { files: FILES, ...options, config: { ...CONFIG, ...options.config } });
const endings = ({ attempts }) => attempts.map(({ subtype, kept }) => subtype + (kept ? ' kept' : ''));

describe('attempts', () => {
  const START = `echo 4 > n; echo '${FILES['check.sh']}' > check.sh; echo '*.log' > .gitignore
    mkdir -p d/e; echo 1 > d/e/f; echo 2 > g; echo 3 > h; ln -s g link`;
  const MESSES = [
    'rm -r d mine; chmod 700 g; ln -sf h link; mkdir -p new/deep; echo x > new/deep/x',
    'mv d moved; mv g t; mv h g; mv t h; echo more >> mine; echo 5 >> moved/e/f',
    'rm g; mkdir g; echo y > g/y; rm -r d; echo z > d; git stash -q; echo late > h',
  ];

  for (const [index, mess] of MESSES.entries())
    it(`start from the tree that the run found, and end with the best one's (${index + 1})`, async () => {
      const root = committed(START);
      sh(root, 'echo uncommitted > mine; echo edited >> h');
      const seen = [];
      const look = (reply) => () => (seen.push(snapshot(root)), reply);
      const first = [look(bash(`${mess}; echo 1 > n`)), look(done), done];
      const second = [look(bash(`${MESSES[(index + 1) % MESSES.length]}; echo 2 > n`)), done];
      const { result, of } = await runWith([first, second], { root, config: { attempts: 2 } });
      assert.deepEqual([seen[2], snapshot(root), of('warning')], [seen[0], seen[1], []]);
      assert.deepEqual(endings(result), ['error_unverified kept', 'error_unverified']);
      assert.deepEqual(result.files_changed, result.attempts[0].files_changed);
      assert.equal(result.proof.checks[0].after.tests.failed, 1);
    });

  it('tell the next one the task and what failed, and nothing else of the first', async () => {
    const first = [todo('Old plan', 'pending'), write('junk', 'SECRET-DETOUR'), loops];
    const { result, requests } = await runWith([first, [leaves(0), done]]);
    const [{ text }] = requests.findLast(({ messages }) => messages.length === 1).messages;
    assert.match(text, /Do the task\.[^]*Attempt 1: The guard ended.*It changed junk[^]*4 failing/);
    assert.doesNotMatch(text, /SECRET-DETOUR|Old plan/);
    assert.deepEqual([endings(result), result.proof.level], [['error_stuck', 'success kept'], 'proven']);
    assert.equal(result.attempts[0].num_turns + result.attempts[1].num_turns, result.num_turns);
  });

  it('keep the wrong answer of one from the next', async () => {
    const { requests } = await runWith([
      [leaves(1), say('It is already right.')],
      [leaves(0), done],
    ]);
    const [{ text }] = requests.findLast(({ messages }) => messages.length === 1).messages;
    assert.match(text, /Attempt 1: /);
    assert.doesNotMatch(text, /already right/);
  });

  it('after the first go to the rescue model', async () => {
    const rescueProvider = { ...scriptedProvider([leaves(0), done]), model: 'strong' };
    const { result, file } = await runWith([[write('junk', 'x'), loops]], { rescueProvider });
    assert.deepEqual(
      [result.attempts.map(({ model }) => model), file('junk')],
      [['scripted', 'strong'], undefined],
    );
  });

  it('end the jobs of the one before', async () => {
    const job = bash('while :; do echo x > busy; sleep 0.02; done', { background: true });
    const { file } = await runWith([
      [job, bash('sleep 0.1'), loops],
      [bash('sleep 0.1'), leaves(0), done],
    ]);
    assert.equal(file('busy'), undefined);
  });

  it("do not take a check's report for a protected file that the model changed", async () => {
    const config = { checks: ['mkdir -p t; date +%N > t/report; sh check.sh'], protect: ['t/**'] };
    const { result } = await runWith(
      [
        [leaves(1), done],
        [leaves(0), done],
      ],
      { config },
    );
    assert.deepEqual([result.subtype, result.diffstat.map(({ path }) => path)], ['success', ['n']]);
  });

  it('leave the best files when a blocker or an interrupt ends a later one', async () => {
    const blocked = await runWith([
      [leaves(1), done],
      [leaves(3), call('report_blocker', { reason: 'No.' })],
    ]);
    assert.deepEqual([blocked.result.subtype, blocked.file('n')], ['error_blocked', '1\n']);

    let runner;
    const cwd = folderWith(FILES);
    const script = inAttempts(
      [leaves(1), done],
      [leaves(3), () => (runner.kill('SIGINT'), { fault: 'mute' })],
    );
    const { code } = await runWithModel(script, ARGS, { cwd, during: (child) => (runner = child) });
    assert.deepEqual([code, readFileSync(join(cwd, 'n'), 'utf8')], [130, '1\n']);
  });

  it('start no other once the turns are spent', async () => {
    const { result, file } = await runWith([[leaves(1), done]], { config: { budget: { maxTurns: 4 } } });
    assert.deepEqual(
      [result.subtype, endings(result), file('n')],
      ['error_budget', ['error_unverified kept'], '1\n'],
    );
  });

  it('are up to the person where one watches, and keep what they wrote meanwhile', async () => {
    const root = folderWith({ list: 'a\nb\nc\nd\ne\n' });
    const person = {
      ...personWho(),
      async pause() {
        writeFileSync(join(root, 'list'), 'A\nb\nc\nd\nmine\n');
        return { choice: 'retry' };
      },
    };
    const edit = call('edit_file', { path: 'list', old_string: 'a\n', new_string: 'A\n' });
    const script = inAttempts([edit, write('junk', 'x'), loops], [write('good', 'x'), done]);
    const { result, file } = await runSession(script, { root, person });
    assert.deepEqual([file('list'), file('junk'), file('good')], ['a\nb\nc\nd\nmine\n', undefined, 'x']);
    assert.deepEqual(endings(result), ['error_stuck', 'success kept']);
  });
});

const ARGS = ['Fix it.', '--permission-mode', 'bypass', '--check', 'sh check.sh', '--attempts', '3'];

describe('a kill between attempts', () => {
  async function killed() {
    let runner;
    const cwd = folderWith({ ...FILES, mine: 'mine\n' });
    const env = { HEADWAY_HOME: folderWith() };
    const found = snapshot(cwd);
    let best;
    const first = [bash('echo 1 > n; rm mine; echo x > new'), () => ((best = snapshot(cwd)), done)];
    const script = inAttempts(first, [() => (runner.kill('SIGKILL'), { fault: 'mute' })]);
    await runWithModel(script, ARGS, { cwd, env, during: (child) => (runner = child) });
    const command = (...args) => runCommand(args, { cwd, env });
    return { cwd, env, found, best, command };
  }

  it('loses neither the best attempt nor the files that the run found', async () => {
    const { cwd, found, best, command } = await killed();
    assert.deepEqual(snapshot(cwd), found);
    assert.match((await command('sessions', 'undo', '--to-attempt', '2')).stderr, /no attempt "2"/);
    await command('sessions', 'undo', '--to-attempt', 'best');
    assert.deepEqual(snapshot(cwd), best);
    await command('sessions', 'undo');
    assert.deepEqual(snapshot(cwd), found);
  });

  it('is named by a resumed run, after which the best attempt can still be had', async () => {
    const { cwd, env, best, command } = await killed();
    const args = ['--continue', 'Go on.', '--permission-mode', 'bypass'];
    const { stderr } = await runWithModel([leaves(3), done], args, { cwd, env });
    assert.match(stderr, /cut off after attempt 1/);
    await command('sessions', 'undo', '--to-attempt', 'best');
    assert.deepEqual(snapshot(cwd), best);
  });

  it('does not either if the journal had yet to say that the files went back', async () => {
    const { cwd, env, best, command } = await killed();
    const journal = sh(env.HEADWAY_HOME, 'ls $PWD/sessions/*.jsonl').trim();
    const lines = readFileSync(journal, 'utf8').split(/(?<=\n)/);
    const end = lines.findIndex((line) => JSON.parse(line).type === 'attempt');
    writeFileSync(journal, lines.slice(0, end + 1).join(''));
    await command('sessions', 'undo', '--to-attempt', '1');
    assert.deepEqual(snapshot(cwd), best);
  });
});

describe('the best attempt', () => {
  const run = (passed, failed) => ({ passed: failed === 0, tests: { passed, failed, skipped: 0 } });
  const ending = (after, level = 'failing', isDodge = false) => ({
    subtype: 'error_unverified',
    ...standingOf({ level, checks: [{ before: run(5, 5), after }] }, isDodge),
  });

  it('has the highest level, then the fewest failing tests, and has dropped none', () => {
    const order = [
      ending(run(10, 0), 'passing'),
      ending(run(9, 1)),
      ending(run(2, 8)),
      ending(null, 'unchecked'),
      ending(run(5, 0), 'doubtful', true),
      ending(run(0, 1)),
    ];
    for (const index of order.keys()) assert.equal(bestOf(order.slice(index)), order[index]);
  });
});

describe('a budget', () => {
  const works = (_, turn) => write(`f${turn}`, 'x');
  const warnings = ({ requests }) => requests.map(({ news }) => /\[budget\] ([^.]*)/.exec(news)?.[1]);

  it('of turns is announced once, and leaves a closing note', async () => {
    const run = await runSession(works, { config: { budget: { maxTurns: 5 } } });
    const [none, closing] = [undefined, 'The budget of 5 turns ran out'];
    assert.deepEqual(warnings(run), [none, none, '3 turns are left', none, none, closing]);
    assert.deepEqual([run.result.num_turns, run.result.result], [5, 'Here is where I stopped.']);
  });

  it('of tokens is announced by the latest request, and pays for no closing note', async () => {
    const run = await runSession(works, { config: { budget: { maxTotalTokens: 550 } } });
    assert.deepEqual(warnings(run), [undefined, undefined, '3 turns are left', undefined, undefined]);
  });
});
