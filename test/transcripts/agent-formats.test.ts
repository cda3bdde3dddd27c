import assert from 'node:assert/strict';
import { join } from 'node:path';
import { readRuns } from '../../shared/transcripts/read';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand } from '../support/runner';

const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const text = (text) => ({ type: 'text', text });
const user = (content) => ({ role: 'user', content });
const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });
const results = (turns) =>
  turns.map(({ steps }) =>
    steps.map(({ outcome, exitCode, output }) => `${outcome} ${exitCode ?? '-'} ${output}`).join('|'),
  );
const tokens = (turns) => turns.map(({ usage }) => usage && [usage.input_tokens, usage.output_tokens]);
const column = (turns, name) => turns.map((turn) => turn[name]);
const audit = (files, ...args) =>
  runCommand(['audit', ...args, '--output-format', 'json'], { cwd: folderWith(files) });

async function read(format, ...values) {
  const runs = [];
  const path = join(folderWith({ 'a.jsonl': lines(...values) }), 'a.jsonl');
  for await (const run of readRuns(path, { onProblem: assert.fail })) runs.push(run);
  assert.deepEqual(column(runs, 'format'), [format]);
  return runs[0].turns;
}

const piHeader = (id) => ({
  type: 'session',
  version: 3,
  id,
  timestamp: '2026-01-01T00:00:00Z',
  cwd: '/app',
});
const piEntry = (id, parentId, message) => ({ type: 'message', id, parentId, message });
const piReply = (id, parentId) =>
  piEntry(
    id,
    parentId,
    assistant([{ type: 'toolCall', id, name: 'bash', arguments: { command: 'make' } }], {
      timestamp: 5,
      usage: { input: 10, output: 5, cacheRead: 80, cacheWrite: 10, cost: { total: 0.5 } },
    }),
  );
const qwen = (type, parts, more = {}) => ({ uuid: 'u', sessionId: 's', type, message: { parts }, ...more });
const qwenCall = (id) => [{ functionCall: { id, name: 'run_shell_command', args: { command: 'make' } } }];
const copilot = (type, data, more = {}) => ({ type, id: 'e', data, ...more });
const copilotReply = (id, more = {}) =>
  copilot(
    'assistant.message',
    { messageId: id, apiCallId: id, toolRequests: [{ toolCallId: id, name: 'bash' }] },
    more,
  );
const clineSession = (...messages) => ({
  version: 1,
  agent: 'lead',
  sessionId: 's',
  updated_at: '',
  messages,
});
const details = (n) => text(`<environment_details>\n12:0${n}\n</environment_details>`);
const clineTask = (count, command) => [
  user([text('<task>\nBuild it\n</task>'), details(0)]),
  ...times(count, (n) => [
    assistant([
      text(
        `<execute_command>\n<command>${command(n)}</command>\n<task_progress>${n}</task_progress>\n</execute_command>`,
      ),
    ]),
    user([
      text(`[execute_command for '${command(n)}'] Result:`),
      text(`Command executed.\nOutput:\n${[...command(n)].reverse().join('')}`),
      details(n),
    ]),
  ]),
];

describe('transcripts of pi, Qwen Code, Copilot CLI and Cline', () => {
  it('reads every branch of a pi session, and no failed request as a reply', async () => {
    const failed = [text('no rule\n\n\nCommand exited with code 2')];
    const turns = await read(
      'pi',
      piHeader('s'),
      piEntry('a', null, user('Build it')),
      piReply('b', 'a'),
      piEntry('c', 'b', { role: 'toolResult', toolCallId: 'b', content: failed, isError: true }),
      piEntry('d', 'c', assistant([], { stopReason: 'error' })),
      { type: 'compaction', id: 'e', parentId: 'd' },
      piReply('f', 'e'),
      piReply('g', 'a'),
    );
    assert.deepEqual(results(turns), ['error 2 no rule', 'cancelled - ', 'cancelled - ']);
    assert.deepEqual(column(turns, 'afterMessage'), [true, undefined, true]);
    assert.deepEqual(column(turns, 'afterCompaction'), [undefined, true, undefined]);
    assert.deepEqual([tokens(turns)[0], turns[0].cost], [[100, 5], 0.5]);
  });

  it("joins the lines of a Qwen Code subagent's reply, and drops the shell's process ids", async () => {
    const own = { agentId: 'look', isSidechain: true };
    const output =
      'Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: 0\nProcess Group PGID: 7';
    const answer = (id) => qwen('tool_result', [{ functionResponse: { id, response: { output } } }], own);
    const usageMetadata = {
      promptTokenCount: 100,
      candidatesTokenCount: 9,
      thoughtsTokenCount: 4,
      totalTokenCount: 109,
    };
    const turns = await read(
      'qwen-code',
      qwen('user', [{ text: 'Look' }], own),
      qwen('assistant', [{ text: 'Hm', thought: true }], { ...own, agentRound: 1, usageMetadata }),
      ...['a', 'b'].flatMap((id) => [qwen('assistant', qwenCall(id), own), answer(id)]),
      qwen('system', [], { ...own, subtype: 'chat_compression' }),
      qwen('assistant', [{ text: 'Seen.' }], { ...own, agentRound: 2 }),
    );
    assert.deepEqual(results(turns), ['error 2 no rule|error 2 no rule', '']);
    assert.deepEqual(
      [tokens(turns)[0], column(turns, 'text'), turns[1].afterCompaction],
      [[100, 9], ['', 'Seen.'], true],
    );
  });

  it("reads Copilot CLI's exit codes, refusals, subagents and requests", async () => {
    const used = (apiCallId) =>
      copilot('session.usage_record', { usage: { apiCallId, inputTokens: 100, outputTokens: 5 } });
    const content = 'no rule\n<shellId: 1 completed with exit code 2>';
    const turns = await read(
      'copilot-cli',
      copilot('session.start', { sessionId: 's' }),
      used('a'),
      copilotReply('a'),
      copilot('tool.execution_complete', { toolCallId: 'a', success: true, result: { content } }),
      used('summary'),
      used('b'),
      copilotReply('b', { agentId: 'look' }),
      copilot('tool.execution_complete', { toolCallId: 'b', error: { code: 'denied', message: 'No' } }),
    );
    assert.deepEqual(results(turns), ['error 2 no rule', 'blocked - No']);
    assert.deepEqual(
      [column(turns, 'agent'), tokens(turns).flat()],
      [
        [undefined, 'look'],
        [200, 10, 100, 5],
      ],
    );
  });

  it("shares out Copilot CLI's sums, whether or not they reach back past a resume", async () => {
    const sum = (count, inputTokens) =>
      copilot('session.shutdown', { modelMetrics: { m: { requests: { count }, usage: { inputTokens } } } });
    for (const last of [sum(1, 100), sum(3, 301)]) {
      const turns = await read(
        'copilot-cli',
        copilotReply('a'),
        copilotReply('b'),
        sum(2, 201),
        copilotReply('c'),
        last,
      );
      assert.deepEqual(
        tokens(turns)
          .map(([input]) => input)
          .sort(),
        [100, 100, 101],
      );
    }
  });

  it("gives each of a Cline call's commands its outcome, and takes no reminder for a person", async () => {
    const content = [
      { query: 'ls', result: 'a.txt', success: true },
      { query: 'make', result: '[Command exited with code 2]\nno rule', success: false },
    ];
    const turns = await read(
      'cline',
      clineSession(
        user([text('<user_input mode="act">Build it</user_input>')]),
        assistant(
          [{ type: 'tool_use', id: 'a', name: 'run_commands', input: { commands: ['ls', 'make'] } }],
          {
            metrics: { inputTokens: 100, outputTokens: 5, cacheReadTokens: 80, cost: 0.5 },
          },
        ),
        user([{ type: 'tool_result', tool_use_id: 'a', content }]),
        user([text('[SYSTEM] Go on.')]),
        assistant([text('Done.')]),
      ),
    );
    assert.deepEqual(results(turns), ['ok - a.txt|error 2 no rule', '']);
    assert.deepEqual(
      [column(turns, 'user'), tokens(turns)[0], turns[0].cost],
      [['Build it', undefined], [100, 5], 0.5],
    );
  });

  it("reads a Cline task's native calls, refusals and feedback", async () => {
    const turns = await read('cline-task', [
      ...clineTask(0),
      assistant([{ type: 'tool_use', id: 'a', name: 'read_file', input: { path: 'a' } }]),
      user([
        {
          type: 'tool_result',
          tool_use_id: 'a',
          content: "[read_file for 'a'] Result:\nThe user denied this operation.",
        },
      ]),
      assistant([text('<attempt_completion>\n<result>Built.</result>\n</attempt_completion>')]),
      user([text('[attempt_completion] Result:\nThere is feedback.\n<feedback>\nAnd test it\n</feedback>')]),
      assistant([text('Yes.')]),
    ]);
    assert.deepEqual(results(turns), ['blocked - The user denied this operation.', '', '']);
    assert.deepEqual(
      [column(turns, 'user'), turns[1].text],
      [['Build it', undefined, 'And test it'], 'Built.'],
    );
  });

  it('tells a healthy Cline task from a stuck one, by its calls in XML', async () => {
    const words = 'ash birch cedar elm fir hazel larch maple oak pine rowan yew'.split(' ');
    const { stdout } = await audit(
      {
        't/1/api_conversation_history.json': lines(clineTask(12, (n) => `cat ${words[n]}`)),
        't/2/api_conversation_history.json': lines(clineTask(12, () => 'make')),
      },
      't',
    );
    const [healthy, stuck] = jsonLines(stdout);
    assert.deepEqual([healthy.id, healthy.num_calls, healthy.spend.without_progress.turns], ['1', 12, 0]);
    assert.ok(stuck.stopped_at > 0);
  });

  it('counts once what a fork copied', async () => {
    const reply = (id) => ({ id, role: 'assistant', content: 'Done.', metrics: { inputTokens: 100 } });
    const used = (apiCallId) => copilot('session.usage_record', { usage: { apiCallId, inputTokens: 100 } });
    const writers = {
      pi: (ids) => lines(piHeader('s'), ...ids.map((id) => piReply(id))),
      qwen: (ids) =>
        lines(
          ...ids.map((uuid) =>
            qwen('assistant', qwenCall(uuid), { uuid, usageMetadata: { promptTokenCount: 100 } }),
          ),
        ),
      copilot: (ids) => lines(...ids.flatMap((id) => [used(id), copilotReply(id)])),
      cline: (ids) => lines(clineSession(...ids.map(reply))),
    };
    const files = Object.entries(writers).flatMap(([name, write]) => [
      [`d/${name}1.json`, write([`${name}-a`])],
      [`d/${name}2.json`, write([`${name}-a`, `${name}-b`])],
    ]);
    const { stdout } = await audit(Object.fromEntries(files), 'd');
    assert.deepEqual(
      jsonLines(stdout).map(({ spend }) => spend.total.tokens),
      [100, 100, 100, 100, 105, 105, 100, 100],
    );
  });

  it('finds their histories by itself', async () => {
    const root = folderWith({
      '.pi/agent/sessions/p/a.jsonl': lines(piHeader('s'), piReply('a')),
      '.qwen/projects/p/chats/a.jsonl': lines(qwen('assistant', qwenCall('a'))),
      '.copilot/session-state/s/events.jsonl': lines(copilotReply('a')),
      '.cline/data/sessions/s/s.messages.json': lines(clineSession(assistant('Done.'))),
      '.cline/data/tasks/1/api_conversation_history.json': lines(clineTask(1, () => 'ls')),
    });
    const { stdout } = await runCommand(['audit', '--output-format', 'json'], {
      env: { HOME: root, USERPROFILE: root },
    });
    assert.deepEqual(column(jsonLines(stdout), 'format'), [
      'qwen-code',
      'copilot-cli',
      'pi',
      'cline',
      'cline-task',
    ]);
  });
});

describe('what is not read', () => {
  const talk = (said, heard = 'ok') => [user('Build it'), ...times(4, () => [assistant(said), user(heard)])];
  const call = (id) => assistant(null, { tool_calls: [{ id, function: { name: 'bash', arguments: '{}' } }] });
  const use = (id) => assistant([{ type: 'tool_use', id, name: 'bash', input: {} }]);
  const refused = {
    'XML calls': [talk('<run_shell>\n<line>make</line>\n</run_shell>'), /written as text/],
    'function tags': [talk('<function=bash>make</function>'), /written as text/],
    'JSON calls': [talk('{"name":"bash","arguments":{}}'), /written as text/],
    ReAct: [talk('Thought: build\nAction: make'), /written as text/],
    'code blocks': [talk('Next:\n```sh\nmake\n```'), /written as text/],
    'results as messages': [talk('make', 'OBSERVATION:\nno rule'), /written as text/],
    'calls in an unknown field': [
      [user('Go'), assistant('', { toolCalls: [{}] }), { role: 'tool', content: 'x' }],
      /cannot be paired/,
    ],
    'replies in an unknown field': [[user('Go'), { role: 'assistant', parts: [] }], /neither content/],
    'results under other ids': [
      times(2, (n) => [use(`a${n}`), user([{ type: 'tool_result', tool_use_id: 'b' }])]),
      /cannot be paired/,
    ],
    'calls without results': [times(5, (n) => [call(`a${n}`), user('no rule')]), /have no result/],
    "Qwen Code's stream": [{ type: 'system', subtype: 'init', qwen_code_version: '1' }, /stored chat/],
    'a later Cline': [{ ...clineSession(), version: 2 }, /only version 1/],
  };
  for (const [name, [value, reason]] of Object.entries(refused))
    it(`refuses ${name} by name`, async () => {
      const problems = [];
      const path = join(folderWith({ 'a.json': lines(value) }), 'a.json');
      await assert.rejects(
        readRuns(path, { onProblem: (message) => problems.push(message) }).next(),
        /a\.json/,
      );
      assert.match(problems.join(), reason);
    });

  it('still reads a chat about markup, and a run with an interrupted call', async () => {
    assert.equal(
      (await read('openai-messages', talk('Use `<my_tag>x</my_tag>`, or <b>this</b>.'))).length,
      4,
    );
    assert.equal(
      (await read('openai-messages', [user('Go'), call('a'), user('Stop'), assistant('Yes.')])).length,
      2,
    );
  });

  it('names each skipped file of a folder, with the reason', async () => {
    const { stderr } = await audit({ 'd/a.jsonl.xz': 'x', 'd/b.json': '', 'd/.git/c.json': '{}' }, 'd');
    for (const told of [
      /extension of a transcript:\n.*a\.jsonl\.xz/,
      /format:\n.*b\.json \(it is empty\)/,
      /entered:\n.*\.git/,
    ])
      assert.match(stderr, told);
  });

  it('reads Zstandard, and keeps what came before a break', async () => {
    const frame = Buffer.from(
      'KLUv/QRodQEAdAJ7ImlkIjoieiIsInR1cm5zIjpbeyJ0ZXh0IjoiRG9uZS4gIn1dfQoBAMpdnrVE5v0=',
      'base64',
    );
    const { stdout, stderr } = await audit(
      { 'd/a.jsonl.zst': Buffer.concat([frame, frame, frame.subarray(0, 30)]) },
      'd',
    );
    assert.deepEqual(column(jsonLines(stdout), 'id'), ['z', 'z']);
    assert.match(stderr, /a\.jsonl\.zst, line 3: the Zstandard data breaks off/);
  });

  it('reads a folder of OpenHands events as one run, in order and once, past a damaged one', async () => {
    const events = times(6, (n) => [
      { id: 2 * n + 1, source: 'agent', action: 'run', args: { command: 'make' } },
      {
        id: 2 * n + 2,
        source: 'agent',
        observation: 'run',
        cause: 2 * n + 1,
        content: 'no rule',
        extras: { exit_code: 2 },
      },
    ]);
    const files = Object.fromEntries(
      events.map((event) => [`c/events/${event.id}.json`, JSON.stringify(event)]),
    );
    const { stdout, stderr } = await audit(
      { ...files, 'c/events/0.json': '{"id', 'c/event_cache/0-25.json': lines(events) },
      'c',
    );
    const [whole] = jsonLines((await audit({ 'a.json': lines(events) }, 'a.json')).stdout);
    assert.deepEqual(jsonLines(stdout), [{ ...whole, id: 'c', file: join('c', 'events') }]);
    assert.match(stderr, /0\.json, line 1: not valid JSON[^]*0-25\.json/);
  });
});
