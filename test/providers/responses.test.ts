import assert from 'node:assert/strict';
import { sse } from '../support/model-server';
import { KEY } from './ask';
import { after, exchange, IMAGES } from './scripted';
import { RESPONSE, RESPONSE_EVENTS } from './vendor-streams';

const STREAM = sse(...RESPONSE_EVENTS);
const ask = (body = STREAM, options: Parameters<typeof exchange>[2] = {}) =>
  exchange('openai-responses', body, options);
const without = (pattern: RegExp) => sse(...RESPONSE_EVENTS.filter(({ type }) => !pattern.test(type)));

describe('openai-responses', () => {
  it('reads the same reply however much of it is streamed', async () => {
    const bodies = [
      STREAM,
      without(/delta/),
      without(/delta|added/),
      without(/delta|added|done/),
      without(/done/).replace(/"reasoning"/g, '"other"'),
      STREAM.replace(/,"output_index":\d/g, ''),
      JSON.stringify(RESPONSE),
    ];
    for (const body of bodies) {
      const { text, calls, stop, usage } = (await ask(body)).reply;
      assert.deepEqual([text, stop], ['Looking.', 'end']);
      assert.deepEqual(
        calls,
        ['c0', 'c1'].map((id) => ({ id, name: 'bash', arguments: '{"command":"ls"}' })),
      );
      assert.deepEqual(usage, {
        input_tokens: 100,
        output_tokens: 30,
        cache_read_tokens: 60,
        cache_write_tokens: 0,
      });
    }
  });

  it('sends the items back in order, after an unchanged beginning', async () => {
    const first = await ask();
    const { sent } = await ask(STREAM, { request: { messages: after(first.reply), toolsOff: true } });
    const [thought, message, ...rest] = RESPONSE.output;
    const image = { type: 'input_image', image_url: 'data:image/png;base64,AAAA', detail: 'auto' };
    const input = [
      ...first.sent.input,
      thought,
      { ...message, content: 'Looking.' },
      ...rest,
      { type: 'function_call_output', call_id: 'c0', output: [{ type: 'input_text', text: 'ok' }, image] },
      { type: 'function_call_output', call_id: 'c1', output: '(empty)' },
    ];
    assert.deepEqual(sent, { ...first.sent, tool_choice: 'none', input });
  });

  it("sends no other provider's reasoning", async () => {
    const { reply } = await ask();
    const reasoning = reply.reasoning.map((it) => ({ ...it, provider: 'anthropic' }));
    const { sent } = await ask(STREAM, { request: { messages: after({ ...reply, reasoning }) } });
    assert.doesNotMatch(JSON.stringify(sent.input), /secret|phase/);
  });

  it('sends the key, the options and images, and stores nothing', async () => {
    const { path, headers, sent } = await ask(STREAM, {
      layer: { temperature: 0, topP: 0.5, reasoningEffort: 'low', maxOutputTokens: 99 },
      request: { messages: [{ role: 'user', text: 'See.', images: IMAGES }] },
    });
    assert.deepEqual([path, headers.authorization], ['/responses', `Bearer ${KEY}`]);
    assert.deepEqual(
      [sent.temperature, sent.top_p, sent.reasoning, sent.max_output_tokens],
      [0, 0.5, { effort: 'low' }, 99],
    );
    assert.deepEqual(
      [sent.store, sent.tools[0].strict, sent.include],
      [false, false, ['reasoning.encrypted_content']],
    );
    assert.equal(sent.input[0].content[1].type, 'input_image');
    assert.notEqual(sent.prompt_cache_key, (await ask()).sent.prompt_cache_key);
  });

  it('tells the token limit and refusals from an answer', async () => {
    const incomplete = (reason: string) => ({
      type: 'response.incomplete',
      response: { incomplete_details: { reason } },
    });
    const cases = [
      [sse(incomplete('max_output_tokens')), 'length'],
      [sse(incomplete('content_filter')), 'refusal'],
      [sse({ type: 'response.refusal.delta', delta: 'No.' }, { type: 'response.completed' }), 'refusal'],
    ];
    for (const [body, stop] of cases) assert.equal((await ask(body)).reply.stop, stop);
  });

  it('knows which failures are worth another try', async () => {
    const kinds = {
      server_error: 'transient',
      rate_limit_exceeded: 'transient',
      context_length_exceeded: 'overflow',
      insufficient_quota: 'fatal',
      invalid_prompt: 'fatal',
    };
    for (const [code, kind] of Object.entries(kinds)) {
      const failed = { type: 'response.failed', response: { error: { code, message: 'Why.' } } };
      await assert.rejects(ask(sse(failed)), { kind, message: /Why\./ });
    }
    await assert.rejects(ask(sse({ type: 'error', code: 'server_error', message: 'Why.' })), {
      kind: 'transient',
    });
    await assert.rejects(ask(without(/completed/)), { kind: 'transient' });
  });
});
