// The four model protocols, as far as a scripted model needs them.
import { randomUUID } from 'node:crypto';

export interface Call {
  name: string;
  /** Text is the input of a free-form tool, which only the Responses API has. */
  args: object | string;
  namespace?: string;
}
export interface Reply {
  text?: string;
  calls?: Call[];
}

export const INPUT_TOKENS = 500;
export const OUTPUT_TOKENS = 20;
const newId = (kind) => `${kind}_${randomUUID().replaceAll('-', '')}`;

// Each protocol turns a reply into one body, and that body into the events of a stream.
// `results` finds the tool results in a request.
const chat = {
  path: /\/v1\/chat\/completions$/,
  results: ({ messages }) => messages.filter(({ role }) => role === 'tool'),
  body: ({ text = '', calls = [] }: Reply, { model }) => ({
    id: newId('chatcmpl'),
    object: 'chat.completion',
    created: 0,
    model,
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          content: text,
          tool_calls:
            calls.length === 0
              ? undefined
              : calls.map(({ name, args }, index) => ({
                  index,
                  type: 'function',
                  id: newId('call'),
                  function: { name, arguments: JSON.stringify(args) },
                })),
        },
        finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
      },
    ],
    usage: {
      prompt_tokens: INPUT_TOKENS,
      completion_tokens: OUTPUT_TOKENS,
      total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  }),
  events: ({ choices: [{ message, finish_reason }], usage, ...head }) => [
    ...[
      { choices: [{ index: 0, delta: message, finish_reason: null }] },
      { choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ].map((part) => ({ ...head, object: 'chat.completion.chunk', ...part })),
    '[DONE]',
  ],
};

const anthropic = {
  path: /\/v1\/messages$/,
  results: ({ messages }) =>
    messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
  body: ({ text, calls = [] }: Reply, { model }) => ({
    type: 'message',
    id: newId('msg'),
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ name, args }) => ({ type: 'tool_use', id: newId('toolu'), name, input: args })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS },
  }),
  events: ({ content, stop_reason, ...head }) => [
    { type: 'message_start', message: { ...head, content: [] } },
    ...content.flatMap((block, index) => {
      const [empty, delta] = block.input
        ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
        : [{ text: '' }, { type: 'text_delta', text: block.text }];
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason }, usage: head.usage },
    { type: 'message_stop' },
  ],
};

const responses = {
  path: /\/v1\/responses$/,
  results: ({ input }) => input.filter(({ type }) => type?.endsWith('_call_output')),
  body: ({ text, calls = [] }: Reply) => ({
    id: newId('resp'),
    status: 'completed',
    output: [
      ...(text
        ? [{ type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] }]
        : []),
      ...calls.map(({ name, namespace, args }) => ({
        call_id: newId('call'),
        name,
        namespace,
        ...(typeof args === 'string'
          ? { type: 'custom_tool_call', input: args }
          : { type: 'function_call', arguments: JSON.stringify(args) }),
      })),
    ],
    usage: {
      input_tokens: INPUT_TOKENS,
      output_tokens: OUTPUT_TOKENS,
      total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  }),
  events: (response) => [
    { type: 'response.created', response: { id: response.id } },
    ...response.output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response },
  ],
};

const gemini = {
  path: /:(generateContent|streamGenerateContent)$/,
  results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  body: ({ text, calls = [] }: Reply) => ({
    candidates: [
      {
        content: {
          role: 'model',
          parts: [...(text ? [{ text }] : []), ...calls.map((functionCall) => ({ functionCall }))],
        },
        finishReason: 'STOP',
      },
    ],
    usageMetadata: { promptTokenCount: INPUT_TOKENS, candidatesTokenCount: OUTPUT_TOKENS },
  }),
  events: (body) => [body],
};

export const protocolAt = (path: string) =>
  [chat, anthropic, responses, gemini].find((it) => it.path.test(path));
