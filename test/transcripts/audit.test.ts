import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand } from '../support/runner';

const failing = { calls: [{ tool: 'bash', args: { command: 'make' }, output: 'no rule', exitCode: 2 }] };
const loop = (id: string, count: number, user = 'Build it') =>
  `${JSON.stringify({ id, turns: Array.from({ length: count }, (_, n) => (n ? failing : { ...failing, user })) })}\n`;
const audit = (files: Record<string, string>, ...args: string[]) =>
  runCommand(['audit', ...args], { cwd: folderWith(files) });
const JSON_OUT = ['--output-format', 'json'];

describe('headless-runner audit', () => {
  it('prints a line for each run of standard input, and fails on a stuck one if asked', async () => {
    const stdin = loop('short', 1) + loop('long', 30);
    const { code, stdout } = await runCommand(['audit', '-', '--fail-on-stuck', ...JSON_OUT], { stdin });
    const [short, long] = jsonLines(stdout);
    assert.deepEqual(
      [code, short.stopped_at, short.findings, long.num_turns, long.num_calls],
      [3, null, [], 30, 30],
    );
    assert.equal(long.findings.at(-1).turn, long.stopped_at);
    assert.deepEqual([long.spend.after_stop.turns, long.spend.total.cost_usd], [30 - long.stopped_at, null]);
  });

  it('counts and judges shared replies once, and prices writes for an hour', async () => {
    const usage = {
      cache_creation_input_tokens: 100_000,
      cache_creation: { ephemeral_1h_input_tokens: 40_000 },
    };
    const session = (command: string, count: number) =>
      Array.from({ length: count }, (_, n) => [
        {
          type: 'assistant',
          message: {
            id: `m${n}`,
            model: 'claude-haiku-4-5',
            usage,
            content: [{ type: 'tool_use', id: `t${n}`, name: 'Bash', input: { command } }],
          },
        },
        {
          type: 'user',
          message: {
            content: [
              { type: 'tool_result', tool_use_id: `t${n}`, content: 'Exit code 2\nno', is_error: true },
            ],
          },
        },
      ])
        .flat()
        .map((line) => JSON.stringify(line))
        .join('\n');
    const files = {
      'a.jsonl': session('make', 12),
      'fork.jsonl': session('make', 13),
      'other.jsonl': session('ls', 1),
    };
    const runs = jsonLines((await audit(files, '.', ...JSON_OUT)).stdout);
    assert.deepEqual(
      runs.map(({ num_turns, copied_turns, stopped_at, spend }) => [
        num_turns,
        copied_turns,
        stopped_at !== null,
        spend.total.cost_usd,
      ]),
      [
        [12, 0, true, 1.86],
        [13, 12, false, 0.155],
        [1, 0, false, 0.155],
      ],
    );
  });

  it('does not judge calls whose results it cannot find, and says so', async () => {
    const lines = Array.from({ length: 20 }, (_, n) =>
      JSON.stringify({
        type: 'assistant',
        message: { content: [{ type: 'tool_use', id: `t${n}`, name: 'Read', input: { n } }] },
      }),
    );
    const { stdout } = await audit({ 'a.jsonl': lines.join('\n') }, 'a.jsonl');
    assert.match(stdout, /Not judged: 20 turns/);
    assert.doesNotMatch(stdout, /Spent/);
  });

  it('reads on past a named file that it cannot read', async () => {
    const { code, stdout, stderr } = await audit({ 'a.jsonl': loop('a', 1) }, 'gone.json', 'a.jsonl');
    assert.equal(code, 2);
    assert.match(stderr, /gone\.json: there is no such file/);
    assert.match(stdout, /^Nothing looped/);
  });

  it('skips and counts what is no transcript in a folder, and reads no file twice', async () => {
    const files = { 'd/e/a.jsonl': loop('a', 1), 'd/notes.json': '{}' };
    const { code, stdout, stderr } = await audit(files, 'd', 'd/e/a.jsonl', ...JSON_OUT);
    assert.deepEqual([code, jsonLines(stdout).length], [0, 1]);
    assert.match(stderr, /Skipped 1 file/);
  });

  it('judges with the given settings, even if they turn the guard off', async () => {
    const files = { 'a.jsonl': loop('a', 30), 'c.json': '{"guard":{"mode":"off"}}' };
    const { stdout, stderr } = await audit(
      files,
      'a.jsonl',
      '--config',
      'c.json',
      '--preset',
      'strict',
      ...JSON_OUT,
    );
    assert.equal(jsonLines(stdout)[0].stopped_at, 3);
    assert.match(stderr, /guard\.mode is "off"/);
  });

  it('finds the histories, and shows their text harmlessly', async () => {
    const root = folderWith({
      'claude/projects/p/a.jsonl': loop('a', 30, 'Build \x1b[2Jit\n::error::now'),
      'codex/sessions/2026/b.jsonl': loop('b', 1),
      '.gemini/tmp/p/chats/c.json': loop('c', 1),
    });
    const env = {
      CLAUDE_CONFIG_DIR: join(root, 'claude'),
      CODEX_HOME: join(root, 'codex'),
      GEMINI_CLI_HOME: root,
    };
    const { code, stdout } = await runCommand(['audit'], { env });
    assert.equal(code, 0);
    assert.match(stdout, /stopped 1 of 3 runs[^]*Task +Build it : :error::now\n[^]*a\.jsonl[^]*Estimated/);
  });

  it('names a stuck run among the many of one file, also if its id is short', async () => {
    const { stdout } = await audit({ 'runs-7.jsonl': loop('6', 1) + loop('7', 30) }, 'runs-7.jsonl');
    assert.match(stdout, /File +runs-7\.jsonl\n +Run +7\n/);
  });

  it('says where it looked when it finds nothing', async () => {
    const env = { CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' };
    const { code, stderr, home } = await runCommand(['audit'], { env });
    assert.equal(code, 0);
    assert.ok(stderr.includes(join(home, '.codex', 'sessions')));
  });
});
