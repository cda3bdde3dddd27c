import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { mock } from 'node:test';
import { lookUp, modelsOf } from '../../shared/providers/catalogue';
import facts from '../../shared/providers/model-facts.json';
import { VENDORS } from '../../shared/providers/model-quirks';
import { print } from './facts';

function on<T>(day: string, act: () => T): T {
  const fake = mock.method(Date.prototype, 'toISOString', () => day);
  try {
    return act();
  } finally {
    fake.mock.restore();
  }
}

describe('the catalogue', () => {
  it('is valid, and as its script prints it', () => {
    const text = readFileSync('shared/providers/model-facts.json', 'utf8');
    assert.equal(print(JSON.parse(text)), text);
  });

  it('finds each of its models, with a price', () => {
    for (const name of Object.keys(facts.models)) {
      const entry = lookUp(name);
      assert.ok(entry?.price, name);
      assert.equal(entry.name.toLowerCase(), name);
    }
  });

  it('reads names as gateways and clouds write them', () => {
    const spellings = {
      'claude-sonnet-5-5': [
        'anthropic/claude-sonnet-5.5',
        'Claude-Sonnet-5-5[1m]',
        'claude-5.5-sonnet',
        'global.anthropic.claude-sonnet-5-5',
        'claude-sonnet-5-5@default',
      ],
      'claude-sonnet-4-5': [
        'claude-sonnet-4-5@20250929',
        'anthropic.claude-sonnet-4-5-20250929-v1:0',
        'arn:aws:bedrock:us-east-1:123456789012:inference-profile/global.anthropic.claude-sonnet-4-5-20250929-v1:0',
        'arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-sonnet-4-5-20250929-v1:0:200k',
        'projects/p/locations/global/publishers/anthropic/models/claude-sonnet-4-5@20250929',
      ],
      'claude-opus-4-6': ['anthropic.claude-opus-4-6-v1'],
      'claude-opus-4': ['claude-opus-4-0', 'claude-opus-4-20250514'],
      'claude-3-5-sonnet': ['claude-3-5-sonnet-v2@20241022', 'claude-3.5-sonnet', 'claude-3-5-sonnet-latest'],
      'gemini-3.8-flash': ['models/gemini-3.8-flash', 'google/gemini-3.8-flash'],
      'gpt-5.5': ['openai/gpt-5.5-2026-04-23', 'openai.gpt-5.5'],
      'gpt-3.5-turbo': ['gpt-35-turbo'],
    };
    for (const [name, others] of Object.entries(spellings)) {
      assert.equal(lookUp(name)?.name, name);
      for (const other of others) assert.deepEqual(lookUp(other), lookUp(name), other);
    }
  });

  it('treats an unknown model as its nearest relative, with no price', () => {
    const relatives = {
      'claude-opus-4-9': 'claude-opus-4-8',
      'us.anthropic.claude-haiku-4-7-v1:0': 'claude-haiku-4-5',
      'gpt-5.9-mini': 'gpt-5.4-mini',
      'gpt-5.10-sol': 'gpt-5.6-sol',
      'gpt-4o-staging': 'gpt-4o',
      'o5-mini': 'o4-mini',
      'gemini-3.9-pro': 'gemini-3.1-pro-preview',
      'gemini-2.5-flash-preview-09-2025': 'gemini-2.5-flash',
      'deepseek-v4.7-pro': 'deepseek-v4-pro',
    };
    for (const [model, relative] of Object.entries(relatives)) {
      const { price, ...behaviour } = lookUp(relative)!;
      assert.ok(price);
      assert.deepEqual(lookUp(model), behaviour, model);
    }
    assert.equal(lookUp('gpt-9')?.protocol, 'openai-responses');
    assert.equal(lookUp('claude-sonnet-9')?.bindsThinking, true);
  });

  it('knows no model that only borrows a name', () => {
    for (const model of [
      'gpt-oss-120b',
      'gpt-4all',
      'gpt-2',
      'gpt-4o:latest',
      'gpt-5-distill-qwen3-4b',
      'qwen3-claude-4.5-opus-distill',
      'deepseek-r1:7b',
      'glm-4.7-flash-gguf',
      'gemini-3.1-flash-image',
      'gpt-4o-realtime-preview',
      'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3',
      'constructor',
      '',
    ]) {
      assert.equal(lookUp(model), undefined, model);
    }
  });

  it("knows each family's quirks", () => {
    const quirks = {
      'claude-sonnet-5-6': {
        efforts: 'low medium high xhigh max',
        sampling: 'never',
        maxOutputTokens: 128_000,
      },
      'claude-haiku-5-5': { efforts: 'none low medium high xhigh max', reasonsByDefault: true },
      'claude-opus-4-6': {
        efforts: 'none low medium high max',
        thinking: 'adaptive',
        reasonsByDefault: false,
      },
      'claude-sonnet-4-5': { thinking: 'budget', sampling: 'without-reasoning', contextWindow: 200_000 },
      'claude-opus-5': { bindsThinking: undefined },
      'claude-fable-5-1': { bindsThinking: true },
      'gpt-4.1': { protocol: 'openai', efforts: '', sampling: 'always' },
      'gpt-5': { efforts: 'minimal low medium high', sampling: 'never' },
      'gpt-5.4': { reasonsByDefault: false, sampling: 'without-reasoning', contextWindow: 922_000 },
      'gpt-6.2-sol': {
        protocol: 'openai-responses',
        efforts: 'low medium high xhigh max',
        sampling: 'never',
      },
      'o3-mini': { images: false },
      'gemini-2.5-pro': { thinking: 'budget', efforts: 'minimal low medium high xhigh max' },
      'gemini-3.8-flash': { thinking: 'level', efforts: 'low medium high' },
      'deepseek-flash': { echoesReasoning: true },
      'deepseek-r1': { echoesReasoning: undefined },
      'kimi-k3': { echoesReasoning: true, sampling: 'never', efforts: 'low high max' },
      'grok-4.20': { efforts: '' },
      'grok-4.3': { efforts: 'none low medium high' },
    };
    for (const [model, expected] of Object.entries(quirks)) {
      const entry = { ...lookUp(model), efforts: lookUp(model)?.efforts.join(' ') };
      assert.deepEqual(
        Object.fromEntries(Object.keys(expected).map((key) => [key, entry[key]])),
        expected,
        model,
      );
    }
  });

  it('lists what a vendor still sells, newest first', () => {
    const names = (day: string) => on(day, () => modelsOf('openai').map(({ name }) => name));
    const now = names('2026-12-29');
    assert.deepEqual(
      now.filter((name) => /^(gpt-(6-sol|5\.5|4\.1)|o1)$/.test(name)),
      ['gpt-6-sol', 'gpt-5.5', 'gpt-4.1'],
    );
    assert.ok(!names('2030-01-01').includes('gpt-4.1'));
    for (const vendor of Object.keys(VENDORS))
      assert.ok(on(facts.read, () => modelsOf(vendor)).length, vendor);
    assert.deepEqual(modelsOf('constructor'), []);
  });

  it('moves to an announced price on its day', () => {
    for (const [name, known] of Object.entries(facts.models)) {
      if (!('next' in known)) continue;
      assert.deepEqual(
        on(facts.read, () => lookUp(name)?.price),
        known.price,
      );
      assert.deepEqual(
        on(known.next.from, () => lookUp(name)?.price),
        known.next.price,
      );
    }
  });
});
