import assert from 'node:assert/strict';
import { sse } from '../support/model-server';
import { KEY, REQUEST } from './ask';
import { after, exchange } from './scripted';
import { GEMINI_CHUNKS, geminiChunk } from './vendor-streams';

const STREAM = sse(...GEMINI_CHUNKS);
const ask = (body = STREAM, options: Parameters<typeof exchange>[2] = {}) =>
  exchange('gemini', body, options);

describe('gemini', () => {
  it('reads text, thoughts, twin calls without ids, and usage', async () => {
    const call = { id: '', name: 'bash', arguments: '{"command":"ls"}' };
    assert.deepEqual((await ask()).reply, {
      text: 'Looking.',
      reasoning: [{ text: 'Hmm.', provider: 'gemini' }],
      calls: [{ ...call, signature: 'c2ln' }, call],
      stop: 'end',
      usage: { input_tokens: 100, output_tokens: 30, cache_read_tokens: 60, cache_write_tokens: 0 },
    });
  });

  it('asks for server-sent events, with the key in a header', async () => {
    const { path, headers } = await ask(STREAM, { layer: { model: 'models/m' } });
    assert.deepEqual(
      [path, headers['x-goog-api-key']],
      ['/v1beta/models/m:streamGenerateContent?alt=sse', KEY],
    );
  });

  it('sends the options in the form that the model takes', async () => {
    const sampling = { temperature: 0, topP: 0.5, maxOutputTokens: 99 };
    const amounts = {
      'gemini-2.5-flash': { thinkingBudget: 1024 },
      'gemini-3.5-flash': { thinkingLevel: 'LOW' },
    };
    for (const [model, amount] of Object.entries(amounts)) {
      const { sent } = await ask(STREAM, { layer: { ...sampling, model, reasoningEffort: 'low' } });
      assert.deepEqual(sent.generationConfig, {
        ...sampling,
        thinkingConfig: { ...amount, includeThoughts: true },
      });
      assert.deepEqual(
        sent.tools[0].functionDeclarations[0].parametersJsonSchema,
        REQUEST.tools[0].parameters,
      );
    }
  });

  it('sends signatures back and results in one turn, after an unchanged beginning', async () => {
    const first = await ask();
    const { sent } = await ask(STREAM, { request: { messages: after(first.reply), toolsOff: true } });
    const call = (id: string) => ({ functionCall: { id, name: 'bash', args: { command: 'ls' } } });
    const result = (id: string, response: object) => ({ functionResponse: { id, name: 'bash', response } });
    const image = { inlineData: { mimeType: 'image/png', data: 'AAAA' } };
    const contents = [
      ...first.sent.contents,
      {
        role: 'model',
        parts: [{ text: 'Looking.' }, { ...call('c0'), thoughtSignature: 'c2ln' }, call('c1')],
      },
      { role: 'user', parts: [result('c0', { output: 'ok' }), result('c1', { error: '(empty)' })] },
      { role: 'user', parts: [{ text: 'The images from these tool results:' }, image] },
    ];
    assert.deepEqual(sent, {
      ...first.sent,
      toolConfig: { functionCallingConfig: { mode: 'NONE' } },
      contents,
    });
  });

  it("returns a text's signature, and stands in for a call that has none", async () => {
    const { reply } = await ask(
      sse(geminiChunk([{ text: 'Hi.' }, { text: '', thoughtSignature: 'dA==' }], 'STOP')),
    );
    const call = { id: '', name: 'bash', arguments: '{' };
    const { sent } = await ask(STREAM, { request: { messages: after({ ...reply, calls: [call, call] }) } });
    assert.deepEqual(
      sent.contents[1].parts.map((part: { thoughtSignature?: string }) => part.thoughtSignature),
      ['dA==', 'skip_thought_signature_validator', undefined],
    );
  });

  it('tells the token limit and blocks from an answer', async () => {
    const stops = { MAX_TOKENS: 'length', SAFETY: 'refusal', RECITATION: 'refusal' };
    for (const [finishReason, stop] of Object.entries(stops))
      assert.equal((await ask(sse({ candidates: [{ finishReason }] }))).reply.stop, stop);
    assert.equal((await ask(sse({ promptFeedback: { blockReason: 'OTHER' } }))).reply.stop, 'refusal');
  });

  it('takes neither a dropped call nor a cut stream for an answer', async () => {
    for (const reason of ['MALFORMED_FUNCTION_CALL', 'UNEXPECTED_TOOL_CALL', 'OTHER', undefined])
      await assert.rejects(ask(sse(geminiChunk([{ text: 'Done.' }], reason))), { kind: 'transient' });
  });

  it("reads Google's errors", async () => {
    const fail = (code: number, message: string, ...details: object[]) =>
      ask(JSON.stringify({ error: { code, message, details } }), { status: code });
    const retry = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '7.5s' };
    await assert.rejects(fail(400, 'The input token count (9) exceeds the maximum (8).'), {
      kind: 'overflow',
    });
    await assert.rejects(fail(429, 'You exceeded your current quota.', retry), {
      kind: 'transient',
      retryAfterMs: 7500,
    });
    await assert.rejects(fail(400, 'API key not valid.', { reason: 'API_KEY_INVALID' }), {
      kind: 'fatal',
      message: /GEMINI_API_KEY/,
    });
  });
});
