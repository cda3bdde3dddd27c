import assert from 'node:assert/strict';
import { fromGenaiPrices, fromLiteLlm, merge } from './registries';

const lite = (more = {}) => ({
  litellm_provider: 'openai',
  mode: 'chat',
  supports_function_calling: true,
  input_cost_per_token: 1e-7,
  output_cost_per_token: 4e-7,
  ...more,
});
const price = { input: 0.1, output: 0.4 };

describe('renewing the catalogue', () => {
  it("takes a vendor's own chat models from LiteLLM, and no snapshot that costs the same", () => {
    const models = fromLiteLlm({
      'gpt-8': lite({
        max_input_tokens: 400_000,
        max_output_tokens: 128_000,
        supports_reasoning: true,
        supports_none_reasoning_effort: true,
        supports_low_reasoning_effort: false,
        input_cost_per_token_above_200k_tokens: 2e-7,
      }),
      'ft:gpt-8-2030-01-01': lite({ input_cost_per_token: 3e-7 }),
      'gpt-9': lite(),
      'gpt-9-2030-01-01': lite(),
      'gpt-9-audio': lite(),
      'azure/gpt-7': lite({ litellm_provider: 'azure' }),
    });
    assert.deepEqual(Object.keys(models), ['gpt-8', 'gpt-9']);
    assert.deepEqual(models['gpt-8'], {
      window: 272_000,
      output: 128_000,
      images: false,
      reasons: true,
      takes: ['none'],
      lacks: ['low'],
      price: { ...price, long: { above: 200_000, input: 2, output: 1 } },
      tunedPrice: { input: 0.3, output: 0.4 },
    });
  });

  it('takes the present price from genai-prices, and the one announced', () => {
    const from = (start_date: string | null, input_mtok: number) => ({
      constraint: start_date && { start_date },
      prices: { input_mtok, output_mtok: 9 },
    });
    const prices = [from(null, 1), from('2030-01-01', 2), from('2031-01-01', 3)];
    const models = [{ id: 'gemini-8', context_window: 1000, deprecated: null, prices }];
    assert.deepEqual(fromGenaiPrices([{ id: 'google', models }], '2030-06-01'), {
      'gemini-8': {
        window: 1000,
        price: { input: 2, output: 9 },
        next: { from: '2031-01-01', price: { input: 3, output: 9 } },
      },
    });
  });

  it('refuses a registry whose form has changed', () => {
    assert.throws(() => fromLiteLlm({ 'gpt-8': lite({ input_cost_per_token: '1e-7' }) }), /expected number/);
    assert.throws(
      () => fromGenaiPrices([{ id: 'openai', models: [{ id: 'gpt-8' }] }], '2030-01-01'),
      /prices/,
    );
    assert.throws(() => merge({}, { 'gpt-8': { price } }, {}), /LiteLLM/);
  });

  it('fills gaps only where the two agree, and forgets no model', () => {
    const cached = { ...price, cacheRead: 0.01 };
    const { models, disputed } = merge(
      { 'gpt-7': { price }, 'gpt-8': { price } },
      { 'gpt-7': { price: cached }, 'gpt-8': { price: { ...cached, input: 5 } }, 'gpt-9': { price } },
      { 'gpt-6': { price } },
    );
    assert.deepEqual(disputed, ['gpt-8']);
    assert.deepEqual(models, {
      'gpt-6': { price, retired: true },
      'gpt-7': { price: cached },
      'gpt-8': { price },
      'gpt-9': { price },
    });
  });
});
