import assert from 'node:assert/strict';
import { callOf } from '../../shared/guard/roles';
import { atif } from '../../shared/transcripts/formats/atif';
import { miniSweAgent } from '../../shared/transcripts/formats/mini-swe-agent';
import { openAiMessages } from '../../shared/transcripts/formats/openai-messages';
import { openHands } from '../../shared/transcripts/formats/openhands';
import { sweAgent } from '../../shared/transcripts/formats/swe-agent';

const claims = (value) =>
  [atif, miniSweAgent, openAiMessages, openHands, sweAgent].filter((format) => format.recognises(value));
function read(format, ...values) {
  assert.deepEqual(claims(values[0]), [format]);
  const reader = format.open();
  const runs = [...values.map((value, index) => reader.add({ line: index + 1, value })), reader.end()];
  return runs.flatMap((run) => run?.turns ?? []);
}
const results = (turns) =>
  turns.map(({ steps }) =>
    steps.map(({ outcome, output, exitCode }) => `${outcome} ${exitCode ?? '-'} ${output}`),
  );
const users = (turns) => turns.map(({ user }) => user);
const user = (content) => ({ role: 'user', content });
const call = (id, command) => ({ id, function: { name: 'bash', arguments: JSON.stringify({ command }) } });

describe('transcripts of harnesses', () => {
  it('leaves ordinary JSON alone', () => {
    for (const value of [
      null,
      3,
      [],
      {},
      [{ role: 'user', name: 'admin' }],
      { messages: ['hi'] },
      { trajectory: [[0, 1]] },
      { events: [{ id: 1 }] },
    ])
      assert.deepEqual(claims(value), []);
  });

  it('reads ATIF with a shared screen, a summary and feedback', () => {
    const keys = (id) => ({ tool_call_id: id, function_name: 'bash_command', arguments: { keystrokes: id } });
    const turns = read(atif, {
      schema_version: 'ATIF-v1.7',
      steps: [
        { source: 'user', message: 'Tidy up' },
        {
          source: 'agent',
          tool_calls: [keys('a'), keys('b')],
          observation: { results: [{ content: 'New Terminal Output:\nme@box:/w$ a\nfine\n' }] },
          metrics: { prompt_tokens: 7, completion_tokens: 2, cost_usd: 0.5 },
        },
        { source: 'system', message: 'Context summarization done' },
        { source: 'user', message: 'The story so far' },
        {
          source: 'agent',
          tool_calls: [keys('c'), keys('d')],
          observation: { results: [{ source_call_id: 'd', content: 'late' }] },
        },
        { source: 'user', message: 'Previous response had parsing errors' },
        { source: 'agent', message: '', tool_calls: null },
      ],
    });
    assert.deepEqual(results(turns), [['ok - fine', 'ok - fine'], ['cancelled - ', 'ok - late'], []]);
    assert.deepEqual(users(turns), ['Tidy up', undefined, undefined]);
    assert.deepEqual(
      [turns[0].tokens, turns[0].cost, turns[1].afterCompaction, turns[2].text],
      [9, 0.5, true, ''],
    );
  });

  it("tells SWE-agent's tools from shell commands", () => {
    const actions = [
      'open "a b.py" 3',
      'edit 1:1\nx\nend_of_edit',
      'str_replace_editor view /c.py',
      'make\n',
      '',
    ];
    const trajectory = actions.map((action) => ({
      action,
      observation: '',
      state: '{"open_file":"/a b.py"}',
    }));
    assert.deepEqual(
      read(sweAgent, { trajectory }).map(({ steps }) =>
        steps.map((step) => {
          const call = callOf(step.tool, step.args);
          return `${step.role ?? call.role} ${step.path ?? call.path ?? call.command}`;
        }),
      ),
      [['read a b.py'], ['write /a b.py'], ['read /c.py'], ['command make'], []],
    );
  });

  it('reads both versions of mini-swe-agent, with their format errors', () => {
    const block = '```bash\nmake\n```';
    const turns = read(miniSweAgent, {
      trajectory_format: 'mini-swe-agent-1.1',
      messages: [
        user('Build it'),
        { role: 'assistant', content: `${block}\n${block}` },
        user('One at a time'),
        { role: 'assistant', content: block },
        user('<returncode>2</returncode>\n<output>\nno rule</output>'),
        { ...user('Use a tool'), extra: { interrupt_type: 'FormatError' } },
        { role: 'assistant', content: null, tool_calls: [call('a', 'ls')] },
        { role: 'tool', tool_call_id: 'a', content: '{}', extra: { raw_output: 'src', returncode: 0 } },
      ],
    });
    assert.deepEqual(results(turns), [[], ['error 2 no rule'], [], ['ok 0 src']]);
    assert.deepEqual(users(turns), ['Build it', undefined, undefined, undefined]);
  });

  it('joins the actions of one OpenHands response, in a list or line by line', () => {
    const tool_call_metadata = { model_response: { id: 'r' }, total_calls_in_response: 2 };
    const run = (id) => ({
      id,
      source: 'agent',
      action: 'run',
      args: { command: 'make' },
      tool_call_metadata,
    });
    const ran = (cause, exit_code) => ({
      source: 'agent',
      observation: 'run',
      cause,
      content: 'x',
      extras: { metadata: { exit_code } },
    });
    const old = [run(1), ran(1, 2), run(3), ran(3, -1)];
    assert.deepEqual(results(read(openHands, old)), [['error 2 x', 'ok - x']]);
    assert.deepEqual(read(openHands, ...old), read(openHands, old));

    const action = (id) => ({
      kind: 'ActionEvent',
      id,
      timestamp: '',
      llm_response_id: 'r',
      tool_name: 'terminal',
      tool_call_id: `call-${id}`,
    });
    const sdk = [
      action('a'),
      action('b'),
      { kind: 'AgentErrorEvent', tool_call_id: 'call-b', error: 'bad' },
      { kind: 'UserRejectObservation', action_id: 'a', rejection_reason: 'no' },
    ];
    assert.deepEqual(results(read(openHands, sdk)), [['blocked - no', 'error - bad']]);
  });

  it('pairs OpenAI results by id, or by order where ids repeat', () => {
    const tool = (tool_call_id, content) => ({ role: 'tool', tool_call_id, content });
    const messages = [
      user('Go'),
      { role: 'assistant', tool_calls: [call('a', 'ls'), call('b', 'make')] },
      tool('b', 'broken\n\n(exit_code=1)'),
      tool('a', '(no output)\n\n(exit_code=0)'),
      user('Format error: try again'),
      { role: 'assistant', tool_calls: [call('a', 'ls'), call('a', 'pwd')] },
      tool('a', 'one'),
      tool('a', 'two'),
    ];
    const turns = read(openAiMessages, messages);
    assert.deepEqual(results(turns), [
      ['ok 0 ', 'error 1 broken'],
      ['ok - one', 'ok - two'],
    ]);
    assert.deepEqual(users(turns), ['Go', undefined]);
    assert.deepEqual(read(openAiMessages, { messages }), turns);
  });
});
