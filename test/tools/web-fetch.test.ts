import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { webAccess } from '../../shared/agent/web-access';
import { leaseAgent } from '../../shared/providers/proxy';
import { readPage } from '../../shared/tools/web-page';
import { call, done, personWho, read, runSession } from '../support/session';

const canSandbox =
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status === 0;

describe('web_fetch', () => {
  const servers = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

  async function site(answer) {
    const requests = [];
    const server = createServer((request, response) => {
      requests.push(request);
      answer(response, request);
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${server.address().port}`;
    return { url: `http://${host}/`, rule: `web_fetch(domain:${host})`, requests };
  }
  const serving = (type, body, headers = {}, status = 200) =>
    site((response) => response.writeHead(status, { 'content-type': type, ...headers }).end(body));
  const redirecting = (location) => serving('text/plain', '', { location }, 302);
  const fetched = (args, context = {}) =>
    readPage(args, {
      signal: new AbortController().signal,
      outputLimit: 1000,
      redact: (text) => text,
      proxyTo: async () => undefined,
      judgeRedirect: async () => undefined,
      ...context,
    });
  const textOf = async (...response) => (await fetched(await serving(...response))).text;
  const inSession = async (args, options) => {
    const run = await runSession([call('WebFetch', args), done], options);
    return { ...run, news: run.requests[1].news };
  };
  const under = (permissions) => ({ config: { permissions: { mode: 'default', ...permissions } } });

  it('gives a page as Markdown, with whole links, tables and code', async () => {
    const { url } = await serving(
      'text/html',
      `<style>p{}</style><h1>Use</h1><script>x</script><p>See <a href="b">max_size</a> &amp; more
      <table><thead><tr><th>A<th>B<tbody><tr><td>1|2<td></table><pre><span>a</span>\n  b</pre>`,
    );
    assert.equal(
      (await fetched({ url })).text,
      `# Use\n\nSee [max_size](${url}b) & more\n\n| A | B |\n| --- | --- |\n| 1\\|2 |  |\n\n\`\`\`\na\n  b\n\`\`\``,
    );
  });

  it('gives text and JSON as they are, and names what it cannot read', async () => {
    assert.equal(await textOf('application/ld+json', '{"a":  "<b>"}'), '{"a":  "<b>"}');
    assert.match(await textOf('application/pdf', '%PDF'), /it is application\/pdf/);
    assert.match(await textOf('', 'a\0b'), /binary/);
    assert.deepEqual(await fetched(await serving('text/plain', 'Gone', {}, 404)), {
      kind: 'error',
      text: 'HTTP 404\nGone',
    });
  });

  it('reads the charset from a mark, the header or the page', async () => {
    assert.equal(await textOf('text/plain; charset=utf-8', Buffer.from('\ufeffé', 'utf16le')), 'é');
    assert.equal(await textOf('text/plain; charset="ISO-8859-1"', Buffer.from([0xe9, 0x80])), 'é€');
    assert.equal(await textOf('text/html', Buffer.from('<meta charset=shift_jis>\x82\xa0', 'latin1')), 'あ');
    assert.equal(await textOf('text/plain; charset=none', 'é'), 'é');
  });

  it('limits the size, also after decompression', async () => {
    const large = Buffer.alloc(5 * 1024 * 1024 + 1, 'a');
    assert.equal(
      await textOf('text/plain', brotliCompressSync('small'), { 'content-encoding': 'br' }),
      'small',
    );
    assert.match(await textOf('text/plain', large), /larger than 5 MiB/);
    assert.match(
      await textOf('text/plain', gzipSync(large), { 'content-encoding': 'gzip' }),
      /larger than 5 MiB/,
    );
  });

  it('pages through a long text without loss, and finds places in it', async () => {
    const text = `${'ab😀'.repeat(900)}Needle(${'z'.repeat(900)}`;
    const { url } = await serving('text/plain', text);
    let whole = '';
    for (let offset = 0; offset >= 0;) {
      const [part, footer] = (await fetched({ url, offset })).text.split('\n');
      whole += part;
      offset = Number(footer?.match(/offset (\d+)/)[1]);
    }
    assert.equal(whole, text);
    assert.match((await fetched({ url, find: 'needle(' })).text, /^offset 3500: .*Needle\(z+$/);
    assert.match((await fetched({ url, offset: 9999 })).text, /past the end/);
  });

  it('stops when cancelled, and reports a page that is cut off', async () => {
    for (const start of [() => undefined, (response) => response.write('a')]) {
      const cancel = new AbortController();
      const silent = await site((response) => (start(response), setTimeout(() => cancel.abort(), 20)));
      await assert.rejects(fetched(silent, { signal: cancel.signal }), { name: 'AbortError' });
    }
    const cut = await site((response) => response.write('half', () => response.destroy()));
    assert.equal((await fetched(cut)).kind, 'error');
  });

  it('follows no endless redirect, and none to another scheme', async () => {
    const loop = await redirecting('/again');
    assert.match((await fetched(loop)).text, /more than 10 times/);
    assert.equal(loop.requests.length, 11);
    assert.match((await fetched(await redirecting('data:,a'))).text, /redirect must be a whole http/);
  });

  it('judges each redirect before it follows it', async () => {
    const target = await serving('text/plain', 'Arrived');
    const { url, rule } = await redirecting(target.url);
    assert.match((await inSession({ url }, under({ allow: [rule] }))).news, /Not followed.*No rule/);
    assert.match(
      (await inSession({ url }, under({ mode: 'bypass', deny: [target.rule] }))).news,
      /Not followed.*deny rule/,
    );
    assert.equal(target.requests.length, 0);
    assert.match(
      (await inSession({ url, prompt: 'Sum up' }, under({ mode: 'plan', allow: [rule, target.rule] }))).news,
      /Redirected to.*\nArrived/,
    );
  });

  it('asks a person, with the address and a rule to keep', async () => {
    const { url, rule } = await serving('text/plain', 'Arrived');
    const person = personWho({ approve: [{ answer: 'rules' }] });
    assert.match((await inSession({ url }, { ...under(), person })).news, /Arrived/);
    const [[, { subject, rules }]] = person.asked;
    assert.deepEqual([subject, rules], [url, [rule]]);
  });

  it('sends no login or secret, and nothing that a hook blocks', async () => {
    const { url, requests } = await serving('text/plain', '');
    const env = { DEPLOY_TOKEN: 'tok/0123456789' };
    assert.match((await inSession({ url: `${url}?a=tok%2F0123456789` }, { env })).news, /holds a secret/);
    assert.match((await inSession({ url: url.replace('//', '//me:pw@') })).news, /user name or password/);
    const hooks = { PreToolUse: [{ matcher: 'WebFetch', hooks: [{ type: 'command', command: 'exit 2' }] }] };
    assert.match((await inSession({ url }, { config: { hooks } })).news, /hook blocked/);
    assert.equal(requests.length, 0);
  });

  it('goes through a proxy', async () => {
    const [target, proxy] = [await serving('text/plain', 'Direct'), await serving('text/plain', 'Proxied')];
    const proxyTo = (url) => leaseAgent({ url: new URL(proxy.url) }, url);
    assert.equal((await fetched(target, { proxyTo })).text, 'Proxied');
    assert.equal(proxy.requests[0].url, target.url);
    // Only chosen, not connected to.
    const lease = await webAccess({ env: { HTTPS_PROXY: proxy.url } }).proxyTo(new URL('https://site.test'));
    assert.equal(lease.agent.proxy.href, proxy.url);
  });

  (canSandbox ? it : it.skip)(
    'exists in a sandbox only with network, where hidden files stay shut',
    async () => {
      for (const network of [false, true]) {
        const config = { sandbox: { enabled: true, network, hide: ['key'] } };
        const { requests } = await runSession([read('key'), done], { config, files: { key: 'a' } });
        assert.equal(requests[0].toolNames.includes('web_fetch'), network);
        assert.match(requests[1].news, /sandbox.hide covers/);
      }
    },
  );
});
