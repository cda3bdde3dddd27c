import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from '../support/folder';
import { eventually, isRunning, pidIn } from '../support/processes';
import { awkward, everything, node, useServers } from './support';

describe('MCP servers', () => {
  const { connect, everythingOverHttp } = useServers();

  for (const transport of ['stdio', 'HTTP'])
    it(`drives the reference server over ${transport}`, async () => {
      const s = transport === 'stdio' ? everything : { url: (await everythingOverHttp()).url };
      const { call, find, warnings } = await connect({ s });
      assert.match(warnings.join('\n'), /^.*"simulate-research-query" is left out.*task.*$/);
      assert.equal(find('simulate-research-query'), undefined);
      assert.deepEqual(find('get-sum').parameters.required, ['a', 'b']);
      assert.deepEqual(find('echo').access({}), { kind: 'external', readOnly: true });
      assert.equal(find('toggle-simulated-logging').access({}).readOnly, false);
      assert.deepEqual(await call('echo', { message: 'hé' }), { kind: 'ok', text: 'Echo: hé' });
      assert.equal((await call('get-sum', { a: 'one' })).kind, 'error');
      assert.ok(
        'humidity' in JSON.parse((await call('get-structured-content', { location: 'Chicago' })).text),
      );
      assert.match((await call('get-resource-reference')).text, /\[Resource demo:.*\]\nResource 1/);
      assert.match((await call('get-resource-links')).text, /\[Link to demo:/);
      assert.equal((await call('get-tiny-image')).images, undefined);
      assert.equal(
        (await call('get-tiny-image', {}, { takesImages: true })).images[0].media_type,
        'image/png',
      );
      const { text } = await call('echo', { message: `${'x'.repeat(9000)}END` }, { outputLimit: 300 });
      assert.match(text, /^Echo: .*characters cut.*END$/s);
      assert.ok(text.length <= 300);
    });

  it('gives a server only the secrets in its env, and hides them', async () => {
    const env = { OTHER_TOKEN: 'withheld-value', GIVEN: 'given-value', PLACE: 'somewhere' };
    const s = { ...everything, env: { MY_TOKEN: '${GIVEN}', WHERE: '${PLACE}/x' } };
    const { call, secrets } = await connect({ s }, { env });
    const seen = JSON.parse((await call('get-env')).text);
    assert.deepEqual([seen.OTHER_TOKEN, seen.MY_TOKEN, seen.WHERE], [undefined, '[REDACTED]', 'somewhere/x']);
    assert.deepEqual(secrets, ['given-value']);
  });

  it('lists every page under valid, unique names that reach the right tool', async () => {
    const { tools, call } = await connect({ s: awkward() });
    const names = tools.map(({ name }) => name);
    for (const name of names) assert.match(name, /^mcp__s__[\w-]{1,56}$/);
    assert.equal(new Set(names).size, 6);
    const reached = await Promise.all([0, 1, 5].map((at) => call(names[at].slice('mcp__s__'.length))));
    assert.deepEqual(
      reached.map(({ text }) => text),
      ['a.b', 'a_b', 'x'.repeat(80)],
    );
    assert.equal((await call('reply', { content: [], structuredContent: { n: 1 } })).text, '{"n":1}');
  });

  it('goes on without the servers that do not start, and says why', async () => {
    const { tools, warnings } = await connect({
      a: node('-e', 'console.error("x".repeat(99999), "no licence"); process.exitCode = 3'),
      b: { command: 'no-such-program' },
      c: { ...awkward(), env: { KEY: '${NOT_SET}' } },
      d: awkward('endless'),
      s: awkward(),
    });
    assert.equal(tools.length, 6);
    const reasons = [
      /"a".*code 3.*no licence$/s,
      /"b".*no-such-program/,
      /"c".*NOT_SET/,
      /"d".*Pages \(64\)/,
    ];
    reasons.forEach((reason, at) => assert.match(warnings[at], reason));
  });

  it('sends headers, and reports a refusal without the key', async () => {
    const server = createServer((request, response) =>
      response.writeHead(403).end(request.headers.authorization),
    );
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    const s = { url: `http://127.0.0.1:${server.address().port}`, headers: { Authorization: 'Bearer ${K}' } };
    const { warnings } = await connect({ s }, { env: { K: 'open-sesame' } });
    server.close();
    assert.match(warnings[0], /403.*Bearer \[REDACTED\]/);
  });

  it('gives up a start that is cancelled', async () => {
    const [root, stop] = [folderWith(), new AbortController()];
    const s = node('-e', 'fs.writeFileSync("pid", process.pid + "\\n"); setInterval(() => {}, 1000)');
    const connecting = connect({ s }, { root, signal: stop.signal });
    const pid = await pidIn(root);
    stop.abort();
    assert.match((await connecting).warnings[0], /cancelled/);
    assert.equal(isRunning(pid), false);
  });

  it('gives up on an HTTP server that never answers', async () => {
    const stop = new AbortController();
    const server = createServer(() => stop.abort());
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    const s = { url: `http://127.0.0.1:${server.address().port}` };
    const { warnings } = await connect({ s }, { signal: stop.signal });
    server.close();
    assert.match(warnings[0], /cancelled/);
  });

  it('cancels a call, and tells the server', async () => {
    const { call, root } = await connect({ s: awkward() });
    await assert.rejects(call('hang', {}, { signal: AbortSignal.timeout(100) }));
    await eventually(() => existsSync(join(root, 'cancelled')));
    assert.equal((await call('reply')).kind, 'ok');
  });

  it('times a call out', async () => {
    const { call } = await connect({ s: { ...awkward(), timeout: 0.05 } });
    assert.match((await call('hang')).text, /did not answer within 0.05 seconds/);
  });

  it('reports a server that dies while its child holds the pipes', async () => {
    const { call, root } = await connect({ s: awkward() });
    for (const name of ['crash', 'reply']) {
      const { kind, text } = await call(name);
      assert.equal(kind, 'error');
      assert.match(text, /"s" has stopped.*code 7.*out of cheese/s);
    }
    assert.equal(isRunning(await pidIn(root, 'child')), false);
  });

  it('stops a server whose message is past the limit', async () => {
    const { call } = await connect({ s: awkward() });
    assert.match((await call('reply', { padding: 'x'.repeat(11 * 2 ** 20) })).text, /over 10 MiB/);
  });

  it('reports an HTTP server that dies in a call', async () => {
    const { url, child } = await everythingOverHttp();
    const { call } = await connect({ s: { url } });
    const calling = call('trigger-long-running-operation', { duration: 100, steps: 1 });
    await sleep(300);
    child.kill('SIGKILL');
    assert.match((await calling).text, /"s" failed: (The connection was lost|fetch failed)/);
  });

  it('leaves no process once closed', async () => {
    const { close, root } = await connect({ s: awkward() });
    await close();
    assert.deepEqual([await pidIn(root), await pidIn(root, 'child')].filter(isRunning), []);
  });
});
