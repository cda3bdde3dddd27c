import assert from 'node:assert/strict';
import { sse } from '../support/model-server';
import { useModels } from './ask';
import { useRoutes } from './routes';
import { after } from './scripted';
import { RESPONSE } from './vendor-streams';

const refusal = (message, more = {}) => ({ status: 400, body: { error: { message, ...more } } });

describe('settings that a model lacks', () => {
  const connect = useModels();
  /** Asks twice of a server that refuses what `refuses` gives words for. */
  async function askTwice(name, layer, refuses = (): unknown => undefined, request = {}) {
    const script = ({ body }) => (refuses(body) ? refusal(refuses(body)) : { text: 'Hi.' });
    const { ask, requests } = await connect(name, script, layer);
    const warnings = [];
    for (let times = 0; times < 2; times++) await ask(request, { onWarning: (it) => warnings.push(it) });
    return { warnings, count: requests.length, sent: requests.at(-1).body };
  }

  it('are fitted beforehand for a model in the catalogue, with one warning each', async () => {
    const layer = {
      model: 'claude-sonnet-5-5',
      reasoningEffort: 'none',
      temperature: 0,
      maxOutputTokens: 9e6,
    };
    const { warnings, count, sent } = await askTwice('anthropic', layer);
    assert.deepEqual([count, sent.output_config, sent.temperature], [2, { effort: 'low' }, undefined]);
    assert.ok(sent.max_tokens < 9e6);
    assert.equal(warnings.length, 3);
    assert.match(warnings.join('\n'), /"none", so "low" is used.*\n.*temperature of 0.*\n.*output limit/);
  });

  it('need no warning where a model that cannot reason is told not to', async () => {
    const { warnings, sent } = await askTwice('openai', {
      model: 'gpt-4.1',
      reasoningEffort: 'none',
      temperature: 0,
    });
    assert.deepEqual([warnings, sent.reasoning_effort, sent.temperature], [[], undefined, 0]);
  });

  it('are left out one by one as the server names them, and stay out', async () => {
    const { warnings, count, sent } = await askTwice(
      'openai',
      { temperature: 0, topP: 0.5, reasoningEffort: 'high' },
      (body) =>
        ('temperature' in body && "Unsupported value: 'temperature' does not support 0 with this model.") ||
        ('top_p' in body && "Unsupported parameter: 'top_p' is not supported with this model."),
    );
    assert.deepEqual([count, warnings.length, sent.reasoning_effort], [4, 2, 'high']);
  });

  it('become the nearest effort that the server offers', async () => {
    const words =
      "Unsupported value: 'max' is not supported. Supported values are: 'low', 'medium', and 'high'.";
    const { sent } = await askTwice(
      'openai',
      { reasoningEffort: 'max' },
      (body) => body.reasoning_effort === 'max' && `reasoning_effort: ${words}`,
    );
    assert.equal(sent.reasoning_effort, 'high');
  });

  it('are found by trial when the server names nothing, and the innocent stay', async () => {
    const { warnings, sent } = await askTwice(
      'openai',
      { temperature: 0, reasoningEffort: 'low' },
      (body) => body.reasoning_effort && 'Request contains an invalid argument.',
    );
    assert.deepEqual([sent.temperature, sent.reasoning_effort, warnings.length], [0, undefined, 1]);
  });

  it('are not blamed for another fault', async () => {
    const { ask, requests } = await connect('openai', [refusal('No such deployment.')], { temperature: 0 });
    const warnings = [];
    await assert.rejects(ask({}, { onWarning: (it) => warnings.push(it) }), /No such deployment/);
    await assert.rejects(ask());
    assert.deepEqual(
      [warnings, requests.map(({ body }) => body.temperature)],
      [[], [0, undefined, 0, undefined]],
    );
  });

  it('are not blamed for thinking in the history', async () => {
    const words = 'messages.1.content.0: Invalid `signature` in `thinking` block';
    const { ask, requests } = await connect('anthropic', [refusal(words)], { reasoningEffort: 'high' });
    await assert.rejects(ask(), /signature/);
    assert.equal(requests.length, 1);
  });

  it("lower Anthropic's default output limit to the one that the server names", async () => {
    const { sent } = await askTwice(
      'anthropic',
      {},
      (body) =>
        body.max_tokens > 8192 && `max_tokens: ${body.max_tokens} > 8192, which is the maximum allowed`,
    );
    assert.equal(sent.max_tokens, 8192);
  });

  it("keep the user's output limit under the name that the server asks for", async () => {
    const words =
      "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
    const { sent, warnings } = await askTwice(
      'openai',
      { maxOutputTokens: 50 },
      (body) => body.max_tokens && words,
    );
    assert.deepEqual([sent.max_completion_tokens, warnings], [50, []]);
  });

  it('give way with our optional fields', async () => {
    const words = 'Unrecognized request argument supplied: stream_options';
    const { warnings } = await askTwice('openai', {}, (body) => body.stream_options && words);
    assert.match(warnings.join(), /optional fields/);
  });

  it('send reasoning back on every message, or on none, as a server under an unknown name asks', async () => {
    const calls = [0, 1].map(() => ({ id: '', name: 'bash', arguments: '{}' }));
    const thought = { text: 'Hmm.', provider: 'openai', id: 'reasoning_content' };
    const earlier = [{ role: 'assistant', text: 'Hello.', reasoning: [], calls: [] }];
    const request = { messages: [...after({ text: '', reasoning: [thought], calls }), ...earlier] };
    const given = ({ messages }) =>
      messages.filter(({ role }) => role === 'assistant').map((it) => it.reasoning_content);
    const demands = (body) =>
      given(body).includes(undefined) && 'The `reasoning_content` must be passed back.';
    const forbids = (body) => given(body).some(Boolean) && "property 'reasoning_content' is unsupported";
    assert.deepEqual(given((await askTwice('openai', {}, demands, request)).sent), ['Hmm.', ' ']);
    assert.deepEqual(given((await askTwice('openai', {}, forbids, request)).sent), [undefined, undefined]);
  });
});

describe('a server that wants the Responses API', () => {
  const connect = useRoutes();
  const models = useModels();
  const message =
    "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'.";

  it('gets it where the user named no provider', async () => {
    const routes = { '/v1/chat/completions': { error: { message } }, '/v1/responses': RESPONSE };
    const { ask, seen } = await connect('openai', routes, { model: 'gpt-6.2-sol', reasoningEffort: 'high' });
    assert.equal((await ask()).calls.length, 2);
    assert.equal(seen['/v1/responses'].body.reasoning.effort, 'high');
  });

  it('keeps a provider that the user named, with reasoning off and a warning', async () => {
    const script = ({ body }) => (body.reasoning_effort === 'none' ? { text: 'Hi.' } : refusal(message));
    const { ask, requests } = await models('openai', script, { provider: 'openai', model: 'gpt-6.2-sol' });
    const warnings = [];
    await ask({}, { onWarning: (it) => warnings.push(it) });
    assert.deepEqual(new Set(requests.map(({ path }) => path)), new Set(['/v1/chat/completions']));
    assert.match(warnings.join(), /openai-responses/);
  });
});

describe('chat completions through a gateway', () => {
  const connect = useModels();
  const chunks = (...deltas) =>
    sse(
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ finish_reason: 'stop' }] },
      '[DONE]',
    );
  const tool_calls = [0, 1].map((index) => ({
    index,
    id: `c${index}`,
    function: { name: 'bash', arguments: '{}' },
  }));
  const claude = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };

  async function sentBack(details, layer = {}) {
    const body = chunks(...details.map((it) => ({ reasoning: it.text, reasoning_details: [it] })), {
      tool_calls,
    });
    const { ask, requests } = await connect('openai', [{ body }], layer);
    const reply = await ask();
    await ask({ messages: after(reply) });
    return { reply, messages: requests[1].body.messages };
  }

  it('joins the pieces of reasoning details, and sends them back as they came', async () => {
    const encrypted = {
      type: 'reasoning.encrypted',
      data: 'AAAA',
      id: 'c0',
      format: 'google-gemini-v1',
      index: 1,
    };
    const pieces = [
      { ...claude, text: 'One, ' },
      { ...claude, text: 'two.' },
      { ...claude, signature: 'sig' },
    ];
    const { reply, messages } = await sentBack([...pieces, encrypted]);
    assert.equal(reply.reasoning.map(({ text }) => text).join(''), 'One, two.');
    assert.deepEqual(messages[2].reasoning_details, [
      { ...claude, text: 'One, two.', signature: 'sig' },
      encrypted,
    ]);
  });

  it("does not send back Claude's reasoning without its signature", async () => {
    assert.equal((await sentBack([{ ...claude, text: 'One.' }])).messages[2].reasoning_details, undefined);
  });

  it('marks the cache for Claude only: the system prompt, and the ends of this request and the last', async () => {
    const marked = async (model) =>
      (await sentBack([], { model })).messages.flatMap((message, index) =>
        JSON.stringify(message).includes('cache_control') ? index : [],
      );
    assert.deepEqual(await marked('anthropic/claude-sonnet-5.5'), [0, 1, 5]);
    assert.deepEqual(await marked('openai/gpt-5.5'), []);
  });

  for (const [usage, expected] of [
    [
      { completion_tokens: 40, total_tokens: 8540, completion_tokens_details: { reasoning_tokens: 8000 } },
      8040,
    ],
    [
      { completion_tokens: 900, total_tokens: 1500, completion_tokens_details: { reasoning_tokens: 100 } },
      1000,
    ],
    [
      { completion_tokens: 900, total_tokens: 1400, completion_tokens_details: { reasoning_tokens: 100 } },
      900,
    ],
    [{ completion_tokens: 40, total_tokens: 840 }, 340],
    [{ completion_tokens: 40, reasoning_tokens: 300 }, 340],
  ]) {
    it(`counts ${expected} tokens of output for ${JSON.stringify(usage)}`, async () => {
      const body = sse(
        { choices: [{ delta: { content: 'Hi.' } }], usage: { prompt_tokens: 500, ...usage } },
        '[DONE]',
      );
      assert.equal((await (await connect('openai', [{ body }])).ask()).usage.output_tokens, expected);
    });
  }
});
