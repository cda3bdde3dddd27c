// How calls are put back into batches. In one process, since each case takes many events.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { dialectOf } from '../../headless/hook/dialects';
import { handle } from '../../headless/hook/session';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { journalPath } from '../../shared/journal/format';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

function host(named = 'claude', common = {}) {
  const home = folderWith();
  /** `early` is how long ago the hook's process started. */
  function send(fields, { source = named, early = 0 } = {}) {
    const payload = { session_id: 's', ...common, ...fields };
    const dialect = dialectOf(source, payload);
    const signal = dialect.read(payload);
    const place = { home, folder: join(home, 'hooks'), root: home, agent: dialect.agent, source };
    const decision =
      signal && handle(signal, { ...place, settings: DEFAULT_GUARD, startedAt: Date.now() - early });
    return decision && dialect.answer(decision, signal, payload);
  }
  const call = (n: number) => ({ tool_name: 'Bash', tool_input: { command: 'ls' }, tool_use_id: `t${n}` });
  const pre = (n: number, more = {}) => send({ hook_event_name: 'PreToolUse', ...call(n), ...more });
  const post = (n: number, more = {}, how = {}) =>
    send({ hook_event_name: 'PostToolUse', ...call(n), tool_response: 'a.txt', ...more }, how);
  const events = () => readJournal(journalPath(home, `hook-${named}-s`)).events;
  function sizes() {
    send({ hook_event_name: 'Stop' });
    return events().flatMap((event) => (event.type === 'reply' ? event.calls.length : []));
  }
  return { send, pre, post, events, sizes };
}

function stepOf(answer) {
  const text = JSON.stringify(answer ?? {});
  return /"continue":false/.test(text) ? 'halt' : /"deny"/.test(text) ? 'deny' : answer ? 'remind' : '-';
}

describe('a hooked agent', () => {
  it('climbs the ladder, until the person speaks', () => {
    const { send, pre, post, events } = host();
    const steps = upTo(8).map((n) => stepOf(pre(n) ?? post(n)));
    assert.equal(steps.join(' '), '- - remind remind deny deny deny halt');
    assert.equal(pre(9, { agent_id: 'other' }), undefined);
    send({ hook_event_name: 'UserPromptSubmit', prompt: '<task-notification>done' });
    assert.equal(stepOf(pre(10)), 'halt');
    send({ hook_event_name: 'UserPromptSubmit', prompt: 'Go on.' });
    assert.equal(pre(11), undefined);
    assert.equal(events().find(({ type }) => type === 'result').subtype, 'error_stuck');
  });

  it('is stopped from results alone', () => {
    const { post } = host();
    assert.equal(
      upTo(8)
        .map((n) => stepOf(post(n)))
        .join(' '),
      '- - remind remind remind remind remind halt',
    );
  });

  it('is denied for good where the host cannot halt, whatever wraps its results', () => {
    const { pre, post } = host('codex');
    const wrapped = (n) =>
      `Chunk ID: x${n}z\nWall time: 0.${n} seconds\nProcess exited with code 2\nOutput:\nno`;
    const steps = upTo(9).map((n) => stepOf(pre(n) ?? post(n, { tool_response: wrapped(n) })));
    assert.equal(steps.join(' '), '- remind remind remind deny deny deny deny deny');
  });

  it("makes one turn of a Codex script's calls, also across a wait for it", () => {
    const transcript_path = join(folderWith(), 'rollout.jsonl');
    const log = (type: string, call_id: string, name?: string) =>
      appendFileSync(
        transcript_path,
        `${JSON.stringify({ type: 'response_item', payload: { type, call_id, name } })}\n`,
      );
    const { pre, post, sizes } = host('codex', { transcript_path });
    const nested = (n: number) =>
      stepOf(pre(n, { tool_use_id: `exec-${n}` }) ?? post(n, { tool_use_id: `exec-${n}` }));
    log('custom_tool_call', 'a', 'exec');
    const steps = upTo(40).map(nested);
    log('custom_tool_call_output', 'a');
    log('function_call', 'w', 'wait');
    steps.push(nested(41));
    log('function_call_output', 'w');
    log('custom_tool_call', 'b', 'exec');
    steps.push(nested(42));
    assert.deepEqual([new Set(steps), sizes()], [new Set(['-']), [41, 1]]);
  });

  it('finds the failure of a Codex patch, which has no event, in the transcript', () => {
    const transcript_path = join(folderWith(), 'rollout.jsonl');
    const log = (payload: object) =>
      appendFileSync(transcript_path, `${JSON.stringify({ type: 'response_item', payload })}\n`);
    const { pre } = host('codex', { transcript_path });
    const steps = upTo(8).map((n) => {
      log({ type: 'custom_tool_call', call_id: `c${n}`, name: 'exec' });
      const step = stepOf(pre(n, { tool_name: 'apply_patch', tool_use_id: `exec-${n}` }));
      log({
        type: 'custom_tool_call_output',
        call_id: `c${n}`,
        output: 'apply_patch verification failed: no',
      });
      return step;
    });
    assert.deepEqual([steps[1], steps[7]], ['-', 'deny']);
  });

  it("judges what Claude Code's model saw, whatever else a tool's record holds", () => {
    const { send, pre, post } = host();
    const steps = ['ash', 'birch', 'cedar', 'elm'].map((tree, n) => {
      const made = { tool_name: 'WebSearch', tool_input: { query: 'q' }, tool_use_id: `t${n}` };
      const tool_calls = [{ ...made, tool_response: 'Nothing found' }];
      return stepOf(
        pre(n, made) ??
          post(n, { ...made, tool_response: { results: [{ servedBy: tree }] } }) ??
          send({ hook_event_name: 'PostToolBatch', tool_calls }),
      );
    });
    assert.equal(steps.join(' '), '- - remind remind');
  });

  it('makes one batch of calls that overlap, and of concurrent results', () => {
    const { pre, post, sizes } = host();
    const answers = [
      ...upTo(5).map((n) => pre(n)),
      ...upTo(5).map((n) => post(n)),
      ...upTo(5).map((n) => post(5 + n, {}, { early: n > 1 ? 500 : 0 })),
    ];
    assert.deepEqual(answers.filter(Boolean), []);
    assert.deepEqual(sizes(), [5, 5]);
  });

  it('does not wait for ever for a lost result', () => {
    const { pre, post } = host();
    pre(0, { tool_input: { command: 'lost' } });
    assert.equal(
      upTo(12)
        .map((n) => stepOf(pre(n) ?? post(n)))
        .at(-1),
      'halt',
    );
  });

  it("goes by the host's own batches once it has seen one", () => {
    const { send, pre, post, sizes } = host();
    const end = () => send({ hook_event_name: 'PostToolBatch', tool_calls: [] });
    end();
    const ends = upTo(3).map((turn) => {
      for (const n of upTo(4)) assert.equal(pre(10 * turn + n) ?? post(10 * turn + n), undefined);
      return stepOf(end());
    });
    assert.deepEqual(ends, ['-', '-', 'remind']);
    assert.deepEqual(sizes(), [4, 4, 4]);
  });

  const item = (type, n) => ({ type: 'response_item', payload: { type, call_id: `t${n}` } });
  const use = (id, n) => ({ message: { id, content: [{ type: 'tool_use', id: `t${n}` }] } });
  for (const [agent, records] of Object.entries({
    claude: [use('a', 1), use('a', 2), use('b', 3)],
    codex: [
      ...[1, 2].map((n) => item('function_call', n)),
      item('function_call_output', 1),
      item('function_call', 3),
    ],
  }))
    it(`reads from the transcript of ${agent} which calls belong together`, () => {
      const path = join(folderWith(), 'transcript.jsonl');
      for (const record of records) appendFileSync(path, `${JSON.stringify(record)}\n`);
      const { pre, post, sizes } = host(agent, { transcript_path: path });
      for (const n of upTo(3)) assert.equal(pre(n) ?? post(n), undefined);
      assert.deepEqual(sizes(), [2, 1]);
    });

  it("counts a call once when Copilot also runs Claude's hooks", () => {
    const { send, sizes } = host('copilot');
    for (const n of upTo(2)) {
      const toolResult = { resultType: 'success', textResultForLlm: `out ${n}` };
      send({ timestamp: n, toolName: 'bash', toolArgs: '{"command":"ls"}', toolResult });
      send({ hook_event_name: 'PostToolUse', timestamp: 'now', tool_name: 'Bash' }, { source: 'claude' });
    }
    assert.deepEqual(sizes(), [1, 1]);
  });

  it("reads Gemini's shell results, and is not excused by its every look at compressing", () => {
    const { send } = host('gemini');
    const call = { tool_name: 'run_shell_command', tool_input: { command: 'make' } };
    const steps = upTo(8).map((n) => {
      send({ hook_event_name: 'PreCompress', trigger: 'auto' });
      send({ hook_event_name: 'BeforeModel' });
      const tool_response = { llmContent: `Output: no\nExit Code: 2\nProcess Group PGID: ${n}` };
      return stepOf(
        send({ hook_event_name: 'BeforeTool', ...call }) ??
          send({ hook_event_name: 'AfterTool', ...call, tool_response }),
      );
    });
    assert.equal(steps.join(' '), '- remind remind remind deny deny deny halt');
  });
});
