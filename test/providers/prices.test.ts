import assert from 'node:assert/strict';
import { NO_USAGE } from '../../shared/protocol/stream';
import { costOf, priceOf } from '../../shared/providers/prices';

describe('prices', () => {
  it('match snapshots and vendor prefixes, never a sibling', () => {
    const inputs = {
      'gpt-4o-mini-2024-07-18': 0.15,
      'openai/gpt-4o-2024-08-06': 2.5,
      'gpt-4o-2024-05-13': 5,
      'claude-haiku-4-5-20251001': 1,
      'anthropic/claude-opus-4.5': 5,
      'models/gemini-3.5-flash-lite': 0.3,
      'gpt-5-pro': 15,
      'claude-opus-5-9': undefined,
      constructor: undefined,
    };
    for (const [model, input] of Object.entries(inputs))
      assert.equal(priceOf(model, {})?.input, input, model);
  });

  it("prefer the user's", () => {
    const price = { input: 0, output: 0 };
    assert.equal(priceOf('gpt-4o-2024-05-13', { 'gpt-4o': price }), price);
    assert.equal(priceOf('Org/Model', { 'Org/Model': price }), price);
  });

  it('charge each kind of token once', () => {
    const usage = { input_tokens: 6e6, output_tokens: 1e6, cache_read_tokens: 3e6, cache_write_tokens: 2e6 };
    assert.equal(costOf(usage, { input: 2, output: 10, cacheRead: 1, cacheWrite: 4 }), 23);
    assert.equal(costOf(usage, { input: 2, output: 10 }), 22);
  });

  it('charge more for a long request where the vendor does', () => {
    const cost = (input_tokens: number) => costOf({ ...NO_USAGE, input_tokens }, priceOf('gpt-5.5', {})!);
    assert.deepEqual([cost(200_000), cost(300_000)], [1, 3]);
  });
});
