import assert from 'node:assert/strict';
import { NO_USAGE } from '../../shared/protocol/stream';
import { costOf, priceOf } from '../../shared/providers/prices';

/** Those that the first release knew. */
const ALWAYS_PRICED = `
  claude-fable-5 claude-fable-5-1 claude-fable-5-2 claude-haiku-4-5 claude-haiku-5-5 claude-opus-4-5
  claude-opus-4-6 claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-opus-5-5 claude-sonnet-4-5
  claude-sonnet-4-6 claude-sonnet-5 claude-sonnet-5-5 gemini-2.5-flash gemini-2.5-flash-lite gemini-2.5-pro
  gemini-3-flash-preview gemini-3.1-flash-lite gemini-3.1-pro-preview gemini-3.1-pro-preview-customtools
  gemini-3.5-flash gemini-3.5-flash-lite gemini-3.6-flash gemini-3.7-flash gemini-3.8-flash gemini-4-carbon
  gemini-4-hydrogen gemini-4-neon gpt-4.1 gpt-4.1-mini gpt-4.1-nano gpt-4o gpt-4o-2024-05-13 gpt-4o-mini
  gpt-5 gpt-5-mini gpt-5-nano gpt-5.1 gpt-5.2 gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.5 gpt-5.6
  gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol gpt-6.1-terra
  gpt-6.2-astra gpt-6.2-sol o3 o3-mini o4-mini`;

describe('prices', () => {
  it('stay known', () => {
    for (const model of ALWAYS_PRICED.trim().split(/\s+/)) assert.ok(priceOf(model, {}), model);
  });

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
      'us.anthropic.claude-haiku-4-5-20251001-v1:0': 1.1,
      'us-gov.anthropic.claude-haiku-4-5-20251001-v1:0': 1.2,
      'global.anthropic.claude-haiku-4-5-20251001-v1:0': 1,
      'eu.anthropic.claude-sonnet-4-20250514-v1:0': 3,
      'ft:gpt-4.1-mini-2025-04-14:acme::B1x': 0.8,
      'gpt-4.1-mini-2025-04-14.ft-0a1b': 0.8,
      'ft:gpt-5.5:acme::B1x': undefined,
      'openai/gpt-4o:free': 0,
      'openai/gpt-4o:extended': undefined,
      constructor: undefined,
    };
    for (const [model, input] of Object.entries(inputs))
      assert.equal(priceOf(model, {})?.input, input, model);
  });

  it("prefer the user's", () => {
    const price = { input: 0, output: 0 };
    assert.equal(priceOf('gpt-4o-2024-05-13', { 'gpt-4o': price }), price);
    assert.equal(priceOf('Org/Model', { 'Org/Model': price }), price);
    assert.equal(priceOf('us.anthropic.claude-opus-4-6-v1', { 'claude-opus-4-6': price }), price);
    assert.equal(priceOf('anthropic/claude-opus-4.6@20260205', { 'claude-opus-4.6': price }), price);
    assert.notEqual(priceOf('ft:gpt-4o-2024-08-06:acme::B1x', { 'gpt-4o': price }), price);
  });

  it('hold every tier of the cache', () => {
    const { cacheRead, cacheWrite, cacheWriteHour } = priceOf('claude-haiku-4-5', {})!;
    assert.deepEqual([cacheRead, cacheWrite, cacheWriteHour], [0.1, 1.25, 2]);
  });

  it("of open weights hold at their maker's server only", () => {
    assert.ok(priceOf('deepseek-v4-pro', {}, 'https://api.deepseek.com/v1'));
    assert.equal(priceOf('deepseek-v4-pro', {}, 'http://localhost:8000/v1'), undefined);
    assert.equal(priceOf('deepseek-v4-pro', {}), undefined);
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
