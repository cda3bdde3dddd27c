import assert from 'node:assert/strict';
import { baseUrlsFor } from '../../extension/setup/address';
import { listModels } from '../../extension/setup/listing';
import { KINDS, startKeyedServer } from '../support/keyed-server';

describe("a server's typed address", () => {
  for (const [typed, first] of [
    [' 127.0.0.1:8000 ', 'http://127.0.0.1:8000/v1'],
    ['localhost:8000/', 'http://localhost:8000/v1'],
    ['localhost:8000/v1/', 'http://localhost:8000/v1'],
    ['HTTP://0.0.0.0:8000/v1/models', 'http://127.0.0.1:8000/v1'],
    ['[::1]:8000/v1/chat/completions', 'http://[::1]:8000/v1'],
    ['gpu-box:8000/chat/completions', 'http://gpu-box:8000'],
    ['10.0.0.2:443', 'https://10.0.0.2/v1'],
    ['models.example:8443/api/v1', 'https://models.example:8443/api/v1'],
    ['https://models.example/a/chat/completions?v=1#top', 'https://models.example/a?v=1'],
    ...['', 'two words', 'ftp://host', 'http://', 'http:/host', 'host:port', 'host:99999'].map((it) => [it]),
  ])
    it(`reads "${typed}" as ${first ?? 'no address'}`, () => assert.equal(baseUrlsFor(typed)[0], first));
});

describe("a server's list of models", () => {
  /** The path of the base URL, and the models or what is wrong. */
  async function ask(kind, path = '', key?: string, seconds = 30) {
    const { host, close } = await startKeyedServer(kind);
    try {
      const { baseUrl, models, fault } = await listModels('openai', baseUrlsFor(host + path), {
        key,
        env: {},
        seconds,
      });
      return [baseUrl.split(host)[1], fault?.cause.replace(`${host} `, '') ?? models];
    } finally {
      close();
    }
  }
  const MODELS = ['small', 'large'];

  for (const name of ['vllm', 'llamaCpp', 'liteLlm', 'withoutV1'])
    it(`tells a missing key from a wrong one, and finds the API: ${name}`, async () => {
      for (const path of ['', '/', '/v1', '/v1/chat/completions']) {
        assert.deepEqual(await ask(KINDS[name], path), ['/v1', 'needs an API key.']);
        assert.equal((await ask(KINDS[name], path, 'wrong'))[1], 'refused the key.');
        assert.deepEqual(await ask(KINDS[name], path, 'right'), [name === 'withoutV1' ? '' : '/v1', MODELS]);
      }
    });

  it('adds the /v1 that a pasted endpoint lacks', async () => {
    assert.deepEqual(await ask(KINDS.lmStudio, '/chat/completions'), ['/v1', MODELS]);
    assert.deepEqual(await ask(KINDS.vllm, '/chat/completions'), ['/v1', 'needs an API key.']);
  });

  it('takes an empty list for one', async () => assert.deepEqual(await ask(KINDS.emptyOllama), ['/v1', []]));

  it('names every other fault', async () => {
    assert.match((await ask(KINDS.vllm, '/api', 'right'))[1], /^has no model API at \/api/);
    assert.match((await ask(KINDS.lmStudio, '/api'))[1], /^has no model API at \/api/);
    assert.equal((await ask(KINDS.page))[1], 'answers, but not as a model API.');
    assert.match((await ask(KINDS.loading))[1], /^answered 503/);
    assert.equal((await ask(KINDS.silent, '', undefined, 0.05))[1], 'gave no answer in 0.05 s.');
  });

  it('takes the key along no redirect', async () => {
    const other = await startKeyedServer(KINDS.open);
    const moved = () => [307, '', { location: `http://${other.host}/v1/models` }];
    const [, cause] = await ask(moved, '', 'right').finally(other.close);
    assert.deepEqual([cause, other.requests], ['redirects to another address.', []]);
  });
});
