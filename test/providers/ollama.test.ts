import assert from 'node:assert/strict';
import { useRoutes } from './routes';

const lines = (...events: object[]) => events.map((event) => JSON.stringify(event)).join('\n');
const shown = (most: number, more = {}) => ({
  model_info: { 'general.architecture': 'llama', 'llama.context_length': most },
  capabilities: ['tools'],
  ...more,
});
const ROUTES = {
  '/api/version': { version: '0.24.0' },
  '/api/show': shown(4096),
  '/api/chat': lines({ message: { content: 'Hi' }, done: true }),
};

describe('Ollama', () => {
  const connect = useRoutes();

  it('sets the window that it reports, and forbids truncation', async () => {
    const parameters = 'stop "x"\nnum_ctx      40000';
    for (const [show, contextWindow, expected] of [
      [shown(4096), undefined, 4096],
      [shown(131072), undefined, 16384],
      [shown(131072, { parameters }), undefined, 40000],
      [shown(131072, { parameters }), 50000, 50000],
      [shown(4096), 50000, 4096],
      ['', undefined, 16384],
    ] as const) {
      const { ask, seen, capabilities } = await connect(
        'ollama',
        { ...ROUTES, '/api/show': show },
        { contextWindow },
      );
      const [, reported] = await Promise.all([ask(), capabilities()]);
      const { options, truncate, shift } = seen['/api/chat']!.body;
      assert.deepEqual(
        [options.num_ctx, reported.contextWindow, truncate, shift],
        [expected, expected, false, false],
      );
    }
  });

  it('reads thinking, whole calls and usage', async () => {
    const call = { message: { tool_calls: [{ function: { index: 0, name: 'bash', arguments: {} } }] } };
    const chat = lines({ message: { thinking: 'Hm' } }, call, call, {
      done: true,
      prompt_eval_count: 9,
      eval_count: 4,
    });
    const { reasoning, calls, usage } = await (
      await connect('ollama', { ...ROUTES, '/api/chat': chat })
    ).ask();
    assert.deepEqual(
      [reasoning[0]?.text, calls.length, usage.input_tokens, usage.output_tokens],
      ['Hm', 2, 9, 4],
    );
  });

  it('sends images and options, and no tools when they are off', async () => {
    const routes = { ...ROUTES, '/api/show': shown(4096, { capabilities: ['thinking'] }) };
    const { ask, seen } = await connect('ollama', routes, { reasoningEffort: 'high', temperature: 0 });
    const images = [{ media_type: 'image/png', base64: 'AAAA' }];
    await ask({ toolsOff: true, messages: [{ role: 'user', text: 'See.', images }] });
    const { tools, think, options, messages } = seen['/api/chat']!.body;
    assert.deepEqual([tools, think, options.temperature, messages[1].images], [undefined, true, 0, ['AAAA']]);
  });

  const overflow = { kind: 'overflow', contextWindow: 4096 };
  for (const [name, chat, expected] of [
    ['an oversized prompt', { error: 'the input length exceeds the context length' }, overflow],
    [
      'a full window',
      lines({ done: true, done_reason: 'length', prompt_eval_count: 4000, eval_count: 96 }),
      overflow,
    ],
    [
      'a missing model',
      { error: "model 'm' not found", status: 404 },
      { kind: 'fatal', message: /ollama pull m/ },
    ],
    [
      'a model without tools',
      { error: 'm does not support tools' },
      { kind: 'fatal', message: /choose a model/ },
    ],
    ['a cut stream', '{"message":{"content":"a"}}\n{"mess', { kind: 'transient' }],
    ['a web page', '<html>\n</html>', { kind: 'fatal', message: /web page/ }],
  ] as const) {
    it(`reports ${name}`, async () => {
      await assert.rejects((await connect('ollama', { ...ROUTES, '/api/chat': chat })).ask(), expected);
    });
  }

  it('keeps an oversized prompt from a server that would truncate it', async () => {
    const { ask, seen } = await connect('ollama', { ...ROUTES, '/api/version': { version: '0.9.6' } });
    await assert.rejects(ask({ system: 'word '.repeat(3000) }), overflow);
    assert.equal(seen['/api/chat'], undefined);
  });
});
