import assert from 'node:assert/strict';
import { UsageError } from '../../shared/protocol/errors';
import { configWith } from '../support/config';
import { load, refuses } from './support';

const hook = (command) => ({ hooks: [{ type: 'command', command }] });

describe('hooks, servers, headers and the sandbox in config', () => {
  it('adds up hooks, and runs one that two layers give only once', () => {
    const { config } = load({
      own: { hooks: { Stop: [hook('a')], PreToolUse: [hook('gate')] } },
      named: { hooks: { Stop: [hook('a'), hook('b')], PreToolUse: [] } },
    });
    assert.deepEqual(config.hooks, { Stop: [hook('a'), hook('b')], PreToolUse: [hook('gate')] });
  });

  it("replaces a server whole, so that one's variables never reach another", () => {
    const { config } = load({
      own: { mcpServers: { docs: { command: 'a', env: { KEY: 'k' } }, db: { command: 'db' } } },
      named: { mcpServers: { docs: { command: 'b' } } },
    });
    assert.deepEqual(config.mcpServers, { docs: { command: 'b' }, db: { command: 'db' } });
  });

  it('replaces a header whatever its case', () => {
    const { config } = load({
      own: { headers: { 'X-Team': 'a', 'x.dotted': 'kept' } },
      named: { headers: { 'x-team': 'b' } },
    });
    assert.deepEqual(config.headers, { 'x.dotted': 'kept', 'x-team': 'b' });
  });

  it('merges the sandbox key by key', () => {
    const { config } = load({
      own: { sandbox: { enabled: true, writable: ['a'], hide: ['c'] } },
      named: { sandbox: { network: true, writable: ['b'], hide: ['d'] } },
    });
    assert.deepEqual(config.sandbox, {
      enabled: true,
      network: true,
      writable: ['a', 'b'],
      hide: ['c', 'd'],
    });
  });

  it('skips all that runs, redirects or loosens until the workspace is trusted', () => {
    const own = { sandbox: { enabled: true } };
    const workspace = {
      hooks: { Stop: [hook('a')] },
      mcpServers: { docs: { command: 'a' } },
      headers: { 'X-Team': 'a' },
      sandbox: { enabled: false, network: true, writable: ['..'] },
    };
    const { config, skipped } = load({ own, workspace });
    assert.deepEqual(config, configWith(own));
    const sandbox = ['sandbox.enabled', 'sandbox.network', 'sandbox.writable'];
    assert.deepEqual(skipped, ['hooks.Stop', 'mcpServers', 'headers', ...sandbox]);
    assert.deepEqual(load({ own, workspace, trusted: true }).config, configWith(workspace));
  });

  it('lets an untrusted workspace tighten the sandbox', () => {
    const sandbox = { enabled: true, network: false, hide: ['~/.ssh'] };
    const { config, skipped } = load({ own: { sandbox: { network: true } }, workspace: { sandbox } });
    assert.deepEqual([config.sandbox, skipped], [{ ...sandbox, writable: [] }, []]);
  });

  const SECRET = '8675309';
  for (const [key, named] of [
    ['headers.Authorization', { headers: { Authorization: `Bearer ${SECRET}\n` } }],
    ['headers', { headers: `Authorization: ${SECRET}` }],
    ['headers', { headers: [{ Authorization: SECRET }] }],
    ['mcpServers', { mcpServers: [{ command: 'a', env: { KEY: SECRET } }] }],
    ['mcpServers.a.env.PIN', { mcpServers: { a: { command: 'a', env: { PIN: Number(SECRET) } } } }],
    ['mcpServers.a.args', { mcpServers: { a: { command: 'a', args: `--key ${SECRET}` } } }],
    ['mcpServers.a.url', { mcpServers: { a: { url: `docs.test/?key=${SECRET}` } } }],
    ['the configuration', [{ headers: { Authorization: SECRET } }]],
  ]) {
    it(`names ${key} without showing its secret`, () => {
      assert.throws(
        () => load({ named }),
        (error) => {
          assert.ok(error instanceof UsageError && error.message.includes(`: ${key} must `), error.message);
          assert.ok(!error.message.includes(SECRET), error.message);
          return true;
        },
      );
    });
  }

  it('says what is wrong with a name', () => {
    refuses({ named: { mcpServers: { 'my docs': { command: 'a' } } } }, /my docs must be named with/);
    refuses({ named: { headers: { 'X Team': 'a' } } }, /X Team must be a header name/);
    refuses({ named: { hooks: { PreTooluse: [] } } }, /hooks\.PreTooluse .*Did you mean "PreToolUse"/);
    refuses({ named: { hooks: { Stop: [{ ...hook('a'), macher: 'a' }] } } }, /Did you mean "matcher"/);
  });

  for (const named of [
    '{"__proto__": {"model": "planted"}}',
    '{"hooks": {"__proto__": {"model": "planted"}}}',
    '{"sandbox": {"__proto__": {"model": "planted"}}}',
    '{"mcpServers": {"__proto__": {"command": "planted"}}}',
    '{"headers": {"\\u005f_proto__": "planted"}}',
  ]) {
    it(`refuses ${named}`, () => {
      refuses({ named }, /__proto__/);
      assert.deepEqual(Object.keys(Object.prototype), []);
    });
  }
});
