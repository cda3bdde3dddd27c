import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { proxyFor } from '../../shared/providers/proxy';
import { createProvider } from '../../shared/providers/select';
import { getJson } from '../../shared/providers/transport';
import { configWith } from '../support/config';
import { REQUEST, useLoopback } from './ask';

const ANSWER = JSON.stringify({ choices: [{ message: { content: 'Hi.' } }] });
const LOGIN = 'ann:s3%40cret';
const AUTHORIZATION = `Basic ${btoa('ann:s3@cret')}`;
const never = new AbortController().signal;

async function ask(baseUrl, env, signal = never) {
  const choice = { provider: 'openai', model: 'm', baseUrl, apiKey: undefined } as const;
  const provider = await createProvider(choice, configWith({ contextWindow: 100_000 }), env);
  return provider.reply(REQUEST, { signal, onDelta: () => undefined });
}

describe('the choice of a proxy', () => {
  const chosen = (url, env) => proxyFor(new URL(url), env)?.url.host;

  it('goes by the scheme, then ALL_PROXY, in either case', () => {
    const env = { HTTPS_PROXY: 'a.test:1', http_proxy: ' http://b.test:2 ', ALL_PROXY: 'c.test:3' };
    assert.equal(chosen('https://model.test', env), 'a.test:1');
    assert.equal(chosen('http://model.test', env), 'b.test:2');
    assert.equal(chosen('https://model.test', { ...env, HTTPS_PROXY: '' }), 'c.test:3');
    assert.equal(chosen('https://model.test', { HTTP_PROXY: 'b.test:2' }), undefined);
  });

  for (const [NO_PROXY, direct, proxied] of [
    ['', ['localhost:1', 'a.localhost', '127.0.0.2', '[::1]:1'], ['model.test']],
    ['*', ['model.test', '192.0.2.1'], []],
    ['x.test, Model.test', ['model.test', 'a.model.test', 'model.test.'], ['mymodel.test']],
    ['.a.test *.b.test', ['a.test', 'x.a.test', 'x.b.test'], ['c.test']],
    ['a.test:80,b.test:81', ['a.test', 'b.test:81'], ['a.test:81', 'b.test']],
    ['192.0.2.0/25,[2001:db8::1],192.0.2.200/99', ['192.0.2.9', '[2001:db8::1]'], ['192.0.2.200']],
  ] as const) {
    it(`obeys NO_PROXY="${NO_PROXY}"`, () => {
      const env = { ALL_PROXY: 'proxy.test:1', NO_PROXY };
      assert.deepEqual(
        [...direct, ...proxied].filter((host) => chosen(`http://${host}`, env)),
        proxied,
      );
    });
  }

  it('names one that cannot be used, without its password', () => {
    const using = (ALL_PROXY) => () => chosen('https://model.test', { ALL_PROXY });
    assert.throws(
      using(`socks5://${LOGIN}@proxy.test:1`),
      /proxy socks5:\/\/proxy.test:1 \(ALL_PROXY\) is of an unsupported/,
    );
    for (const password of ['s3%cret', '12/cret', 's3#cret']) {
      assert.throws(using(`http://ann:${password}@proxy.test`), /^(?!.*cret).*ALL_PROXY is not a URL/);
    }
  });
});

describe('a request through a proxy', () => {
  const listen = useLoopback();

  it('carries its credentials, and keeps its connection', async () => {
    const seen = [];
    const proxy = http.createServer(({ method, url, headers, socket }, response) => {
      if (method === 'POST') seen.push([url, headers['proxy-authorization'], socket.remotePort]);
      response.end(ANSWER);
    });
    const env = { http_proxy: `http://${LOGIN}@127.0.0.1:${await listen(proxy)}` };
    assert.equal((await ask('http://model.test/v1', env)).text, 'Hi.');
    await ask('http://model.test/v1', env);
    assert.deepEqual(seen[0].slice(0, 2), ['http://model.test/v1/chat/completions', AUTHORIZATION]);
    assert.deepEqual(seen[1], seen[0]);
  });

  it('tunnels TLS, and checks the certificate', async function () {
    const folder = mkdtempSync(join(tmpdir(), 'headway-tls-'));
    try {
      const pem = join(folder, 'both.pem');
      const make = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=model.test -keyout - -out -';
      const { status, stdout: both } = spawnSync('openssl', make.split(' '));
      if (status !== 0) this.skip();
      writeFileSync(pem, both);
      const port = await listen(
        https.createServer({ key: both, cert: both }, (_, response) => response.end('[1]')),
      );
      const tunnels = [];
      const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
        tunnels.push([url, headers['proxy-authorization']]);
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
      });
      const env = { HTTPS_PROXY: `http://${LOGIN}@127.0.0.1:${await listen(proxy)}` };
      // Node reads extra certificates only when it starts.
      const script = `const { getJson } = await import('./shared/providers/transport.ts');
        const signal = new AbortController().signal;
        const query = { url: new URL('https://model.test'), headers: {}, signal, seconds: 50, env: process.env };
        console.log(JSON.stringify([await getJson(query), await getJson(query)]));`;
      const { stdout } = await promisify(execFile)(
        process.execPath,
        ['--import=tsx', '--input-type=module', '-e', script],
        {
          env: {
            ...process.env,
            ...env,
            https_proxy: '',
            no_proxy: '',
            NO_PROXY: '',
            NODE_EXTRA_CA_CERTS: pem,
          },
        },
      );
      assert.equal(stdout, '[[1],[1]]\n');
      assert.deepEqual(tunnels, [['model.test:443', AUTHORIZATION]]);
      await assert.rejects(ask('https://model.test', env), { kind: 'fatal', message: /self.signed/ });
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  for (const scheme of ['http', 'https']) {
    for (const [status, kind] of [
      [407, 'fatal'],
      [403, 'fatal'],
      [502, 'transient'],
    ] as const) {
      it(`names the proxy that answers ${status} for ${scheme}`, async () => {
        const proxy = http.createServer((_, response) => response.writeHead(status).end());
        proxy.on('connect', (_, socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`));
        const host = `127.0.0.1:${await listen(proxy)}`;
        const message = new RegExp(`^(?!.*cret).*answered ${status}.* proxy http://${host} \\(ALL_PROXY\\)$`);
        await assert.rejects(ask(`${scheme}://model.test`, { ALL_PROXY: `http://${LOGIN}@${host}` }), {
          kind,
          message,
        });
      });
    }
  }

  it('hangs up on a proxy that never answers, when the run is stopped', async () => {
    const proxy = http.createServer();
    const stop = new AbortController();
    const asked = ask('https://model.test', { HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}` }, stop.signal);
    const [, socket] = await once(proxy, 'connect');
    stop.abort(new Error('Stopped.'));
    await Promise.all([assert.rejects(asked, /Stopped/), once(socket.resume(), 'end')]);
  });
});

describe('getJson', () => {
  const listen = useLoopback();
  async function from(handler, options = {}) {
    const url = new URL(`http://127.0.0.1:${await listen(http.createServer(handler))}`);
    return getJson({ url, headers: {}, signal: never, seconds: 50, env: {}, ...options });
  }

  it('gets, or posts a body', async () => {
    const echo = async (request, response) =>
      response.end(JSON.stringify([request.method, await text(request)]));
    assert.deepEqual(await from(echo), ['GET', '']);
    assert.deepEqual(await from(echo, { body: { a: 1 } }), ['POST', '{"a":1}']);
  });

  it('gives nothing for any failure', async () => {
    const stop = new AbortController();
    for (const [handler, options] of [
      [(_, response) => response.writeHead(404).end('{}')],
      [(_, response) => response.end('<html>')],
      [(_, response) => response.write('{}', () => response.destroy())],
      [(_, response) => response.end(`"${'x'.repeat(9 * 2 ** 20)}"`)],
      [() => undefined, { seconds: 0.02 }],
      [() => stop.abort(), { signal: stop.signal, seconds: 600 }],
    ]) {
      assert.equal(await from(handler, options), undefined);
    }
  });
});
