import assert from 'node:assert/strict';
import { type ScriptedReply, sse } from '../support/model-server';
import { KEY, useModels } from './ask';

const refusal = (status: number, message: string, code?: string) => ({
  status,
  body: { error: { message, code } },
});
const half = sse({ choices: [{ delta: { content: 'Half' } }] });

describe('provider failures', () => {
  const connect = useModels();
  const cases: [ScriptedReply, string, RegExp][] = [
    ...[408, 409, 429, 500, 529].map((status): (typeof cases)[number] => [
      refusal(status, 'Busy'),
      'transient',
      RegExp(`^127.0.0.1:\\d+ answered ${status}: Busy$`),
    ]),
    [refusal(401, `Bad key ${KEY}`), 'fatal', /401 \(check the key in OPENAI_API_KEY\): Bad key \[key\]$/],
    [refusal(404, 'No such model'), 'fatal', /base URL\): No such model/],
    [refusal(400, 'Bad field'), 'fatal', /Bad field/],
    [refusal(429, 'Pay up', 'insufficient_quota'), 'fatal', /Pay up/],
    [refusal(429, 'Too many tokens, please wait'), 'transient', /please wait/],
    [refusal(400, 'maximum context length is 8192 tokens'), 'overflow', /8192/],
    [refusal(400, 'prompt is too long: 210000 tokens'), 'overflow', /210000/],
    [refusal(500, 'the request exceeds the available context size'), 'overflow', /context size/],
    [refusal(400, 'The input token count (9) exceeds the maximum'), 'overflow', /token count/],
    [{ status: 413, body: 'nginx' }, 'overflow', /413: nginx/],
    [{ status: 308, body: '', headers: { location: '/moved' } }, 'fatal', /redirect.*moved/],
    [{ body: '<!doctype html>' }, 'fatal', /web page/],
    [{ body: half }, 'transient', /before the reply was complete/],
    [{ body: half, fault: 'drop' }, 'transient', /dropped the connection/],
    [{ body: half + sse({ error: { message: 'upstream', code: 502 } }, '[DONE]') }, 'transient', /upstream/],
    [{ body: { error: 'model crashed' } }, 'transient', /model crashed/],
    [
      { body: sse({ type: 'error', error: { type: 'authentication_error', message: 'revoked' } }) },
      'fatal',
      /revoked/,
    ],
    [{ body: half + sse({ choices: [{ finish_reason: 'error' }] }, '[DONE]') }, 'transient', /broke off/],
    [{ body: half + sse('{"choi', '[DONE]') }, 'transient', /unreadable/],
    [{ body: `: ${'x'.repeat(1022)}\n`.repeat(66_000) }, 'fatal', /more than 64 MiB/],
  ];
  for (const [reply, kind, message] of cases) {
    it(`${kind}: ${message.source}`, async () =>
      assert.rejects((await connect('openai', [reply])).ask(), { kind, message }));
  }

  it('names the fault by the status and the code, whatever the words mention', async () => {
    const faults: [ScriptedReply, string | undefined][] = [
      [refusal(401, 'No'), 'key'],
      [refusal(403, 'Expired'), 'key'],
      [refusal(400, 'Not valid', 'API_KEY_INVALID'), 'key'],
      [{ body: sse({ type: 'error', error: { type: 'authentication_error', message: 'No' } }) }, 'key'],
      [refusal(404, 'No model for this API key'), 'not_found'],
      [refusal(429, 'Pay up', 'insufficient_quota'), 'quota'],
      [refusal(402, 'Pay up'), 'quota'],
      [refusal(429, 'Slow down'), 'busy'],
      [refusal(400, 'prompt is too long'), 'window'],
      [refusal(400, 'Bad key in the schema (401)'), undefined],
    ];
    for (const [reply, fault] of faults)
      await assert.rejects((await connect('openai', [reply])).ask(), { fault });
    const { ask } = await connect('openai', () => refusal(401, 'No'), { apiKeyCommand: 'echo a-key' });
    await assert.rejects(ask(), { fault: 'sign_in' });
  });

  it('gives up on silence, before or after the headers', async () => {
    for (const reply of [{ fault: 'mute' }, { body: half, fault: 'hang' }] as const) {
      const { ask } = await connect('openai', [reply], { streamTimeout: 0.05 });
      await assert.rejects(ask(), { kind: 'transient', message: /silent for 0.05 s/ });
    }
  });

  it('takes an Anthropic stream that just stops for no reply', async () => {
    const body = sse({
      type: 'content_block_start',
      index: 0,
      content_block: { type: 'text', text: 'Half' },
    });
    await assert.rejects((await connect('anthropic', [{ body }])).ask(), { kind: 'transient' });
  });

  it("hangs up on an abort, and rejects with the signal's reason", async () => {
    const { ask, requests } = await connect('openai', [{ body: half, fault: 'hang' }]);
    const stop = new AbortController();
    await assert.rejects(
      ask({}, { signal: stop.signal, onDelta: () => void stop.abort('why') }),
      (reason) => reason === 'why',
    );
    await requests[0].closed;
  });

  it('reads each form of Retry-After', async () => {
    const waitFor = async (headers: Record<string, string>) =>
      (await connect('openai', [{ ...refusal(429, 'Busy'), headers }]))
        .ask()
        .catch((error) => error.retryAfterMs);
    assert.equal(await waitFor({ 'retry-after': '2' }), 2000);
    assert.equal(await waitFor({ 'retry-after': '2', 'retry-after-ms': '1500' }), 1500);
    assert.equal(await waitFor({ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }), 0);
    assert.ok((await waitFor({ 'retry-after': 'Fri, 01 Jan 2500 00:00:00 GMT' })) > 1e12);
    assert.equal(await waitFor({ 'retry-after': 'soon' }), undefined);
  });
});
