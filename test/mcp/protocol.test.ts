import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { everything, useServers } from './support';

const serverInfo = { name: 'desk', version: '1' };
const NOTE = { name: 'note', inputSchema: { type: 'object' } };

describe('the MCP protocol', () => {
  const { connect } = useServers();
  const servers = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

  /** `answer` returns a status and the fields of a response, or nothing to drop the connection. */
  async function serve(answer) {
    const server = createServer(async (request, response) => {
      if (request.method !== 'POST') return void response.writeHead(405).end();
      const message = await json(request);
      const [status, fields, headers] = (await answer(message, request.headers)) ?? [];
      if (!status) return void response.destroy();
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, ...fields }));
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return connect({ s: { url: `http://127.0.0.1:${server.address().port}` } });
  }

  async function desk({ gone = 404, tools = [NOTE], after = (done) => done } = {}) {
    const state = { live: new Set(), opened: 0, ran: [], down: false };
    const connected = await serve(({ id, method, params }, { 'mcp-session-id': session }) => {
      if (method === 'initialize') {
        if (state.down) return [503];
        state.live.add(`s${++state.opened}`);
        const result = { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
        return [200, { result }, { 'mcp-session-id': `s${state.opened}` }];
      }
      if (!state.live.has(session))
        return [gone, { error: { code: -32000, message: 'No valid session ID' } }];
      if (id === undefined) return [202];
      if (method !== 'tools/call') return [200, { result: method === 'ping' ? {} : { tools } }];
      state.ran.push(params.arguments.n);
      return after([200, { result: { content: [] } }], params.arguments.n);
    });
    return { ...connected, state };
  }

  for (const gone of [404, 400])
    it(`opens one new session for the calls that got ${gone}, each time`, async () => {
      const { call, state } = await desk({ gone });
      for (const batch of [[1, 2, 3], [4]]) {
        state.live.clear();
        for (const { kind } of await Promise.all(batch.map((n) => call('note', { n }))))
          assert.equal(kind, 'ok');
      }
      assert.deepEqual([state.ran.sort(), state.opened], [[1, 2, 3, 4], 3]);
    });

  it('still hears the answer to a call of the old session', async () => {
    const gate = new EventTarget();
    const after = async (done, n) => {
      if (n === 1) await Promise.all([once(gate, 'open'), gate.dispatchEvent(new Event('reached'))]);
      return done;
    };
    const { call, state } = await desk({ after });
    const slow = call('note', { n: 1 });
    await once(gate, 'reached');
    state.live.clear();
    await call('note', { n: 2 });
    gate.dispatchEvent(new Event('open'));
    assert.deepEqual([(await slow).kind, state.ran], ['ok', [1, 2]]);
  });

  it('never repeats a call that may have run', async () => {
    const failures = [
      undefined,
      [500],
      [400, { error: { code: 1, message: 'The browser session crashed' } }],
    ];
    const { call, state } = await desk({ after: (_, n) => failures[n] });
    for (const n of failures.keys()) assert.equal((await call('note', { n })).kind, 'error');
    assert.deepEqual([state.ran, state.opened], [[0, 1, 2], 1]);
  });

  it('tries for a new session again after it got none', async () => {
    const { call, state } = await desk();
    state.live.clear();
    state.down = true;
    assert.match((await call('note', { n: 1 })).text, /did not run.*503/);
    state.down = false;
    assert.deepEqual([(await call('note', { n: 2 })).kind, state.ran], ['ok', [2]]);
  });

  it('keeps tools whose schema is no object, and their neighbours', async () => {
    const odd = [undefined, true, {}, { type: 'string' }, { type: ['object', 'null'], required: true }];
    const tools = odd.map((inputSchema, n) => ({
      name: `t${n}`,
      inputSchema,
      outputSchema: { type: 'array' },
    }));
    const { call, find, warnings } = await desk({ tools: [...tools, { title: 'Nameless' }] });
    for (const { name } of tools) {
      assert.equal(find(name).parameters.type, 'object');
      assert.equal((await call(name)).kind, 'ok');
    }
    assert.match(warnings.join(), /"s".*no name/);
  });

  const capabilities = { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } };
  for (const [which, handshake] of Object.entries({
    'refuses the handshake': [400, { error: { code: -32022, message: 'Unsupported protocol version' } }],
    'offers tasks': [200, { result: { protocolVersion: '2025-11-25', capabilities, serverInfo } }],
  }))
    it(`speaks 2026-07-28 to a server that ${which}, and awaits its task`, async () => {
      const cache = { ttlMs: 0, cacheScope: 'private' };
      const at = '2026-07-28T00:00:00Z';
      const task = { taskId: 't', status: 'working', createdAt: at, lastUpdatedAt: at, ttlMs: null };
      const results = {
        'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} }, ...cache },
        'tools/list': { tools: [NOTE], ...cache },
        'tools/call': { resultType: 'task', ...task },
        'tasks/get': { ...task, status: 'completed', result: { content: [{ type: 'text', text: 'Saved' }] } },
      };
      const { call } = await serve(({ method }, headers) =>
        headers['mcp-protocol-version'] === '2026-07-28'
          ? [200, { result: { resultType: 'complete', ...results[method] } }]
          : handshake,
      );
      assert.deepEqual(await call('note'), { kind: 'ok', text: 'Saved' });
    });

  it('lets progress extend a call', async () => {
    const { call } = await connect({ s: { ...everything, timeout: 1 } });
    assert.equal((await call('trigger-long-running-operation', { duration: 1.5, steps: 30 })).kind, 'ok');
  });
});
