// A whole reply in each protocol: a thought, some text and two calls.
const thought = (id: string) => ({ type: 'reasoning', id, summary: [], encrypted_content: `secret-${id}` });
const call = (id: string) => ({
  type: 'function_call',
  call_id: id,
  name: 'bash',
  arguments: '{"command":"ls"}',
});
const part = { type: 'output_text', text: 'Looking.', annotations: [] };
const message = { type: 'message', role: 'assistant', phase: 'commentary', content: [part] };

export const RESPONSE = {
  object: 'response',
  status: 'completed',
  error: null,
  output: [thought('rs_1'), message, call('c0'), thought('rs_2'), call('c1')],
  usage: {
    input_tokens: 100,
    output_tokens: 30,
    input_tokens_details: { cached_tokens: 60, cache_write_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 20 },
  },
};

function itemEvents(item: { type: string }): object[] {
  const deltas = (kind: string, ...pieces: string[]) =>
    pieces.map((delta) => ({ type: `response.${kind}.delta`, content_index: 0, delta }));
  const added = (empty: object) => ({ type: 'response.output_item.added', item: { ...item, ...empty } });
  if (item.type === 'reasoning') return [added({ encrypted_content: null })];
  if (item.type === 'function_call') {
    return [added({ arguments: '' }), ...deltas('function_call_arguments', '{"command"', ':"ls"}')];
  }
  return [
    added({ content: [] }),
    { type: 'response.content_part.added', content_index: 0, part: { ...part, text: '' } },
    ...deltas('output_text', 'Look', 'ing.'),
  ];
}

export const RESPONSE_EVENTS = [
  { type: 'response.created', response: { status: 'in_progress', output: [], error: null } },
  ...RESPONSE.output.flatMap((item, output_index) =>
    [...itemEvents(item), { type: 'response.output_item.done', item }].map((event) => ({
      ...event,
      output_index,
    })),
  ),
  { type: 'response.completed', response: RESPONSE },
] as { type: string }[];

export const geminiChunk = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason }],
});

const functionCall = { name: 'bash', args: { command: 'ls' } };
export const GEMINI_CHUNKS = [
  geminiChunk([{ text: 'Hmm.', thought: true }]),
  geminiChunk([{ text: 'Look' }, { text: 'ing.' }]),
  geminiChunk([{ functionCall, thoughtSignature: 'c2ln' }]),
  {
    ...geminiChunk([{ functionCall }], 'STOP'),
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 10,
      thoughtsTokenCount: 20,
    },
  },
];
