import assert from 'node:assert/strict';
import { useRoutes } from './routes';

const listed = (entry: object) => ({
  data: [
    { id: 'other', max_model_len: 1 },
    { id: 'm', ...entry },
  ],
});
const PROPS = { '/props': { default_generation_settings: { n_ctx: 9000 }, modalities: { vision: false } } };

describe('capabilities', () => {
  const connect = useRoutes();

  for (const [server, protocol, routes, images] of [
    ['llama.cpp', 'openai', PROPS, false],
    ['vLLM', 'openai', { '/v1/models': listed({ max_model_len: 9000 }) }, undefined],
    ['LM Studio', 'openai', { '/api/v0/models': listed({ type: 'vlm', loaded_context_length: 9000 }) }, true],
    [
      'OpenRouter',
      'openai',
      { '/v1/models': listed({ context_length: 9000, architecture: { input_modalities: ['image'] } }) },
      true,
    ],
    [
      'Anthropic',
      'anthropic',
      { '/v1/models/m': { max_input_tokens: 9000, capabilities: { image_input: { supported: true } } } },
      true,
    ],
    ['Gemini', 'gemini', { '/v1beta/models/m': { inputTokenLimit: 9000 } }, undefined],
  ] as const) {
    it(`come from ${server}`, async () => {
      assert.deepEqual(await (await connect(protocol, routes)).capabilities(), {
        contextWindow: 9000,
        images,
      });
    });
  }

  it("say when llama.cpp's chat template drops calls", async () => {
    const routes = { '/props': { chat_template_caps: { supports_tool_calls: false } } };
    assert.equal((await (await connect('openai', routes)).capabilities()).dropsCalls, true);
  });

  it('take the user, then the server, then the catalogue', async () => {
    const model = 'openai/gpt-4o';
    for (const [routes, layer, expected] of [
      [PROPS, { model, contextWindow: 5000 }, 5000],
      [PROPS, { model }, 9000],
      [{ '/props': '<html>' }, { model }, 128000],
      [{}, {}, undefined],
      [{}, { model: 'gpt-6.2-sol' }, 922000],
      [{}, { model: 'deepseek-ai/DeepSeek-V4-Pro' }, undefined],
    ] as const) {
      assert.equal((await (await connect('openai', routes, layer)).capabilities()).contextWindow, expected);
    }
  });

  it('ask nothing once the signal has fired', async () => {
    const { capabilities, seen } = await connect('openai', PROPS);
    assert.deepEqual([(await capabilities(AbortSignal.abort())).contextWindow, seen], [undefined, {}]);
  });
});

describe("a server's complaint", () => {
  const connect = useRoutes();
  const refuse = (answer: object, layer = {}) => connect('openai', { '/v1/chat/completions': answer }, layer);

  it('names the window', async () => {
    for (const error of [
      "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens",
      'Input tokens exceed the configured limit of 8,192 tokens.',
      'prompt is too long: 9000 tokens > 8192 maximum',
      'input length and `max_tokens` exceed context limit: 9000 + 100 > 8192',
      'request (9000 tokens) exceeds the available context size (8192 tokens)',
      { message: 'the request exceeds the available context size', n_ctx: 8192 },
      'The prompt (length 9000) is longer than the maximum model length of 8192.',
      'The input token count (9000) exceeds the maximum number of tokens allowed (8192).',
    ]) {
      await assert.rejects((await refuse({ error })).ask(), { kind: 'overflow', contextWindow: 8192 });
    }
  });

  it("is read in Gemini's shapes", async () => {
    const limited = await refuse({
      status: 429,
      error: { message: 'Quota', details: [{}, { retryDelay: '1.5s' }] },
    });
    await assert.rejects(limited.ask(), { kind: 'transient', retryAfterMs: 1500 });
    const denied = await refuse({ error: { message: 'No', details: [{ reason: 'API_KEY_INVALID' }] } });
    await assert.rejects(denied.ask(), { kind: 'fatal', message: /set the key/ });
  });

  it("never shows the user's headers, which win over ours", async () => {
    const headers = { 'User-Agent': 'mine', Authorization: 'Bearer secret-token' };
    const { ask, seen } = await refuse({ error: 'bad secret-token' }, { headers });
    await assert.rejects(ask(), { message: /bad \[key\]$/ });
    assert.equal(seen['/v1/chat/completions']!.headers['user-agent'], 'mine');
  });
});
