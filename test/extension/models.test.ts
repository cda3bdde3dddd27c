import assert from 'node:assert/strict';
import { editorProvider } from '../../extension/setup/editor-provider';
import { keyName, ownKeyOnlyName, resolveModel, vendorModels, VENDORS } from '../../extension/setup/servers';
import { Config } from '../../shared/config/schema';
import { priceOf } from '../../shared/providers/prices';

describe('stored keys', () => {
  const stored = new Map([[keyName('https://api.openai.com/v1/'), 'stored-key']]);
  const resolve = (layer, env = {}) =>
    resolveModel(Config.parse(layer), { get: async (name) => stored.get(name) }, env);

  it('set up their vendor, and win over the environment', async () => {
    assert.equal((await resolve({})).apiKey, 'stored-key');
    assert.equal((await resolve({}, { OPENAI_API_KEY: 'other' })).apiKey, 'stored-key');
  });

  it('go to no other URL', async () => {
    for (const baseUrl of [
      'http://127.0.0.1:1/v1',
      'http://api.openai.com/v1',
      'https://api.openai.com/other',
    ]) {
      assert.equal((await resolve({ provider: 'openai', model: 'm', baseUrl })).apiKey, undefined);
      assert.equal((await resolve({ model: 'm' }, { OPENAI_BASE_URL: baseUrl })).apiKey, undefined);
    }
  });

  it('never go to a company account, which keeps its own', async () => {
    const env = { AZURE_OPENAI_ENDPOINT: 'https://r.openai.azure.com', OPENAI_API_KEY: 'other' };
    const layer = { provider: 'azure', model: 'mine' };
    assert.equal((await resolve(layer, env)).apiKey, undefined);
    assert.equal((await resolve(layer, { ...env, AZURE_OPENAI_API_KEY: 'own' })).apiKey, 'own');
    assert.equal((await resolve({}, { CLAUDE_CODE_USE_BEDROCK: '1' })).offer.account, 'bedrock');
  });

  it("keep the environment's key from a server that was picked without it", async () => {
    const layer = { model: 'm', baseUrl: 'http://127.0.0.1:2/v1' };
    const env = { OPENAI_API_KEY: 'env' };
    assert.equal((await resolve(layer, env)).apiKey, 'env');
    stored.set(ownKeyOnlyName(layer.baseUrl), 'yes');
    assert.equal((await resolve(layer, env)).apiKey, undefined);
    assert.equal((await resolve(layer, { ...env, OPENAI_BASE_URL: layer.baseUrl })).apiKey, 'env');
  });

  it("leave the environment's keys working", async () => {
    assert.equal((await resolve({ provider: 'anthropic' }, { ANTHROPIC_API_KEY: 'env' })).apiKey, 'env');
  });
});

describe("the picker's lists", () => {
  it('have each vendor once, OpenAI over the Responses API', () =>
    assert.deepEqual(VENDORS, ['anthropic', 'openai-responses', 'gemini']));

  it('put the usual model first, then the newest, and leave out what cannot call tools', () => {
    const vendor = { protocol: 'openai-responses', defaultModel: 'gpt-5.5' } as const;
    const listed = ['gpt-4o', 'gpt-image-1', 'whisper-1', 'gpt-6.2-sol', 'gpt-4o-mini-tts', 'gpt-5.5'];
    assert.deepEqual(vendorModels(vendor, listed), ['gpt-5.5', 'gpt-6.2-sol', 'gpt-4o']);
    assert.ok(vendorModels(vendor).includes('gpt-6.2-sol'));
  });
});

class Text {
  constructor(public value) {}
}
class Call {
  constructor(
    public callId,
    public name,
    public input,
  ) {}
}
class Result {
  constructor(
    public callId,
    public content,
  ) {}
}
class LanguageModelError extends Error {}
const api = {
  LanguageModelTextPart: Text,
  LanguageModelToolCallPart: Call,
  LanguageModelToolResultPart: Result,
  LanguageModelError,
  LanguageModelChatMessage: { User: (user) => ({ user }), Assistant: (assistant) => ({ assistant }) },
  CancellationTokenSource: class {
    token = { isCancellationRequested: false };
    cancel = () => (this.token.isCancellationRequested = true);
    dispose() {}
  },
};

describe("the editor's own models", () => {
  const messages = [
    { role: 'user', text: 'task' },
    {
      role: 'assistant',
      text: '',
      reasoning: [],
      calls: [{ id: 'a', name: 'bash', arguments: '{"command":"ls"}' }],
    },
    { role: 'tool', callId: 'a', name: 'bash', text: 'out', isError: false },
  ];
  const tools = [{ name: 'bash', description: 'Runs.', parameters: { type: 'object' } }];
  let sent;
  let provider;

  function ask(
    answer,
    { toolsOff = false, onDelta = () => undefined, signal = new AbortController().signal, silence = 60 } = {},
  ) {
    const sendRequest = async (messages, options, token) => (
      (sent = { messages, options, token }),
      { stream: await answer() }
    );
    provider = editorProvider(
      api,
      { id: 'gpt-4o', vendor: 'v', name: 'M', maxInputTokens: 9000, sendRequest },
      silence,
    );
    return provider.reply({ agent: 'main', system: 'rules', messages, tools, toolsOff }, { signal, onDelta });
  }

  it('carry the system prompt, calls and results, with estimated usage and no price', async () => {
    const reply = await ask(() => [new Text('Hi'), new Call('b', 'bash', { command: 'pwd' })]);
    assert.deepEqual(sent.messages, [
      { user: 'rules' },
      { user: 'task' },
      { assistant: [new Call('a', 'bash', { command: 'ls' })] },
      { user: [new Result('a', [new Text('out')])] },
    ]);
    assert.deepEqual(sent.options.tools[0].inputSchema, { type: 'object' });
    assert.deepEqual(reply.calls, [{ id: 'b', name: 'bash', arguments: '{"command":"pwd"}' }]);
    assert.ok(reply.usage.input_tokens > 0 && reply.usage.output_tokens > 0);
    assert.equal((await provider.capabilities()).contextWindow, 9000);
    assert.equal(priceOf(provider.model, {}), undefined);
  });

  it('read a call written as text, unless tools are off', async () => {
    const answer = () => [new Text('<tool_call>{"name":"bash","arguments":{"command":"ls"}}</tool_call>')];
    assert.equal((await ask(answer)).calls[0].name, 'bash');
    assert.deepEqual((await ask(answer, { toolsOff: true })).calls, []);
    assert.equal(sent.options.tools, undefined);
    assert.deepEqual(sent.messages.at(-1), { user: 'Result of bash:\nout' });
  });

  it('end on a cut', async () => {
    const reply = await ask(() => [new Call('b', 'bash', {}), new Text('one'), new Text('two')], {
      onDelta: () => 'cut',
    });
    assert.deepEqual(
      [reply.stop, reply.text, reply.calls, sent.token.isCancellationRequested],
      ['cut', 'one', [], true],
    );
  });

  it('stop, and time out, although the model never answers', async () => {
    const stopper = new AbortController();
    const never = () => new Promise(() => {});
    const reply = ask(never, { signal: stopper.signal });
    stopper.abort(new Error('stopped'));
    await assert.rejects(reply, /stopped/);
    assert.ok(sent.token.isCancellationRequested);
    await assert.rejects(ask(never, { silence: 0.001 }), { kind: 'transient' });
  });

  it('say which failures are worth another try', async () => {
    const denied = Object.assign(new LanguageModelError('no'), { code: 'NoPermissions' });
    for (const [error, kind] of [
      [denied, 'fatal'],
      [new Error('Message exceeds token limit.'), 'overflow'],
      [new Error('socket hang up'), 'transient'],
    ])
      await assert.rejects(
        ask(() => Promise.reject(error)),
        { kind },
      );
  });
});
