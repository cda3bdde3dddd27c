// The same run in each agent's format: a shell command a turn, each taking 100 tokens where the format has any.
export interface Turn {
  command: string;
  output: string;
}

const TASK = 'Build it';
const model = 'claude-haiku-4-5';
const text = (text) => ({ type: 'text', text });
const user = (content) => ({ role: 'user', content });
const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });
const use = (id, name, input) => ({ type: 'tool_use', id, name, input });
const used = (tool_use_id, content) => ({ type: 'tool_result', tool_use_id, content });
const chatUsage = { prompt_tokens: 90, completion_tokens: 10 };
const usage = { input_tokens: 90, output_tokens: 10 };
const chatCall = (id, command) => ({
  id,
  function: { name: 'bash', arguments: JSON.stringify({ command }) },
});
const item = (payload) => ({ type: 'response_item', payload });
const qwen = (uuid, type, parts, more = {}) => ({ uuid, sessionId: 's', type, message: { parts }, ...more });
const copilot = (type, data) => ({ type, id: 'e', data });

type Each = (write: (turn: Turn & { id: string; n: number }) => unknown) => unknown[];

// prettier-ignore
const WRITERS: Record<string, (each: Each, count: number) => unknown[]> = {
  neutral: (each) => [{ turns: each(({ command, output }) => ({ calls: [{ tool: 'bash', args: { command }, output }] })) }],
  atif: (each) => [{ schema_version: 'ATIF-v1.7', steps: [{ source: 'user', message: TASK }, ...each(({ id, command, output }) => ({
    source: 'agent', metrics: { ...chatUsage, cost_usd: 0.25 },
    tool_calls: [{ tool_call_id: id, function_name: 'bash', arguments: { command } }],
    observation: { results: [{ source_call_id: id, content: output }] },
  }))] }],
  'qwen-code': (each) => each(({ id, command, output }) => [
    qwen(id, 'assistant', [{ functionCall: { id, name: 'run_shell_command', args: { command } } }], { usageMetadata: { promptTokenCount: 100 } }),
    qwen(`${id}r`, 'tool_result', [{ functionResponse: { id, response: { output } } }]),
  ]),
  'claude-code': (each) => [{ type: 'user', message: user(TASK) }, ...each(({ id, command, output }) => [
    { type: 'assistant', message: { id, model, usage, content: [use(id, 'Bash', { command })] } },
    { type: 'user', message: user([used(id, output)]) },
  ])],
  codex: (each) => each(({ id, n, command, output }) => [
    item({ type: 'function_call', call_id: id, name: 'exec_command', arguments: JSON.stringify({ cmd: command }) }),
    item({ type: 'function_call_output', call_id: id, output }),
    { type: 'event_msg', payload: { type: 'token_count', info: { last_token_usage: usage, total_token_usage: { input_tokens: 90 * (n + 1) } } } },
  ]),
  'codex-exec': (each, count) => [
    { type: 'thread.started', thread_id: 't' },
    { type: 'turn.started' },
    ...each(({ id, command, output }) => ({ type: 'item.completed', item: { id, type: 'command_execution', command, aggregated_output: output } })),
    { type: 'turn.completed', usage: { input_tokens: 90 * count, output_tokens: 10 * count } },
  ],
  'gemini-cli': (each) => [{ sessionId: 's', projectHash: 'p' }, ...each(({ id, command, output }) => ({
    id, type: 'gemini', content: '', tokens: { input: 90, output: 10 },
    toolCalls: [{ id, name: 'run_shell_command', args: { command }, status: 'success', result: [{ functionResponse: { response: { output } } }] }],
  }))],
  'copilot-cli': (each) => each(({ id, command, output }) => [
    copilot('session.usage_record', { usage: { apiCallId: id, inputTokens: 100 } }),
    copilot('assistant.message', { messageId: id, apiCallId: id, toolRequests: [{ toolCallId: id, name: 'bash', arguments: { command } }] }),
    copilot('tool.execution_complete', { toolCallId: id, success: true, result: { content: output } }),
  ]),
  pi: (each) => [{ type: 'session', version: 3, id: 's', timestamp: '2026-01-01T00:00:00Z', cwd: '/app' }, ...each(({ id, n, command, output }) => [
    { type: 'message', id, parentId: n ? `r${n - 1}` : null, message: assistant([{ type: 'toolCall', id, name: 'bash', arguments: { command } }], { usage: { input: 90, output: 10 } }) },
    { type: 'message', id: `r${n}`, parentId: id, message: { role: 'toolResult', toolCallId: id, content: [text(output)] } },
  ])],
  cline: (each) => [{ version: 1, agent: 'lead', sessionId: 's', updated_at: '', messages: each(({ id, command, output }) => [
    assistant([use(id, 'run_commands', { commands: [command] })], { metrics: { inputTokens: 100, cost: 0.5 } }),
    user([used(id, [{ query: command, result: output, success: true }])]),
  ]) }],
  'cline-task': (each) => [[user([text(`<task>\n${TASK}\n</task>`), text('<environment_details>\n</environment_details>')]), ...each(({ command, output }) => [
    assistant([text(`<execute_command>\n<command>${command}</command>\n</execute_command>`)]),
    user([text(`[execute_command for '${command}'] Result:`), text(output)]),
  ])]],
  'swe-agent': (each) => [{ trajectory: each(({ command, output }) => ({ action: command, observation: output })) }],
  'mini-swe-agent': (each) => [{ trajectory_format: 'mini-swe-agent-1.1', messages: [user(TASK), ...each(({ command, output }) => [
    assistant(`\`\`\`bash\n${command}\n\`\`\``), user(`<returncode>0</returncode>\n<output>\n${output}</output>`),
  ])] }],
  openhands: (each) => [each(({ n, command, output }) => [
    { id: 2 * n + 1, source: 'agent', action: 'run', args: { command } },
    { id: 2 * n + 2, source: 'agent', observation: 'run', cause: 2 * n + 1, content: output },
  ])],
  'anthropic-messages': (each) => [[user(TASK), ...each(({ id, command, output }) => [assistant([use(id, 'bash', { command })]), user([used(id, output)])])]],
  'openai-messages': (each) => [[user(TASK), ...each(({ id, command, output }) => [
    assistant(null, { model, usage: chatUsage, tool_calls: [chatCall(id, command)] }), { role: 'tool', tool_call_id: id, content: output },
  ])]],
};

export const WRITTEN_FORMATS = Object.keys(WRITERS);
export const lines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** Transcripts of one `family` share the ids of their replies, as forks do. */
export function transcript(format: string, turns: Turn[], family = 'a'): string {
  const each: Each = (write) =>
    turns.flatMap((turn, n) => write({ ...turn, n, id: `${format}-${family}${n}` }));
  return lines(WRITERS[format](each, turns.length));
}
