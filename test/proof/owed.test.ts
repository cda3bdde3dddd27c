import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setLender } from '../../shared/host/swap/lender';
import { folderWith } from '../support/folder';
import { bash, call, done, openSession, personWho, read, say, write } from '../support/session';

const FILES = { 'n.txt': '1\n', 'expected.txt': '2\n', 'check.sh': 'cmp n.txt expected.txt\n' };
const CHECK = 'sh check.sh';
const CLAIM = say('All tests pass now.');
const STOP = 'stop';
const FAILED_EDIT = call('edit_file', { path: 'n.txt', old_string: 'nine', new_string: '2' });

/** Plays a message for each list of replies. `reopens` gives each a session of its own, as a reload does. */
async function converse(messages, { reopens = false, files = FILES } = {}) {
  const root = folderWith(files);
  const shared = { root, store: folderWith(), config: { checks: [CHECK] }, person: personWho() };
  const history = [];
  let replies, stopper, opened, result;
  const script = () => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (reply !== STOP) return reply;
    stopper.abort(new Error('stopped'));
    throw stopper.signal.reason;
  };
  for (const message of messages) {
    [replies, stopper] = [[...message], new AbortController()];
    if (reopens) await opened?.session.close();
    if (reopens || !opened)
      opened = await openSession(script, {
        ...shared,
        history: [...history],
        onEvent: (it) => history.push(it),
      });
    result = await opened.run('It still fails, fix it.', stopper.signal);
  }
  await opened.session.close();
  const checks = history.filter(({ type }) => type === 'check').length;
  return { verdict: `${result.subtype} ${result.proof.level}`, notes: result.proof.notes, checks };
}

describe('an answer to a message that wrote no file, while a check fails', () => {
  const UNVERIFIED = 'error_unverified failing';
  for (const [what, messages, expected] of [
    ['claims a pass after the failing run', [[bash(CHECK), CLAIM]], UNVERIFIED],
    ['claims a pass after another command', [[bash('sh -c true'), CLAIM]], UNVERIFIED],
    ['claims a pass with no call', [[CLAIM]], UNVERIFIED],
    ['rewords a claim that was sent back', [[CLAIM, say('Fixed.')]], UNVERIFIED],
    ['follows a claim that failed', [[CLAIM], [done]], UNVERIFIED],
    ['follows a failed edit', [[read('n.txt'), FAILED_EDIT, done]], UNVERIFIED],
    ['follows a failed edit and Stop', [[read('n.txt'), FAILED_EDIT, STOP], [done]], UNVERIFIED],
    ['follows a wrong edit and Stop', [[read('n.txt'), write('n.txt', '3\n'), STOP], [done]], UNVERIFIED],
    ['follows a test run and Stop', [[bash(CHECK), STOP], [say('Erledigt.')]], 'success failing'],
    ['explains the failure', [[bash('sh -c true'), say('The files differ.')]], 'success failing'],
  ])
    for (const reopens of messages.length > 1 ? [false, true] : [false])
      it(`${what}${reopens ? ', over a reload' : ''}: ${expected}`, async () =>
        assert.equal((await converse(messages, { reopens })).verdict, expected));

  it('costs no check if it only looks, and none after the baseline if it only ran the check', async () => {
    const question = await converse([[read('n.txt'), bash('ls'), say('It holds 1.')]]);
    assert.deepEqual([question.verdict, question.checks], ['success unchecked', 0]);
    const why = await converse([[bash(CHECK), say('They differ.')], [say('In the first line.')]]);
    assert.equal(why.checks, 1);
  });

  it('is a question again once the work is proven', async () => {
    const fix = [read('n.txt'), FAILED_EDIT, write('n.txt', '2\n'), done];
    const { verdict, checks } = await converse([fix, [say('It holds 2.')]]);
    assert.deepEqual([verdict, checks], ['success unchecked', 2]);
  });
});

describe("an experiment on an editor's files", () => {
  afterEach(() => setLender(undefined));

  it('is left out with the reason that the editor gives', async () => {
    setLender(async () => 'It is open.');
    const { notes } = await converse([[read('check.sh'), write('check.sh', 'true\n'), done]]);
    assert.equal(notes.at(-1), 'It is open.');
  });

  it('ends when they are recalled, and has put them back by the end of the loan', async () => {
    const ended = [];
    setLender(async ([file]) => {
      const recall = new AbortController();
      const watch = setInterval(() => {
        if (readFileSync(file, 'utf8').includes('sleep')) recall.abort('You opened it.');
      }, 5);
      return {
        recalled: recall.signal,
        async end() {
          clearInterval(watch);
          ended.push(readFileSync(file, 'utf8'));
        },
      };
    });
    const { notes } = await converse(
      [[read('check.sh'), write('check.sh', 'true\n'), write('hang', ''), done]],
      {
        files: { ...FILES, 'check.sh': '[ -e hang ] && sleep 600\nfalse\n' },
      },
    );
    assert.deepEqual([notes.at(-1), ended], ['You opened it.', ['true\n']]);
  });
});
