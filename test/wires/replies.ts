// The events of a reply in each protocol: with calls, a thought before each; without, the answer.
import type { Call } from '../hosts/protocols';
import { ANSWER, PLANTED } from './case';

const { thought, signature, encrypted, thoughtId, text, textId, phase, callId, callItemId } = PLANTED;
const [INPUT_TOKENS, OUTPUT_TOKENS] = [500, 20];

/** Servers stream a text in pieces, which the client must join. */
const halves = (whole: string) => [whole.slice(0, 7), whole.slice(7)];

export function anthropicEvents(model: string, calls: Call[]) {
  const thinking = (at) => [
    { type: 'thinking', thinking: '', signature: '' },
    ...halves(thought[at]).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
    { type: 'signature_delta', signature: signature[at] },
  ];
  const saying = (words) => [
    { type: 'text', text: '' },
    ...halves(words).map((piece) => ({ type: 'text_delta', text: piece })),
  ];
  const calling = (at) => [
    { type: 'tool_use', id: callId[at], name: calls[at].name, input: {} },
    ...halves(JSON.stringify(calls[at].args)).map((piece) => ({
      type: 'input_json_delta',
      partial_json: piece,
    })),
  ];
  const redacted = [{ type: 'redacted_thinking', data: encrypted[0] }];
  const blocks =
    calls.length > 0
      ? [thinking(0), redacted, saying(text[0]), calling(0), thinking(1), calling(1)]
      : [saying(ANSWER)];
  const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };
  const id = `msg_${calls.length}`;
  return [
    { type: 'message_start', message: { type: 'message', id, role: 'assistant', model, content: [], usage } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

export function responsesEvents(model: string, calls: Call[]) {
  // Each is the finished item, the item as it opens, and the events in between.
  const reasoning = (at) => {
    const part = { type: 'summary_text', text: thought[at] };
    return [
      { type: 'reasoning', id: thoughtId[at], summary: [part], encrypted_content: encrypted[at] },
      { summary: [], encrypted_content: undefined },
      { type: 'response.reasoning_summary_part.added', summary_index: 0, part: { ...part, text: '' } },
      ...halves(part.text).map((delta) => ({
        type: 'response.reasoning_summary_text.delta',
        summary_index: 0,
        delta,
      })),
    ];
  };
  const saying = (id, words, phase) => {
    const part = { type: 'output_text', text: words, annotations: [] };
    return [
      { type: 'message', id, role: 'assistant', status: 'completed', phase, content: [part] },
      { content: [] },
      { type: 'response.content_part.added', content_index: 0, part: { ...part, text: '' } },
      ...halves(words).map((delta) => ({ type: 'response.output_text.delta', content_index: 0, delta })),
    ];
  };
  const calling = (at) => {
    const [{ name }, json] = [calls[at], JSON.stringify(calls[at].args)];
    return [
      {
        type: 'function_call',
        id: callItemId[at],
        call_id: callId[at],
        name,
        arguments: json,
        status: 'completed',
      },
      { arguments: '' },
      ...halves(json).map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
    ];
  };
  const items =
    calls.length > 0
      ? [reasoning(0), saying(textId[0], text[0], phase[0]), calling(0), reasoning(1), calling(1)]
      : [saying('msg_last', ANSWER, 'final_answer')];
  const response = { id: `resp_${calls.length}`, object: 'response', model };
  const usage = {
    input_tokens: INPUT_TOKENS,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  };
  return [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
    ...items.flatMap(([item, opening, ...between], output_index) => [
      { type: 'response.output_item.added', output_index, item: { ...item, ...opening } },
      ...between.map((event) => ({ ...event, output_index, item_id: item.id })),
      { type: 'response.output_item.done', output_index, item },
    ]),
    {
      type: 'response.completed',
      response: { ...response, status: 'completed', output: items.map(([item]) => item), usage },
    },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

/** The deltas with which a dialect of chat completions thinks before the call of that number. */
export type Thinking = (at: number) => object[];

export const deepseekThinking: Thinking = (at) =>
  halves(thought[at]).map((piece) => ({ reasoning_content: piece }));

export const openrouterClaudeThinking: Thinking = (index) => {
  const detail = { type: 'reasoning.text', format: 'anthropic-claude-v1', index };
  return [
    ...halves(thought[index]).map((piece) => ({
      reasoning: piece,
      reasoning_details: [{ ...detail, text: piece }],
    })),
    { reasoning_details: [{ ...detail, signature: signature[index] }] },
  ];
};

export const openrouterGeminiThinking: Thinking = (at) => {
  const detail = { format: 'google-gemini-v1', index: 0 };
  return [
    ...halves(thought[at]).map((piece) => ({
      reasoning: piece,
      reasoning_details: [{ ...detail, type: 'reasoning.text', text: piece }],
    })),
    { reasoning_details: [{ ...detail, type: 'reasoning.encrypted', id: callId[at], data: encrypted[at] }] },
  ];
};

export function chatEvents(model: string, calls: Call[], thinking: Thinking = () => []) {
  const saying = (words) => halves(words).map((content) => ({ content }));
  const calling = (index) => [
    {
      tool_calls: [
        { index, type: 'function', id: callId[index], function: { name: calls[index].name, arguments: '' } },
      ],
    },
    ...halves(JSON.stringify(calls[index].args)).map((piece) => ({
      tool_calls: [{ index, function: { arguments: piece } }],
    })),
  ];
  const deltas =
    calls.length > 0
      ? [...thinking(0), ...saying(text[0]), ...calling(0), ...thinking(1), ...calling(1)]
      : saying(ANSWER);
  const chunk = (delta, finish_reason = null) => ({
    id: `chatcmpl-${calls.length}`,
    object: 'chat.completion.chunk',
    created: 0,
    model,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const usage = {
    prompt_tokens: INPUT_TOKENS,
    completion_tokens: OUTPUT_TOKENS,
    total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  };
  return [
    ...[{ role: 'assistant' }, ...deltas].map((delta) => chunk(delta)),
    { ...chunk({}, calls.length > 0 ? 'tool_calls' : 'stop'), usage },
    '[DONE]',
  ];
}

export function geminiEvents(model: string, calls: Call[]) {
  const calling = (at) => [
    { thought: true, text: thought[at] },
    ...(at === 0 ? [{ text: text[0] }] : []),
    { functionCall: { id: callId[at], ...calls[at] }, thoughtSignature: signature[at] },
  ];
  const parts = calls.length > 0 ? [...calling(0), ...calling(1)] : [{ text: ANSWER }];
  return parts.map((part, at) => ({
    candidates: [
      { content: { role: 'model', parts: [part] }, ...(at === parts.length - 1 && { finishReason: 'STOP' }) },
    ],
    usageMetadata: { promptTokenCount: INPUT_TOKENS, candidatesTokenCount: OUTPUT_TOKENS },
    modelVersion: model,
  }));
}
