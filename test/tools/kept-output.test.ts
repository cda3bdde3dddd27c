import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shorten } from '../../shared/workspace/output-clip';
import { keepIn } from '../../shared/workspace/output-files';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';

const call = (name, args) => ({ calls: [{ name, args }] });
const bash = (command, more = {}) => call('bash', { command, ...more });
const pathIn = (text) => /of (\S+\.out) /.exec(text)?.[1];
const BYPASS = ['--permission-mode', 'bypass', '--output-format', 'stream-json'];
const DONE = { text: 'That is all.' };
const hasSandbox = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0;

(process.platform === 'win32' ? describe.skip : describe)('cut output', function () {
  this.timeout(120_000);

  it('is written only when cut, drops the oldest, and costs no result if it cannot be written', () => {
    const folder = join(folderWith(), 'kept');
    const keep = keepIn(folder, 2500);
    assert.equal(shorten('short', 500, keep), 'short');
    assert.ok(!existsSync(folder));
    const paths = ['a', 'b', 'c'].map((letter, index) => {
      const text = shorten(letter.repeat(1000), 500, keep);
      assert.ok(text.length <= 500);
      utimesSync(pathIn(text), index, index);
      return pathIn(text);
    });
    assert.deepEqual(paths.map(existsSync), [false, true, true]);
    assert.equal(statSync(paths[2]).mode & 0o777, 0o600);
    assert.match(shorten('a'.repeat(1000), 500, keepIn(paths[2])), /characters cut \.\.\.]/);
  });

  it('is masked, readable after a resume in plan mode while nothing else is, and pruned', async () => {
    const [cwd, env] = [folderWith(), { HEADWAY_HOME: folderWith(), A_TOKEN: 'made-up-value' }];
    const script = [bash('seq 20000; echo $A_TOKEN; seq 20000'), DONE];
    const first = await runWithModel(script, [...BYPASS, '--pass-env', 'A_TOKEN', 'Go'], { cwd, env });
    const path = pathIn(first.requests[1].latest);
    assert.match(readFileSync(path, 'utf8'), /\n20000\n\[REDACTED]\n1\n/);
    const id = jsonLines(first.stdout).at(-1).session_id;
    const reads = [
      call('grep', { pattern: 'RED', path }),
      call('read_file', { path, offset: 20001, limit: 1 }),
      bash(`grep RED ${path}`),
      call('grep', { pattern: '.', path: `${dirname(path)}/..` }),
      DONE,
    ];
    const flags = ['--resume', id, '--permission-mode', 'plan', ...(hasSandbox ? ['--sandbox'] : [])];
    const { requests } = await runWithModel(reads, [...flags, 'Look'], { cwd, env });
    for (const turn of [1, 2, 3]) assert.match(requests[turn].latest, /\[REDACTED]/);
    assert.match(requests[4].latest, /outside the workspace/);
    await runCommand(['sessions', 'prune', '--older-than', '0'], { cwd, env });
    assert.deepEqual(readdirSync(dirname(dirname(path))), []);
  });

  it('is kept for checks, timed-out commands and jobs', async () => {
    const script = [
      bash('seq 30000; sleep 60', { timeout: 1 }),
      bash('seq 40000', { background: true }),
      call('job', { id: 1 }),
      DONE,
    ];
    const flags = [...BYPASS, '--max-turns', '4', '--check', 'seq 50000; test "$A_TOKEN"', 'Go'];
    const { stdout, requests } = await runWithModel(script, flags, { env: { A_TOKEN: 'made-up-value' } });
    const events = jsonLines(stdout);
    const texts = [
      events.find(({ type }) => type === 'check').output,
      ...events.filter(({ type }) => type === 'tool_result').map(({ text }) => text),
    ];
    const lengths = texts
      .flatMap((text) => pathIn(text) ?? [])
      .map((path) => readFileSync(path, 'utf8').split('\n').length - 1);
    assert.deepEqual(lengths, [50000, 30000, 40000]);
    assert.match(requests[3].text, /--pass-env A_TOKEN/);
    assert.equal(
      events.filter(({ type, message }) => type === 'warning' && /--pass-env/.test(message)).length,
      1,
    );
  });

  it('does not let a loop run longer, live or in an audit', async () => {
    const stopOf = async (command) => {
      const journal = join(folderWith(), 'run.jsonl');
      const launch = { env: { A_TOKEN: 'made-up-value' } };
      const flags = [...BYPASS, '--max-turns', '30', '--journal', journal, 'Go'];
      const { code, stdout } = await runWithModel(
        [bash(`${command}; echo 'Error: no luck'; exit 1`)],
        flags,
        launch,
      );
      const audit = await runCommand(['audit', journal, '--output-format', 'json']);
      return [code, jsonLines(stdout).at(-1).num_turns, jsonLines(audit.stdout)[0].stopped_at];
    };
    const short = await stopOf('seq 9');
    assert.equal(short[0], 3);
    assert.deepEqual(await stopOf('seq 20000 $A_TOKEN'), short);
    assert.deepEqual(await stopOf('seq 20000; printf "%09d\\n" $$; seq 20000'), short);
  });
});
