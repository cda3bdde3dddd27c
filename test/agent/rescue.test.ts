import assert from 'node:assert/strict';
import { bash, call, done, personWho, runSession, say, scriptedProvider, write } from '../support/session';

const isFresh = ({ messages }) => messages[0].text.includes('Start afresh');
const stuckUntilFresh = (request, turn) =>
  isFresh(request) ? done : turn === 1 ? write('kept', 'x') : bash('no-such-program');
const lastSteps = ({ of }) =>
  of('guard')
    .map(({ action }) => action)
    .filter((action) => !['remind', 'refuse'].includes(action));

describe('a rescue', () => {
  it('drops the looping turns, and keeps the task, the work and the dead end', async () => {
    const run = await runSession(stuckUntilFresh, { config: { rescue: true } });
    const { messages } = run.requests.at(-1);
    assert.deepEqual([run.result.subtype, lastSteps(run), messages.length], ['success', ['rescue'], 1]);
    assert.match(
      messages[0].text,
      /Do the task\.[^]*Files changed\nkept[^]*before the loop[^]*write_file[^]*in vain[^]*no-such-program: command not found/,
    );
    assert.equal(messages[0].text.split('in vain')[1].match(/"no-such-program"/g).length, 1);
  });

  it('happens once', async () => {
    const run = await runSession([bash('no-such-program')], { config: { rescue: true } });
    assert.deepEqual([run.result.subtype, lastSteps(run)], ['error_stuck', ['rescue', 'wrap_up', 'stop']]);
  });

  it('is not spent on refusals, which a fresh start would not lift', async () => {
    const run = await runSession([bash('touch a')], {
      config: { rescue: true, permissions: { mode: 'default' } },
    });
    assert.deepEqual([run.result.subtype, lastSteps(run)], ['error_blocked', ['wrap_up', 'stop']]);
  });

  it("can be handed to another model, at that model's price", async () => {
    const rescueProvider = { ...scriptedProvider([say('Solved.')]), model: 'strong' };
    const prices = { scripted: { input: 0, output: 0 }, strong: { input: 10_000, output: 0 } };
    const { result } = await runSession(stuckUntilFresh, { rescueProvider, config: { prices } });
    assert.deepEqual(
      [result.result, result.total_cost_usd, rescueProvider.requests.length],
      ['Solved.', 1, 1],
    );
  });

  it("is a person's choice at a pause", async () => {
    const run = await runSession(stuckUntilFresh, { person: personWho({ pause: [{ choice: 'rescue' }] }) });
    assert.deepEqual([run.result.subtype, lastSteps(run)], ['success', ['pause']]);
  });
});

describe('a reply that neither acts nor answers', () => {
  it('is cut off when it chants, and enters the history once', async () => {
    const run = await runSession([say('I shall look once more. '.repeat(500))]);
    assert.deepEqual([run.result.subtype, run.result.num_turns], ['error_stuck', 3]);
    assert.ok(run.requests[1].messages[1].text.length < 50);
  });

  it('is sent back when it only announces an action, unless it is a plan', async () => {
    const script = [say('Let me run the tests.'), call('glob', { pattern: '*' }), done];
    assert.equal((await runSession(script)).result.result, 'Done.');
    assert.equal(
      (await runSession(script, { config: { permissions: { mode: 'plan' } } })).result.num_turns,
      1,
    );
  });

  it('is bounded with the guard off', async () => {
    assert.equal(
      (await runSession([say('')], { config: { guard: { mode: 'off' } } })).result.subtype,
      'error_stuck',
    );
  });
});

describe('new edits that keep meeting one failing check', () => {
  it('stop counting as progress', async () => {
    const { result } = await runSession(
      (_request, turn) => (turn % 2 ? write('a', 'x'.repeat(turn)) : done),
      { config: { checks: ['echo "Error: no"; false'] } },
    );
    assert.deepEqual([result.subtype, result.num_turns], ['error_unverified', 16]);
  });
});
