import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';

const POST = { session_id: 's', hook_event_name: 'PostToolUse', tool_name: 'Bash', tool_response: 'a.txt' };

async function hook(home: string, payload: object, env = {}) {
  const launch = { stdin: JSON.stringify(payload), env: { HEADWAY_HOME: home, ...env } };
  const { code, stdout, stderr } = await runCommand(['hook', 'claude'], launch);
  assert.equal(code, 0);
  return { answer: JSON.parse(stdout), stderr };
}

describe('headless-runner hook AGENT', () => {
  it('keeps every concurrent call, privately, without secrets and inside its folder', async () => {
    const home = folderWith();
    const payload = { ...POST, session_id: '../../out', tool_response: `hunter2-key ${'x'.repeat(99_000)}` };
    await Promise.all(
      ['a', 'b', 'c', 'd'].map((id) =>
        hook(home, { ...payload, tool_use_id: id }, { API_KEY: 'hunter2-key' }),
      ),
    );
    await hook(home, { ...payload, hook_event_name: 'Stop' });
    const files = ['hooks', 'sessions'].flatMap((name) =>
      readdirSync(join(home, name)).map((file) => join(home, name, file)),
    );
    assert.equal(files.length, 2);
    for (const file of files) {
      assert.doesNotMatch(readFileSync(file, 'utf8'), /hunter2|x{3000}/);
      if (process.platform !== 'win32') assert.equal(statSync(file).mode & 0o077, 0);
    }
    const { events } = readJournal(files[1]);
    assert.equal(events.filter(({ type }) => type === 'tool_result').length, 4);
    assert.equal(events.at(-1).subtype, 'success');
  });

  it("follows the user's settings as they change, and a workspace's only as untrusted", async () => {
    const home = folderWith({ 'config.json': '{ "guard": { "repeat": { "thresholds": [2] } } } // mine' });
    const payload = { ...POST, cwd: folderWith({ '.headway/config.json': '{"guard":{"mode":"off"}}' }) };
    await hook(home, payload);
    assert.match((await hook(home, payload)).answer.hookSpecificOutput.additionalContext, /2 times/);
    assert.deepEqual(await hook(home, payload, { HEADWAY_GUARD_MODE: 'off' }), { answer: {}, stderr: '' });
    writeFileSync(join(home, 'config.json'), '{"guard":{"mode":"of"}}');
    const { answer, stderr } = await hook(home, payload);
    assert.deepEqual(answer, {});
    assert.match(stderr, /guard\.mode/);
  });

  it('gets past damaged state, a damaged cache and the lock of a dead process', async () => {
    const home = folderWith({
      'hooks/hook-claude-s.json': '{"ver',
      'hooks/hook-claude-s@2147483000@': '',
    });
    assert.deepEqual(await hook(home, POST), { answer: {}, stderr: '' });
    assert.deepEqual(readdirSync(join(home, 'hooks')), ['hook-claude-s.json']);
    const cache = join(home, 'bytecode', 'hook-answer.cjs.bin');
    const stored = readFileSync(cache);
    writeFileSync(cache, stored.fill(7, stored.length - 9000, stored.length - 300));
    assert.deepEqual(await hook(home, POST), { answer: {}, stderr: '' });
  });

  it('decides nothing on bad input, input that never comes, or a home that cannot be written', async () => {
    const env = { HEADWAY_HOME: join(folderWith({ file: '' }), 'file') };
    const launches = [{ stdin: '' }, { stdin: '{"a":}' }, { stdin: JSON.stringify(POST), env }];
    for (const launch of process.platform === 'win32' ? launches : [...launches, {}]) {
      const { code, stdout, stderr } = await runCommand(['hook', 'claude'], launch);
      assert.deepEqual([code, stdout], [0, '{}\n']);
      assert.match(stderr, /skipped this event/);
    }
  });

  it('does not take a misplaced install for an event', async () => {
    const { code, stdout, stderr } = await runCommand(['hook', 'claude', 'install']);
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, /hook install claude/);
  });

  it('answers although the input stays open', async () => {
    const during = (child) => child.stdin.write(JSON.stringify(POST));
    const { code, stdout, stderr } = await runCommand(['hook', 'claude'], { during });
    assert.deepEqual([code, stdout, stderr], [0, '{}\n', '']);
  });
});
