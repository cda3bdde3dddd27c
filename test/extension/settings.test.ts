import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { configFrom } from '../../extension/setup/layers';
import { Config } from '../../shared/config/schema';

describe("the editor's configuration", () => {
  let root;
  beforeEach(() => mkdirSync(join((root = mkdtempSync(join(tmpdir(), 'headway-'))), '.headway')));
  afterEach(() => rmSync(root, { recursive: true }));

  function load({ file = undefined, user = undefined, workspace = undefined, trusted = true, env = {} }) {
    if (file)
      writeFileSync(
        join(root, '.headway/config.json'),
        typeof file === 'string' ? file : JSON.stringify(file),
      );
    const sources = { root, trusted, userSettings: user, workspaceSettings: [workspace] };
    const loaded = configFrom({ ...sources, env: { HEADWAY_HOME: join(root, 'home'), ...env } });
    return { ...loaded, said: loaded.problems.map(({ message }) => message).join('\n') };
  }

  it('lets a cleared field override nothing', () => {
    const { config, said } = load({
      file: { model: 'm', budget: { maxTurns: 4 } },
      user: { model: '', provider: null, budget: { maxTurns: null }, editorModel: 'a/b' },
    });
    assert.deepEqual([config.model, config.budget.maxTurns, said], ['m', 4, '']);
  });

  it('takes a pending choice whole, whichever of its settings are written', () => {
    const old = { provider: 'anthropic', model: 'old', baseUrl: 'http://127.0.0.1:1' };
    const pendingModel = { provider: '', model: 'new', baseUrl: 'http://127.0.0.1:2', editorModel: '' };
    for (const written of [
      {},
      { provider: undefined },
      { model: 'new' },
      { baseUrl: pendingModel.baseUrl },
    ]) {
      const { config, said } = load({ user: { ...old, ...written, pendingModel } });
      assert.deepEqual(
        [config.provider, config.model, config.baseUrl, said],
        [undefined, 'new', pendingModel.baseUrl, ''],
      );
    }
    assert.equal(
      load({ user: old, workspace: { pendingModel }, trusted: false }).config.baseUrl,
      old.baseUrl,
    );
    assert.deepEqual(load({ user: { pendingModel: { checks: ['x'] } } }).config.checks, []);
  });

  it('keeps deny rules and checks beside bad values, and names each', () => {
    const { config, said } = load({
      file: {
        checks: ['npm test', 3],
        temprature: 1,
        permissions: { deny: ['bash(rm*)'], allow: ['nope'], mode: 'auto-edit-x' },
      },
      user: { commandTimeout: -1, permissions: { deny: ['bash(curl*)'] } },
      env: { HEADWAY_GUARD_MODE: 'loud', HEADWAY_MODEL: 'm' },
    });
    assert.deepEqual(config.permissions, { mode: 'default', allow: [], deny: ['bash(rm*)', 'bash(curl*)'] });
    assert.deepEqual([config.checks, config.model], [['npm test'], 'm']);
    for (const name of [
      'checks[1]',
      'temprature',
      'allow[0]',
      'headway.commandTimeout',
      'HEADWAY_GUARD_MODE',
    ])
      assert.ok(said.includes(name), name);
  });

  for (const thresholds of [[1], [3, 'x'], 'often']) {
    it(`starts without the repeat detector on the thresholds ${JSON.stringify(thresholds)}`, () => {
      const { config, problems } = load({
        user: { guard: { repeat: { thresholds }, failure: { threshold: 5 } } },
      });
      assert.deepEqual(
        [config.guard.repeat.enabled, config.guard.failure.threshold, problems.length],
        [false, 5, 1],
      );
      assert.equal(load({}).config.guard.repeat.enabled, true);
    });
  }

  for (const file of [
    '{"permissions": {"deny": ["bash(rm*)", "bash(curl"]}}',
    '{"permissions": {"deny": ["bash(rm*)"], "denny": ["x"]}}',
    '{"permissions": {"deny": ["bash(rm*)"]}, "permissions": {"deny": []}}',
    '{"model": "m" "permissions": {"deny": ["bash(rm*)"]}',
  ]) {
    it(`asks again when a deny rule may be lost: ${file}`, () => {
      const user = { permissions: { mode: 'bypass' } };
      assert.equal(load({ user }).config.permissions.mode, 'bypass');
      const { config, said } = load({ file, user });
      assert.deepEqual(config.permissions, { mode: 'default', allow: [], deny: ['bash(rm*)'] });
      assert.match(said, /config\.json:1.*mode is "default"/);
    });
  }

  it('drops a server or a hook whole, and tools that do not exist', () => {
    const hooks = [{ type: 'command', command: 'x' }];
    const { config } = load({
      file: {
        mcpServers: { bad: { command: 'x', args: [1] }, good: { command: 'y' } },
        hooks: { Stop: [{ matcher: '(', hooks }, { hooks }] },
        tools: { disallowed: ['bsh', 'grep', 'mcp__bad', 'mcp__good__x'] },
      },
    });
    assert.deepEqual(Object.keys(config.mcpServers), ['good']);
    assert.deepEqual(config.hooks.Stop, [{ hooks }]);
    assert.deepEqual(config.tools.disallowed, ['grep', 'mcp__good__x']);
  });

  it("skips what needs trust in the checkout's file and settings", () => {
    const { config, skipped } = load({
      trusted: false,
      file: { checks: ['x'], permissions: { deny: ['bash'] } },
      workspace: { baseUrl: 'http://127.0.0.1:1', permissions: { allow: ['bash'] } },
    });
    assert.deepEqual(skipped, ['checks', 'baseUrl', 'permissions.allow']);
    assert.deepEqual(config.permissions, { mode: 'default', allow: [], deny: ['bash'] });
  });

  it("takes always-allowed rules for this folder from the user's settings alone", () => {
    const { config } = load({
      user: { alwaysAllowed: { [root]: ['bash(ls*)'], '/other': ['bash'] } },
      workspace: { alwaysAllowed: { [root]: ['write_file'] } },
    });
    assert.deepEqual(config.permissions.allow, ['bash(ls*)']);
  });

  it('gives a valid configuration whatever the settings hold', () => {
    const inner = fc.constantFrom(
      'deny',
      'allowed',
      'repeat',
      'Stop',
      'command',
      'input',
      'hooks',
      'a.b',
      'bad name',
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.jsonValue({ maxDepth: 0 }),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(inner, tie('value'), { maxKeys: 3 }),
      ),
    }));
    const settings = fc.dictionary(fc.constantFrom(...Object.keys(Config.shape), 'alwaysAllowed'), value, {
      maxKeys: 4,
    });
    fc.assert(
      fc.property(fc.oneof(settings, value), (user) => Config.safeParse(load({ user }).config).success),
      { seed: 1, numRuns: 200 },
    );
  });
});
