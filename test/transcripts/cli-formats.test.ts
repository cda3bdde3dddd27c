import assert from 'node:assert/strict';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { judgeRun } from '../../shared/transcripts/judge';
import { geminiShellResult } from '../../shared/transcripts/wrappers';
import type { Format } from '../../shared/transcripts/format';
import { claudeCode } from '../../shared/transcripts/formats/claude-code';
import { codexExec } from '../../shared/transcripts/formats/codex-exec';
import { codexRollout } from '../../shared/transcripts/formats/codex-rollout';
import { geminiCli } from '../../shared/transcripts/formats/gemini-cli';

function runsOf(format: Format, values: unknown[]) {
  assert.deepEqual(
    [claudeCode, codexRollout, codexExec, geminiCli].filter((each) => each.recognises(values[0])),
    [format],
  );
  const reader = format.open();
  return [...values.map((value, index) => reader.add({ line: index + 1, value })), reader.end()].filter(
    (run) => run !== undefined,
  );
}
const turnsOf = (format: Format, values: unknown[]) => runsOf(format, values).flatMap(({ turns }) => turns);
const endings = (format: Format, values: unknown[]) =>
  turnsOf(format, values)
    .flatMap(({ steps }) => steps)
    .map((step) => step.refusal?.source ?? `${step.outcome} ${step.exitCode ?? '-'} ${step.output}`);

describe('Claude Code transcripts', () => {
  const user = (content: unknown, more = {}) => ({ type: 'user', message: { content }, ...more });
  const reply = (id: string, block: object, message = {}, more = {}) => ({
    type: 'assistant',
    message: { id, content: [block], ...message },
    ...more,
  });
  const use = (id: string) => ({ type: 'tool_use', id, name: 'Bash', input: { command: id } });
  const result = (id: string, content: string, is_error = false) =>
    user([{ type: 'tool_result', tool_use_id: id, content, is_error }]);
  const words = { type: 'text', text: 'Done.' };

  it('joins the lines of a reply and counts its usage once', () => {
    const usage = (output_tokens: number) => ({
      usage: { input_tokens: 1, cache_read_input_tokens: 9, output_tokens },
    });
    const log = [
      user('go'),
      reply('m', use('a'), usage(2)),
      result('a', 'A<system-reminder>x</system-reminder>'),
      { type: 'novel' },
      reply('m', use('b'), usage(7)),
      result('b', 'Exit code 2\nB', true),
    ];
    assert.deepEqual(
      turnsOf(claudeCode, log).map((turn) => turn.usage),
      [{ input_tokens: 10, output_tokens: 7, cache_read_tokens: 9, cache_write_tokens: 0 }],
    );
    assert.deepEqual(endings(claudeCode, log), ['ok - A', 'error 2 B']);
  });

  it('tells refusals from failures', () => {
    const texts = [
      "The user doesn't want to proceed.",
      'PreToolUse:Bash hook error: no',
      'Permission to use Bash was denied',
      'Permission denied',
      'odd',
    ];
    const log = texts.flatMap((text, n) => [reply(`m${n}`, use(`c${n}`)), result(`c${n}`, text, true)]);
    const last = { type: 'result', permission_denials: [{ tool_use_id: 'c4' }] };
    assert.deepEqual(endings(claudeCode, [...log, last]), [
      'person',
      'hook',
      'permission',
      'error - Permission denied',
      'permission',
    ]);
  });

  it("keeps the program's own lines and subagents apart from the conversation", () => {
    const turns = turnsOf(claudeCode, [
      user('go'),
      reply('s', words, {}, { parent_tool_use_id: 'task' }),
      reply('a', words),
      user('hint', { isMeta: true }),
      user('<local-command-stdout>hi</local-command-stdout>'),
      reply('e', words, { model: '<synthetic>' }),
      { type: 'system', subtype: 'compact_boundary' },
      user('so far', { isCompactSummary: true }),
      reply('b', words),
    ]);
    assert.deepEqual(
      turns.map((turn) => [turn.agent, turn.user, turn.afterCompaction]),
      [
        ['task', undefined, undefined],
        [undefined, 'go', undefined],
        [undefined, undefined, true],
      ],
    );
  });

  it('gives a run for each session of a stream', () => {
    const log = ['x', 'y'].flatMap((session_id) => [
      { type: 'system', subtype: 'init', session_id },
      reply('m', words),
    ]);
    assert.deepEqual(
      runsOf(claudeCode, log).map(({ id }) => id),
      ['x', 'y'],
    );
  });
});

describe('Codex rollouts', () => {
  const item = (payload: object) => ({ type: 'response_item', payload });
  const call = (call_id: string, name = 'exec_command') => ({
    type: 'function_call',
    call_id,
    name,
    arguments: '{"cmd":"make"}',
  });
  const output = (call_id: string, text: string) => ({ type: 'function_call_output', call_id, output: text });
  const user = (text: string) =>
    item({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
  const tokens = (last: number, total: number) => ({
    type: 'event_msg',
    payload: {
      type: 'token_count',
      info: { last_token_usage: { input_tokens: last }, total_token_usage: { input_tokens: total } },
    },
  });
  const exchange = (id: string) => [item(call(id)), item(output(id, 'x'))];

  it('unwraps old and new outputs', () => {
    const texts = [
      'Chunk ID: 1f\nWall time: 0.5 seconds\nProcess exited with code 2\nOutput:\nnew',
      '{"output":"old","metadata":{"exit_code":0}}',
      'exec command rejected by user',
      'aborted',
    ];
    const log = [
      { id: 'r', timestamp: 't', instructions: null },
      ...texts.flatMap((text, n) => [call(`c${n}`), output(`c${n}`, text)]),
    ];
    assert.deepEqual(endings(codexRollout, log), [
      'error 2 new',
      'ok 0 old',
      'person',
      'cancelled - aborted',
    ]);
  });

  it('times a poll', () => {
    const [step] = turnsOf(codexRollout, [
      item(call('p', 'write_stdin')),
      item(output('p', 'Wall time: 5.0 seconds\nProcess running with session ID 7\nOutput:\n')),
    ])[0].steps;
    assert.deepEqual([callOf(step.tool, step.args).role, step.seconds, step.output], ['wait', 5, '']);
  });

  it('counts usage once, whether it is logged before or after its reply', () => {
    const after = [...exchange('a'), tokens(10, 10), tokens(10, 10), ...exchange('b'), tokens(20, 30)];
    const before = [tokens(10, 10), ...exchange('a'), tokens(10, 10), tokens(20, 30), ...exchange('b')];
    for (const log of [after, before])
      assert.deepEqual(
        turnsOf(codexRollout, log).map(({ usage }) => usage?.input_tokens),
        [10, 20],
      );
  });

  it('notes the model, the person and compaction', () => {
    const turns = turnsOf(codexRollout, [
      { type: 'turn_context', payload: { model: 'm' } },
      user('go'),
      ...exchange('a'),
      { type: 'compacted', payload: {} },
      user('<environment_context>x'),
      user('# AGENTS.md instructions for /a'),
      ...exchange('b'),
    ]);
    assert.deepEqual(
      turns.map((turn) => [turn.model, turn.user, turn.afterCompaction]),
      [
        ['m', 'go', undefined],
        ['m', undefined, true],
      ],
    );
  });
});

describe("Gemini CLI's compression", () => {
  it('makes no turns or messages of the history that it logs again', () => {
    const user = (id: string, text: string) => ({ id, type: 'user', content: [{ text }] });
    const reply = (id: string) => ({ id, type: 'gemini', content: id, model: 'm' });
    const copy = (id: string) => ({ id, type: 'gemini', content: [{ text: id }] });
    const log = [
      { sessionId: 's', projectHash: 'p' },
      ...[user('1', 'Build it'), reply('a')],
      ...[user('2', 'A summary'), copy('thanks'), user('3', 'Build it'), copy('a again')],
      { $patch: { removeIds: ['1', 'a'] } },
      reply('b'),
    ];
    assert.deepEqual(
      turnsOf(geminiCli, log).map(({ text, user, afterCompaction }) => [text, user, afterCompaction]),
      [
        ['a', 'Build it', undefined],
        ['b', undefined, true],
      ],
    );
  });
});

describe('codex exec --json', () => {
  const start = { type: 'thread.started', thread_id: 't' };
  const command = (type: string, id: string, more = {}) => ({
    type: `item.${type}`,
    item: { id, type: 'command_execution', command: `/bin/bash -lc 'echo '"\\"${id}\\""`, ...more },
  });

  it('puts overlapping calls in one turn', () => {
    const log = [
      start,
      command('started', 'a'),
      command('started', 'b'),
      command('completed', 'b', { exit_code: 1, aggregated_output: 'B' }),
      command('completed', 'a', { status: 'declined' }),
      command('started', 'c'),
    ];
    assert.deepEqual(
      turnsOf(codexExec, log).map(({ steps }) => steps.map(({ tool, args }) => callOf(tool, args).command)),
      [['echo "a"', 'echo "b"'], ['echo "c"']],
    );
    assert.deepEqual(endings(codexExec, log), ['permission', 'error 1 B', 'cancelled - ']);
  });

  it('does not take edits of one file for a loop', () => {
    const edits = Array.from({ length: 15 }, (_, n) => ({
      type: 'item.completed',
      item: { id: `item_${n}`, type: 'file_change', changes: [{ path: 'a.c', kind: 'update' }] },
    }));
    const { verdicts, stoppedAt } = judgeRun({ turns: turnsOf(codexExec, [start, ...edits]) }, DEFAULT_GUARD);
    assert.deepEqual([verdicts.length, stoppedAt], [15, null]);
  });
});

describe('Gemini CLI transcripts', () => {
  const head = { sessionId: 's', projectHash: 'p' };
  const output =
    'Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nProcess Group PGID: 81';
  const toolCalls = [
    {
      id: 'c',
      name: 'run_shell_command',
      args: { command: 'make' },
      status: 'success',
      result: [{ functionResponse: { response: { output } } }],
    },
  ];
  const messages = [
    { id: 'u', type: 'user', content: 'go' },
    { id: 'g', type: 'gemini', content: '', toolCalls },
  ];

  it('reads a document and a log alike', () => {
    const log = [
      head,
      messages[0],
      { id: 'g', type: 'gemini', content: '' },
      { $set: { lastUpdated: 'now' } },
      messages[1],
      { $set: { messages } },
    ];
    assert.deepEqual(turnsOf(geminiCli, log), turnsOf(geminiCli, [{ ...head, messages }]));
    assert.deepEqual(endings(geminiCli, log), ['error 2 no rule']);
  });

  it('keeps rewound replies, which were paid for', () => {
    const log = [
      head,
      ...messages,
      { $rewindTo: 'u' },
      { id: 'v', type: 'user', content: 'again' },
      { id: 'h', type: 'gemini', content: 'Done.' },
    ];
    assert.deepEqual(
      turnsOf(geminiCli, log).map(({ user }) => user),
      ['go', 'again'],
    );
  });

  it('reads a stream', () => {
    const turns = turnsOf(geminiCli, [
      { type: 'init', session_id: 's' },
      { type: 'tool_use', tool_id: 'c', tool_name: 'read_file', parameters: {} },
      { type: 'tool_result', tool_id: 'c', status: 'error', error: { message: 'gone' } },
      ...['Do', 'ne.'].map((content) => ({ type: 'message', role: 'assistant', content })),
    ]);
    assert.deepEqual(
      turns.map(({ text, steps }) => [text, steps[0]?.outcome]),
      [
        ['', 'error'],
        ['Done.', undefined],
      ],
    );
  });
});

describe("Gemini CLI's shell result", () => {
  it('is read inside its untrusted mark', () => {
    const text =
      '<untrusted_context>\nOutput: no\nExit Code: 1\nProcess Group PGID: 77\n</untrusted_context>';
    assert.deepEqual(geminiShellResult(text, false), { output: 'no', exitCode: 1, isError: true });
  });
});
