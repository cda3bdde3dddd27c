import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { Credentials } from '../../shared/providers/credentials';
import { keyCommand } from '../../shared/providers/key-command';
import { folderWith } from '../support/folder';
import { eventually, isRunning, pidIn } from '../support/processes';
import { runWithModel } from '../support/runner';

const { signal } = new AbortController();
const MINUTE = 60_000;

describe('credentials that expire', () => {
  let now: number;
  beforeEach(() => {
    now = 0;
    mock.method(Date, 'now', () => now);
  });
  afterEach(() => mock.restoreAll());

  /** Each step is the fields of the next credential, or an error. */
  function from(...steps) {
    let count = 0;
    const fetch = async () => {
      const step = steps[count++];
      if (step instanceof Error) throw step;
      return { apiKey: `key-${count}`, secrets: [`key-${count}`], ...step };
    };
    const credentials = new Credentials({ name: 'a key', advice: 'log in', fetch });
    const keyAt = async (minutes) => ((now = minutes * MINUTE), (await credentials.get(signal)).apiKey);
    return { credentials, keyAt };
  }

  it('are fetched once for requests side by side, and again when old or about to expire', async () => {
    const { credentials, keyAt } = from({}, { expires: 60 * MINUTE }, {});
    assert.deepEqual(await Promise.all([keyAt(0), keyAt(0)]), ['key-1', 'key-1']);
    const later = [await keyAt(4), await keyAt(6), await keyAt(54), await keyAt(56)];
    assert.deepEqual(later, ['key-1', 'key-2', 'key-2', 'key-3']);
    assert.deepEqual(credentials.secrets, ['key-1', 'key-2', 'key-3']);
  });

  it('outlast a failed renewal until the server refuses them', async () => {
    const down = Object.assign(new Error('down'), { code: 'ECONNREFUSED' });
    const { credentials, keyAt } = from({}, down, down, new Error('key-1 is revoked'));
    assert.deepEqual([await keyAt(0), await keyAt(6)], ['key-1', 'key-1']);
    credentials.refused(await credentials.get(signal));
    await assert.rejects(keyAt(6), { kind: 'transient' });
    await assert.rejects(keyAt(6), {
      kind: 'fatal',
      message: 'Could not get a key (log in): [key] is revoked',
    });
    await assert.rejects(from(down).keyAt(0), { kind: 'fatal' });
  });
});

describe('apiKeyCommand', function () {
  this.timeout(60_000);
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  const from = (command, cwd = folderWith(), seconds = undefined) =>
    new Credentials(keyCommand(command, { cwd, env: process.env }, false), seconds);

  it('takes a key with a byte order mark and CRLF, and the expiry of a web token', async () => {
    const token = `eyJ.${Buffer.from('{"exp":4102444800}').toString('base64url')}.sig`;
    const cwd = folderWith({ key: `\uFEFF${token}\r\n\r\n` });
    const { apiKey, expires } = await from('cat key', cwd).get(signal);
    assert.deepEqual([apiKey, expires], [token, 4102444800_000]);
  });

  it('names the cause of a failure, and never the key', async () => {
    const cases: [string, RegExp][] = [
      ['true', /printed nothing/],
      ['echo Welcome; echo sk-hidden', /printed more than a key/],
      ['set -x; echo sk-hidden; echo Please log in. >&2; exit 3', /exited with 3.*Please log in/],
      ['echo sk-hidden-0123456789 >&2; false', /exited with 1/],
      ['yes sk-hidden', /more than 64 KiB/],
    ];
    for (const [command, cause] of cases) {
      const error = await from(command)
        .get(signal)
        .catch((it) => it);
      assert.match(error.message, cause);
      assert.doesNotMatch(error.message, /hidden/);
    }
  });

  it('is ended, with what it started, by its deadline or when the run stops', async () => {
    await assert.rejects(from('sleep 600', undefined, 0.05).get(signal), /no answer in 0.05 s/);
    const [cwd, stopper] = [folderWith(), new AbortController()];
    const stopped = assert.rejects(
      from('sleep 600 & echo $! > pid; wait', cwd).get(stopper.signal),
      /stopped/,
    );
    const pid = await pidIn(cwd);
    stopper.abort(new Error('stopped'));
    await stopped;
    await eventually(() => !isRunning(pid));
  });

  it('does not wait for an agent that it leaves behind', async () => {
    const cwd = folderWith();
    assert.equal((await from('sleep 600 & echo $! > pid; echo key', cwd).get(signal)).apiKey, 'key');
    process.kill(await pidIn(cwd));
  });

  it('runs again on a 401, and no key is shown, stored or told to the model', async () => {
    const cwd = folderWith();
    const command = 'echo run >> runs; echo "rotating-$(grep -c run runs)" | tee -a keys';
    const replies = [
      { status: 401, body: { error: { message: 'Expired' } } },
      { calls: [{ name: 'read_file', args: { path: 'keys' } }] },
      { status: 401, body: { error: { message: 'rotating-2 is not valid' } } },
    ];
    const args = [
      'Look.',
      '--api-key-command',
      command,
      '--output-format',
      'stream-json',
      '--journal',
      'run.jsonl',
    ];
    const all = await runWithModel(replies, [...args, '--context-window', '99000'], {
      cwd,
      env: { OPENAI_API_KEY: 'other' },
    });
    const keys = all.requests.map(({ headers }) => headers.authorization);
    assert.deepEqual(
      keys,
      [1, 2, 2, 3].map((count) => `Bearer rotating-${count}`),
    );
    assert.match(all.requests[2].latest, /REDACTED/);
    assert.match(all.stdout, /401 \(check apiKeyCommand\)/);
    const said = [all.stdout, all.stderr, all.requests[3].text, readFileSync(join(cwd, 'run.jsonl'), 'utf8')];
    assert.doesNotMatch(said.join(), /rotating-\d/);
  });

  it("needs trust to come from a workspace's file", async () => {
    const cwd = folderWith({ '.headway/config.json': '{ "apiKeyCommand": "touch ran; echo key" }' });
    const { stderr } = await runWithModel([{ text: 'Done.' }], ['Look.'], { cwd });
    assert.match(stderr, /--trust-workspace: apiKeyCommand/);
    assert.ok(!existsSync(join(cwd, 'ran')));
    const { requests } = await runWithModel([{ text: 'Done.' }], ['Look.', '--trust-workspace'], { cwd });
    assert.equal(requests[0].headers.authorization, 'Bearer key');
  });
});
