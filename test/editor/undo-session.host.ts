// Undo and Redo beside a run, a conversation and another holder of the session.
import assert from 'node:assert/strict';
import { headwayHome } from '../../shared/config/home';
import { lockSession } from '../../shared/journal/lock';
import { eventually } from '../support/processes';
import { runWithModel } from '../support/runner';
import { call, HELD } from './support/script';
import { bash, useUndo } from './support/undo';

const write = (path: string) => call('write_file', { path, content: `${path}\n` });

describe('undo in a session', () => {
  const user = useUndo();
  const { host, has } = user;
  const home = headwayHome(process.env);
  const messages = () => host.events('user').length;

  beforeEach(() => user.open({}));

  it('touches no file while another has the session, also if it is taken during the dialog', async () => {
    await user.ask(write('a.txt'));
    const lock = () => lockSession(home, host.chat.state.sessionId);
    let unlock = lock();
    await user.revert('a.txt');
    await user.goBack();
    unlock();
    await user.goBack(() => ((unlock = lock()), 'Go Back'));
    unlock();
    assert.equal(user.notices.filter((text) => text.includes('in use')).length, 3);
    assert.deepEqual([has('a.txt'), messages(), user.dialogs.length], [true, 1, 1]);
  });

  it('lists what the command has added to the session since', async () => {
    await user.ask(write('a.txt'));
    const args = ['More', '--resume', host.chat.state.sessionId, '--permission-mode', 'bypass'];
    await runWithModel([write('b.txt'), { text: 'Done.' }], args, {
      cwd: user.root,
      env: { HEADWAY_HOME: home },
    });
    await user.goBack();
    assert.match(user.listed('Will be undone'), /a\.txt.*b\.txt/s);
    assert.deepEqual(['a.txt', 'b.txt'].filter(has), []);
  });

  it('does no more than the dialog listed, though the run went on', async () => {
    const asked = user.ask(write('a.txt'), bash(HELD.command), write('late.txt'));
    await eventually(() => has(HELD.started));
    await user.goBack(async () => {
      if (user.dialogs.length > 1) return undefined;
      user.sh(HELD.release);
      await asked;
      return 'Go Back';
    });
    assert.doesNotMatch(user.dialogs[0], /late\.txt/);
    assert.match(user.listed('Will be undone'), /late\.txt/);
    assert.deepEqual([has('a.txt'), has('late.txt'), messages()], [true, true, 1]);
  });

  it('stops the run to go back', async () => {
    const asked = user.ask(write('a.txt'), bash(HELD.command));
    await eventually(() => has(HELD.started));
    await user.goBack();
    await asked;
    assert.deepEqual([user.dialogs.length, has('a.txt'), messages()], [1, false, 0]);
  });

  it('blames no command for a revert during a run, and tells the model', async () => {
    const script = [write('a.txt'), bash(`cat a.txt; ${HELD.command}`)];
    const requests = await user.askAndMeanwhile(script, () => user.revert('a.txt'));
    assert.equal(has('a.txt'), false);
    const actors = host.events('changes').flatMap(({ changes }) => changes.map(({ actor }) => actor));
    assert.deepEqual(actors, ['model', 'person']);
    assert.match(requests.at(-1).latest, /reverted.*a\.txt/);
    await user.sees();
    await user.redo();
    await user.sees(/^a\.txt/);
    assert.match((await user.ask())[0].latest, /brought back.*a\.txt/);
  });

  it('redoes files and conversation, step by step', async () => {
    for (const path of ['a.txt', 'b.txt', 'c.txt']) await user.ask(write(path));
    for (const message of [2, 1, 0]) await user.goBack('Go Back', message);
    for (const count of [0, 1, 2, 3]) {
      assert.deepEqual([['a.txt', 'b.txt', 'c.txt'].filter(has).length, messages()], [count, count]);
      await user.redo();
    }
    assert.match(user.notices.at(-1), /nothing to redo/);
    await user.sees(/^a\.txt/, /^b\.txt/, /^c\.txt/);
    assert.match((await user.ask())[0].text, /a\.txt.*b\.txt.*c\.txt/s);
  });

  it('redoes a conversation in which no file changed', async () => {
    await user.ask();
    await user.ask();
    await user.goBack('Go Back', 1);
    await user.redo();
    assert.equal(messages(), 2);
  });

  for (const message of [0, 1]) {
    it(`redoes the files alone once something was said in place of message ${message + 1}`, async () => {
      await user.ask();
      await user.ask(write('a.txt'));
      await user.goBack('Go Back', message);
      await user.ask(write('b.txt'));
      await user.redo();
      assert.deepEqual([has('a.txt'), has('b.txt'), messages()], [true, true, message + 1]);
      assert.match(user.notices.at(-1), /conversation/);
    });
  }
});
