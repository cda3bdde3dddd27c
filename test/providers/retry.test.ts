import assert from 'node:assert/strict';
import { ProviderError } from '../../shared/providers/provider';
import { PATIENCE, withRetries } from '../../shared/providers/retry';
import { sse } from '../support/model-server';
import { useModels } from './ask';
import { exchange } from './scripted';

const transient = (details = {}) => new ProviderError('Busy', 'transient', details);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

describe('withRetries', () => {
  /** Fails until `forMs` have been waited. */
  function failing(error: Error, { forMs = Infinity, ...options } = {}) {
    const waits: number[] = [];
    const result = withRetries(() => (sum(waits) < forMs ? Promise.reject(error) : Promise.resolve('ok')), {
      signal: new AbortController().signal,
      patience: PATIENCE.unattended,
      hasAnswered: false,
      onRetry: () => undefined,
      sleep: async (ms) => void waits.push(ms),
      ...options,
    });
    return { waits, result };
  }

  it('backs off five times, then says so', async () => {
    const { waits, result } = failing(transient({ status: 500 }), { hasAnswered: true });
    await assert.rejects(result, { kind: 'fatal', message: 'Busy (tried 6 times)' });
    assert.deepEqual(
      waits.map((ms, n) => ms >= 400 * 2 ** n && ms <= 500 * 2 ** n),
      Array(5).fill(true),
    );
  });

  for (const details of [
    { status: 429 },
    { status: 503 },
    { status: 529 },
    { status: 500, words: 'Overloaded' },
  ]) {
    it(`rides out ten minutes of ${JSON.stringify(details)}, asking at least twice a minute`, async () => {
      const { waits, result } = failing(transient(details), { forMs: 600_000 });
      assert.equal(await result, 'ok');
      assert.ok(Math.max(...waits) <= 30_000);
    });
  }

  it('gives up on a longer outage, and says for how long it tried', async () => {
    const { waits, result } = failing(transient({ status: 529 }));
    await assert.rejects(result, /Busy \(tried 2\d times in 10 minutes\)/);
    assert.ok(sum(waits) <= 630_000);
  });

  it('waits for a server that went away, but not for one that never answered', async () => {
    for (const details of [{ fault: 'unreachable' }, { status: 502 }] as const) {
      assert.equal(await failing(transient(details), { forMs: 600_000, hasAnswered: true }).result, 'ok');
      await assert.rejects(failing(transient(details)).result, /tried 6 times/);
    }
  });

  it('does not keep a person waiting through an outage', async () => {
    await assert.rejects(
      failing(transient({ status: 529 }), { patience: PATIENCE.watched }).result,
      /tried 6 times/,
    );
  });

  it('honours a named wait of ten minutes', async () => {
    const { waits, result } = failing(transient({ status: 429, retryAfterMs: 600_000 }), { forMs: 1 });
    assert.deepEqual([await result, waits], ['ok', [600_000]]);
  });

  it('does not retry what cannot succeed soon', async () => {
    const errors = [
      transient({ retryAfterMs: 600_001 }),
      new ProviderError('Busy', 'fatal'),
      new ProviderError('Busy', 'overflow'),
      new Error('Busy'),
    ];
    for (const error of errors) {
      const { waits, result } = failing(error);
      await assert.rejects(result, /Busy/);
      assert.deepEqual(waits, []);
    }
  });

  it('stops waiting on an abort', async () => {
    const stop = new AbortController();
    const onRetry = () => setImmediate(() => stop.abort('why'));
    const { result } = failing(transient({ retryAfterMs: 200_000 }), {
      signal: stop.signal,
      onRetry,
      sleep: undefined,
    });
    await assert.rejects(result, (reason) => reason === 'why');
  });
});

describe("a server's word on retrying", () => {
  const connect = useModels();
  const failure = async (reply) => (await connect('openai', [reply])).ask().catch((error) => error);

  for (const [words, expected] of [
    ['Please try again in 18s.', 18_000],
    ['Please try again in 1m12.5s. Need more tokens?', 72_500],
    ['Please try again in 340ms.', 340],
    ['Please retry after 6 seconds. Visit the portal.', 6000],
    ['Please retry in 41.25s.', 41_250],
    ['Try again in 2 minutes', 120_000],
    ['Try again in a while. You sent 30 messages.', undefined],
  ]) {
    it(`reads "${words}" inside a stream`, async () => {
      const error = await failure({ body: sse({ error: { code: 'rate_limit_exceeded', message: words } }) });
      assert.deepEqual([error.kind, error.status, error.retryAfterMs], ['transient', 429, expected]);
    });
  }

  it('reads a wait from a failed response', async () => {
    const error = { code: 'rate_limit_exceeded', message: 'Please try again in 3s.' };
    const body = sse({ type: 'response.failed', response: { status: 'failed', error } });
    await assert.rejects(exchange('openai-responses', body), { status: 429, retryAfterMs: 3000 });
  });

  it('obeys x-should-retry before the status', async () => {
    const kindOf = async (status, advice) =>
      (await failure({ status, headers: { 'x-should-retry': advice }, body: { error: 'No.' } })).kind;
    assert.deepEqual([await kindOf(400, 'true'), await kindOf(500, 'false')], ['transient', 'fatal']);
  });

  it("looks inside a gateway's error for the vendor's", async () => {
    const raw = JSON.stringify({ error: { message: 'prompt is too long: 9000 tokens > 8000 maximum' } });
    const metadata = { provider_name: 'Anthropic', raw };
    const error = await failure({
      status: 400,
      body: { error: { message: 'Provider returned error', metadata } },
    });
    assert.deepEqual([error.kind, error.contextWindow], ['overflow', 8000]);
    assert.match(error.message, /Provider returned error \(Anthropic: prompt is too long/);
  });
});
