// What the chat makes of real runs.
import assert from 'node:assert/strict';
import { STOP_PRESSED } from '../../shared/protocol/stop';
import { isLiveOnly } from '../../shared/protocol/stream';
import { ProviderError } from '../../shared/providers/provider';
import { Transcript } from '../../shared/views/chat';
import { endingOf, levelSentence } from '../../shared/views/chat-ending';
import { announcement } from '../../shared/views/chat-words';
import {
  bash,
  call,
  done,
  openSession,
  personWho,
  read,
  runSession,
  scriptedProvider,
  write,
} from '../support/session';
import { entriesOf, result } from './entries';

const stored = ({ events }) => new Transcript(entriesOf(events.filter((event) => !isLiveOnly(event)))).items;
const stopsAtPause = () => ({ person: personWho({ pause: [{ choice: 'stop' }] }) });
const inTurn =
  (...replies) =>
  (_, turn) =>
    replies[(turn - 1) % replies.length];

describe('a guard row', () => {
  const cases = [
    ['a failing command', [bash('echo no; exit 1')], '`echo no; exit 1` failed the same way 3 times.'],
    ['a missing file', [read('gone')], 'Reading `gone` failed the same way 3 times.'],
    ['one result', [bash('echo a')], '`echo a` gave the same result 3 times.'],
    [
      'a cycle',
      inTurn(bash('echo a'), bash('echo b')),
      '`echo a` and `echo b` keep giving the same results.',
    ],
    [
      'one error',
      (_, turn) => bash(`echo no; exit 1; ${turn}`),
      '3 calls failed the same way, most recently `echo no; exit 1; 3`.',
    ],
    ['one write', [write('a', 'x')], 'The same content was written to a 3 times.'],
    ['empty replies', [{}], 'The reply was empty; 2 in a row have done nothing.'],
  ];
  for (const [name, script, sentence] of cases)
    it(`says what repeated, and names no rule: ${name}`, async () => {
      const items = stored(await runSession(script, stopsAtPause()));
      const rows = items.filter(({ kind }) => kind === 'guard');
      const spoken = rows.map((row) => announcement([row]));
      assert.ok(
        rows.some(({ findings }) => findings[0].sentence === sentence),
        spoken.join('\n'),
      );
      for (const words of spoken) assert.doesNotMatch(words, /storm|cycle|failure|\(turn|Spent|`/);
    });

  it('counts every time that the call ran, whichever rule has the last word', async () => {
    const run = await runSession([bash('cat gone')], stopsAtPause());
    const ran = run.of('tool_result').filter(({ kind }) => kind === 'error').length;
    const row = stored(run).findLast(({ kind }) => kind === 'guard');
    assert.equal(announcement([row]), `Guard paused: cat gone failed the same way ${ran} times.`);
  });
});

describe('the ending card', () => {
  const head = ({ title, tone, canRetry }) => [title, tone, canRetry];
  const card = (more) => endingOf({ ...result('success'), reason: 'The model finished.', ...more });
  const proof = (level, checks = []) => ({ level, checks, concerns: [], notes: [] });

  it('is green only for a success that is proven or passing', () => {
    const tones = (subtype) =>
      ['proven', 'passing', 'doubtful', 'failing', 'unchecked'].map(
        (level) => card({ subtype, proof: proof(level), files_changed: ['a'] }).tone,
      );
    assert.deepEqual(tones('success'), ['good', 'good', 'warn', 'bad', 'warn']);
    for (const subtype of ['error_stuck', 'error_interrupted']) assert.ok(!tones(subtype).includes('good'));
    const old = card({ files_changed: ['a'], checks: [{ command: 't', passed: true }] });
    assert.deepEqual(head(old), ['Finished', 'muted', false]);
  });

  it('is neutral for an answer, unless a check was left failing', () => {
    const check = { command: 't', before: null, after: null };
    const answer = card({ proof: proof('unchecked', [check]) });
    assert.equal(announcement([answer]), 'Answered.');
    assert.equal(answer.tone, 'muted');
    const before = { passed: false, tests: null };
    assert.equal(card({ proof: proof('unchecked', [{ ...check, before }]) }).tone, 'warn');
  });

  it('names the level of a run that failed, and no rule', () => {
    const reason = 'The guard ended the run (storm). Why.';
    const stuck = card({ subtype: 'error_stuck', reason, proof: proof('failing') });
    assert.equal(stuck.reason, 'The guard ended the run. Why.');
    assert.match(levelSentence(stuck), /^Proof: failing\. A check fails/);
  });

  it("puts a stop at a pause down to the person, under the guard's ending", async () => {
    const run = await runSession([read('gone')], stopsAtPause());
    assert.deepEqual([run.result.subtype, run.of('guard').at(-1).action], ['error_stuck', 'pause']);
    assert.deepEqual(head(stored(run).at(-1)), ['You stopped the run', 'muted', false]);
  });

  it('tells the Stop button from any other interruption', async () => {
    const run = await openSession([done]);
    const after = async (why) => endingOf(await run.run('Go', AbortSignal.abort(new Error(why))));
    assert.equal(announcement([await after(STOP_PRESSED)]), 'You stopped the run.');
    const reloaded = await after('the window was closed.');
    assert.deepEqual(
      [...head(reloaded), reloaded.reason],
      ['This run was cut off', 'warn', true, 'The window was closed.'],
    );
    await run.session.close();
  });
});

describe('the stored transcript', () => {
  it('keeps half a reply without its secrets, and the model is never sent it', async () => {
    const model = scriptedProvider([done]);
    let hasFailed = false;
    function reply(request, options) {
      if (hasFailed) return model.reply(request, options);
      hasFailed = true;
      for (const kind of ['reasoning', 'text'])
        for (const text of ['Half of sk-0123', '456789abcdef']) options.onDelta({ kind, text });
      throw new ProviderError('revoked', 'fatal', { fault: 'key' });
    }
    const run = await openSession([], { provider: { ...model, reply }, secrets: ['sk-0123456789abcdef'] });
    assert.equal((await run.run()).fault, 'key');
    await run.run('Go on.').finally(() => run.session.close());
    const [, half] = stored(run);
    assert.equal(half.isCutOff, true);
    for (const text of [half.text, half.reasoning]) assert.match(text, /^Half of (?!sk-)/);
    assert.doesNotMatch(JSON.stringify(model.requests[0].messages), /Half/);
  });

  it('tells a baseline and an experiment from a check', async () => {
    const edit = call('edit_file', { path: 'tests/t.sh', old_string: 'exit 1', new_string: 'exit 0' });
    const run = await runSession([read('tests/t.sh'), edit, done], {
      files: { 'tests/t.sh': 'exit 1\n' },
      config: { checks: ['sh tests/t.sh'] },
    });
    const rows = stored(run).flatMap(({ kind, tool, status }) =>
      kind === 'tool' ? `${tool} ${status}` : [],
    );
    assert.deepEqual(rows.slice(0, 5), [
      'baseline error',
      'read_file ok',
      'edit_file ok',
      'check ok',
      'experiment error',
    ]);
  });
});
