import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { sse } from '../support/model-server';
import { REQUEST } from './ask';

describe('a connection that the server has closed', () => {
  /** Asks twice. The server hangs up on the requests that `drops` counts, from 1. */
  async function askTwice(drops) {
    let count = 0;
    const server = createServer((request, response) => {
      if (drops.includes(++count)) request.socket.destroy();
      else response.end(sse({ choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop' }] }, '[DONE]'));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `http://127.0.0.1:${server.address().port}`;
    const model = await createProvider({ provider: 'openai', model: 'm', baseUrl }, configWith({}), {});
    const ask = () =>
      model.reply(REQUEST, { signal: new AbortController().signal, onDelta: () => undefined }).then(
        ({ text }) => text,
        ({ kind }) => kind,
      );
    const outcomes = [await ask(), await ask()];
    server.close().closeAllConnections();
    return [...outcomes, count];
  }

  it('is replaced at once', async () => assert.deepEqual(await askTwice([2]), ['Hi', 'Hi', 3]));
  it('is replaced only once', async () => assert.deepEqual(await askTwice([2, 3]), ['Hi', 'transient', 3]));
  it('is a failure if it was new', async () => assert.deepEqual(await askTwice([1]), ['transient', 'Hi', 2]));
});
