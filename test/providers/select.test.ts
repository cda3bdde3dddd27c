import assert from 'node:assert/strict';
import type { ConfigLayer } from '../../shared/config/schema';
import { UsageError } from '../../shared/protocol/errors';
import { priceOf } from '../../shared/providers/prices';
import { chooseModel } from '../../shared/providers/select';
import { configWith } from '../support/config';

const choose = (layer: ConfigLayer, env: Record<string, string> = {}) => chooseModel(configWith(layer), env);
const BOTH = { OPENAI_API_KEY: 'o', ANTHROPIC_API_KEY: 'a' };
const LOCAL = 'http://localhost:8080/v1';

describe('chooseModel', () => {
  it('finds nothing where nothing is set', () =>
    assert.equal(choose({}, { OPENAI_API_KEY: ' ' }), undefined));

  it('needs only a key for a vendor, whose default model has a price', () => {
    for (const [variable, provider] of [
      ['OPENAI_API_KEY', 'openai-responses'],
      ['ANTHROPIC_API_KEY', 'anthropic'],
      ['GEMINI_API_KEY', 'gemini'],
    ]) {
      const choice = choose({}, { [variable]: ' key\r\n' })!;
      assert.deepEqual([choice.provider, choice.apiKey], [provider, 'key']);
      assert.ok(priceOf(choice.model, {}));
    }
  });

  it('settles the provider by setting, URL and model name', () => {
    const cases: [ConfigLayer, Record<string, string>, string][] = [
      [{}, BOTH, 'anthropic'],
      [{ provider: 'openai' }, BOTH, 'openai'],
      [{ model: 'gpt-5.5' }, BOTH, 'openai-responses'],
      [{ baseUrl: 'https://api.openai.com/v1' }, BOTH, 'openai-responses'],
      [
        { model: 'gpt-5.5' },
        { ...BOTH, OPENAI_BASE_URL: 'https://eu.api.openai.com/v1' },
        'openai-responses',
      ],
      [{ model: 'mine', baseUrl: 'https://r.openai.azure.com/openai/v1' }, BOTH, 'openai-responses'],
      [{ model: 'mine', baseUrl: 'https://r.openai.azure.com/openai/deployments/d' }, BOTH, 'openai'],
      [{ model: 'gpt-5.5', baseUrl: LOCAL }, BOTH, 'openai'],
      [{ model: 'claude-x', apiKeyCommand: 'key' }, {}, 'anthropic'],
      [{ model: 'qwen' }, { ...BOTH, OPENAI_BASE_URL: LOCAL }, 'openai'],
      [{ model: 'claude-x' }, { OPENAI_BASE_URL: LOCAL }, 'openai'],
      [{ model: 'claude-x' }, { ...BOTH, OPENAI_BASE_URL: LOCAL }, 'anthropic'],
      [{ model: 'qwen' }, { ANTHROPIC_BASE_URL: LOCAL }, 'anthropic'],
      [{ model: 'qwen', baseUrl: LOCAL }, { ANTHROPIC_API_KEY: 'a' }, 'openai'],
      [{ baseUrl: 'https://api.anthropic.com' }, BOTH, 'anthropic'],
      [{ provider: 'openai-responses' }, BOTH, 'openai-responses'],
      [{ model: 'gemini-x' }, { ...BOTH, GEMINI_API_KEY: 'g' }, 'gemini'],
      [{ model: 'qwen' }, { ...BOTH, OLLAMA_HOST: '0.0.0.0' }, 'ollama'],
      [{}, { ...BOTH, OLLAMA_HOST: '0.0.0.0' }, 'anthropic'],
      [{ model: 'qwen', baseUrl: 'http://localhost:11434' }, {}, 'ollama'],
      [{ model: 'qwen', baseUrl: 'http://127.0.0.1:11434/v1' }, {}, 'openai'],
      [{ provider: 'replay', model: 'run.jsonl' }, {}, 'replay'],
    ];
    for (const [layer, env, provider] of cases)
      assert.equal(choose(layer, env)?.provider, provider, JSON.stringify([layer, env]));
  });

  it('takes a company account from its switch, its host or its name, and never from credentials', () => {
    const STRAY = {
      AWS_ACCESS_KEY_ID: 'a',
      AWS_SECRET_ACCESS_KEY: 's',
      AWS_PROFILE: 'p',
      AWS_REGION: 'us-east-1',
      AWS_BEARER_TOKEN_BEDROCK: 't',
      GOOGLE_APPLICATION_CREDENTIALS: 'f.json',
      GOOGLE_CLOUD_PROJECT: 'p',
      GOOGLE_API_KEY: 'g',
      AZURE_OPENAI_API_KEY: 'z',
    };
    const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };
    const VERTEX = { CLAUDE_CODE_USE_VERTEX: 'true', GOOGLE_GENAI_USE_VERTEXAI: 'True' };
    const AZURE = { AZURE_OPENAI_ENDPOINT: 'https://r.openai.azure.com' };
    const cases: [ConfigLayer, Record<string, string>, string | undefined][] = [
      [{}, {}, undefined],
      [{}, BOTH, 'anthropic'],
      [{}, { ...BOTH, CLAUDE_CODE_USE_BEDROCK: '0' }, 'anthropic'],
      [{}, { ...BOTH, ...BEDROCK }, 'bedrock anthropic'],
      [{ model: 'eu.anthropic.claude-x' }, BEDROCK, 'bedrock anthropic'],
      [{ model: 'gpt-5.5' }, { ...BOTH, ...BEDROCK }, 'openai-responses'],
      [{ model: 'qwen' }, { ...BEDROCK, OLLAMA_HOST: 'box' }, 'ollama'],
      [{ model: 'claude-x', baseUrl: LOCAL }, BEDROCK, 'openai'],
      [{ provider: 'anthropic' }, { ...BOTH, ...BEDROCK }, 'anthropic'],
      [{ provider: 'bedrock' }, BOTH, 'bedrock anthropic'],
      [{ baseUrl: 'https://bedrock-runtime.eu-west-1.amazonaws.com' }, {}, 'bedrock anthropic'],
      [{ model: 'm', baseUrl: 'https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1' }, {}, 'openai'],
      [{}, VERTEX, 'vertex anthropic'],
      [{ model: 'gemini-x' }, VERTEX, 'vertex gemini'],
      [{}, { GOOGLE_GENAI_USE_VERTEXAI: 'true', GEMINI_API_KEY: 'g' }, 'vertex gemini'],
      [{ provider: 'vertex' }, {}, 'vertex gemini'],
      [{ provider: 'vertex' }, { ANTHROPIC_VERTEX_PROJECT_ID: 'p' }, 'vertex anthropic'],
      [{ provider: 'vertex', model: 'claude-x' }, {}, 'vertex anthropic'],
      [{ model: 'mine' }, { ...AZURE, ANTHROPIC_API_KEY: 'a' }, 'azure openai-responses'],
      [{}, { ...AZURE, AZURE_OPENAI_DEPLOYMENT: 'mine' }, 'azure openai-responses'],
      [{ model: 'mine', baseUrl: AZURE.AZURE_OPENAI_ENDPOINT }, {}, 'azure openai-responses'],
      [{ model: 'gpt-5.5' }, { ...AZURE, ...BOTH }, 'openai-responses'],
      [{}, { ...AZURE, ANTHROPIC_API_KEY: 'a' }, 'anthropic'],
    ];
    for (const [layer, env, expected] of cases) {
      const choice = choose(layer, { ...STRAY, ...env });
      const found = choice && [choice.offer?.account ?? [], choice.provider].flat().join(' ');
      assert.equal(found, expected, JSON.stringify([layer, env]));
    }
  });

  it("takes an account's model from Claude Code's variable, unless that holds an alias", () => {
    const modelFor = (ANTHROPIC_MODEL) => choose({ provider: 'bedrock' }, { ANTHROPIC_MODEL }).model;
    assert.equal(modelFor('us.anthropic.claude-opus-5[1m]'), 'us.anthropic.claude-opus-5');
    assert.equal(modelFor('opus'), modelFor(''));
    assert.ok(priceOf(modelFor(''), {}));
  });

  it('reads OLLAMA_HOST in every form that Ollama does', () => {
    const urls = {
      '': 'http://127.0.0.1:11434',
      '0.0.0.0': 'http://127.0.0.1:11434',
      ':8000': 'http://127.0.0.1:8000',
      '"box:8000"': 'http://box:8000',
      'box:80': 'http://box',
      'box/ollama/': 'http://box:11434/ollama',
      '::': 'http://[::1]:11434',
      '[::1]:8000': 'http://[::1]:8000',
      'https://box': 'https://box',
    };
    for (const [OLLAMA_HOST, url] of Object.entries(urls))
      assert.equal(choose({ provider: 'ollama', model: 'qwen' }, { OLLAMA_HOST })?.baseUrl, url, OLLAMA_HOST);
  });

  it('says what is missing, and never prints a key', () => {
    const cases: [ConfigLayer, Record<string, string>, RegExp][] = [
      [{ provider: 'openai' }, {}, /set OPENAI_API_KEY/],
      [{ model: 'claude-x' }, { OPENAI_API_KEY: 'o' }, /set ANTHROPIC_API_KEY/],
      [{ model: 'qwen' }, {}, /OPENAI_BASE_URL/],
      [{ baseUrl: LOCAL }, {}, /--model NAME/],
      [{ provider: 'ollama' }, {}, /--model NAME/],
      [{ model: 'gemini-x' }, { OLLAMA_HOST: '0.0.0.0' }, /set GEMINI_API_KEY/],
      [{ model: 'qwen' }, { OLLAMA_HOST: 'box:port' }, /OLLAMA_HOST must/],
      [{ provider: 'replay' }, {}, /--model FILE/],
      [{}, { OPENAI_BASE_URL: 'localhost:8080' }, /OPENAI_BASE_URL must/],
      [{}, { OPENAI_API_KEY: 'secret\nsecret' }, /OPENAI_API_KEY holds/],
      [{}, { OPENAI_API_KEY: '“secret”' }, /OPENAI_API_KEY holds/],
    ];
    for (const [layer, env, pattern] of cases) {
      assert.throws(
        () => choose(layer, env),
        (error) =>
          error instanceof UsageError && pattern.test(error.message) && !error.message.includes('secret'),
      );
    }
  });
});
