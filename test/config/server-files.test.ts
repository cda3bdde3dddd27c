import assert from 'node:assert/strict';
import { join } from 'node:path';
import { configFrom } from '../../extension/setup/layers';
import { loadRunConfig } from '../../shared/host/setup';
import { launchOf, secretsOf } from '../../shared/tools/mcp/settings';
import { folderWith } from '../support/folder';

function load(files, trusted = true) {
  const saved = Object.entries(files).map(([path, it]) => [
    path,
    typeof it === 'string' ? it : JSON.stringify(it),
  ]);
  const root = folderWith(Object.fromEntries(saved));
  const sources = { root, env: { HEADWAY_HOME: join(root, 'home') }, trusted };
  const { config, warnings } = loadRunConfig(sources);
  return { root, sources, servers: config.mcpServers, warnings };
}

describe("other tools' MCP files", () => {
  it("reads Claude Code's, with its milliseconds, however it was saved", () => {
    const text =
      '\uFEFF{\r\n// ours\r\n"mcpServers": {"a.b": {"type": "http", "url": "${AT:-http://x}/m", "timeout": 5000},},}';
    const { servers, warnings } = load({ '.mcp.json': text });
    assert.deepEqual([servers, warnings], [{ a_b: { url: '${AT:-http://x}/m', timeout: 5 } }, []]);
  });

  it("reads VS Code's, with its variables, inputs and file of variables", () => {
    const s = {
      type: 'stdio',
      command: 'node',
      args: ['${workspaceFolder}/s.js', '${input:level}', '${env:SET}', '${env:UNSET}'],
      cwd: 'sub',
      env: { PORT: 80, GONE: null, B: 'own' },
      envFile: '${workspaceFolder}/.env',
      dev: { watch: '*' },
    };
    const { root, servers, warnings } = load({
      '.vscode/mcp.json': { inputs: [{ id: 'level', type: 'pickString', default: 'low' }], servers: { s } },
      '.env': '\uFEFFA_TOKEN="from-the-file"\r\n# no\r\nB=saved\r\n',
    });
    const { argv, env, cwd, problems } = launchOf(servers.s, { SET: 'yes' }, root);
    assert.deepEqual(argv, ['node', `${root}/s.js`, 'low', 'yes', '']);
    assert.deepEqual(env, { A_TOKEN: 'from-the-file', B: 'own', PORT: '80' });
    assert.deepEqual([cwd, problems, warnings], [join(root, 'sub'), [], []]);
    assert.deepEqual(secretsOf(servers.s, {}, root), ['from-the-file']);
  });

  it('leaves out by name what it cannot honour, and keeps the rest', () => {
    const { servers, warnings } = load({
      '.mcp.json': '{"mcpServers": ',
      '.vscode/mcp.json': {
        servers: {
          old: { type: 'sse', url: 'http://x' },
          asks: { command: 'a', env: { KEY: '${input:key}' } },
          caged: { command: 'a', sandboxEnabled: true },
          bad: { command: 'a', args: '--key hunter22' },
          off: { command: 'a', disabled: true },
          good: { command: 'a', autoApprove: ['x'] },
        },
      },
    });
    assert.deepEqual(servers, { good: { command: 'a' } });
    const reasons = [
      /"old".*sse/,
      /"asks".*input:key/,
      /"caged".*sandboxEnabled/,
      /"bad".*args must be a list in \[ \]\.$/,
      /"good".*ignored autoApprove/,
      /\.mcp\.json:1:\d+: not valid JSON/,
    ];
    assert.equal(warnings.length, reasons.length);
    reasons.forEach((reason, at) => assert.match(warnings[at], reason));
  });

  it("gives way to a server of the user's own", () => {
    const named = (command) => ({ mcpServers: { s: { command } } });
    assert.equal(
      load({ '.mcp.json': named('team'), 'home/config.json': named('own') }).servers.s.command,
      'own',
    );
  });

  it('needs trust, in the editor too, where a broken one does not change the mode', () => {
    const files = { '.mcp.json': { mcpServers: { s: { command: 'a' } } }, '.vscode/mcp.json': '{' };
    const { servers, warnings, sources } = load(files, false);
    assert.deepEqual(servers, {});
    assert.match(warnings.join(), /--trust-workspace.*\.mcp\.json \(s\)/);
    for (const trusted of [false, true]) {
      const userSettings = { permissions: { mode: 'accept-edits' } };
      const { config } = configFrom({ ...sources, trusted, userSettings, workspaceSettings: [] });
      assert.deepEqual(['s' in config.mcpServers, config.permissions.mode], [trusted, 'accept-edits']);
    }
  });
});

describe("a server's variables", () => {
  it('are filled in once, in every field', () => {
    const env = { BIN: 'node', EMPTY: '', ODD: '${BIN}' };
    const args = ['${EMPTY:-a}', '${NONE:-${BIN}}', '${ODD}', '$BIN', '${NONE}'];
    const { argv, warnings } = launchOf({ command: '${BIN}', args }, env, '/');
    assert.deepEqual(argv, ['node', 'a', 'node', '${BIN}', '$BIN', '${NONE}']);
    assert.match(warnings.join(), /NONE is not set/);
    assert.equal(launchOf({ url: '${AT:-http://x}/${BIN}' }, env, '/').url, 'http://x/node');
    assert.match(launchOf({ url: '${BIN}' }, env, '/').problems.join(), /http:\/\//);
  });

  it('are left to a shell, which is given them', () => {
    const args = ['-c', 'HOME=/x; serve "${HOME}" "${A_TOKEN}"'];
    const { argv, env } = launchOf({ command: '/bin/sh', args }, { HOME: '/h', A_TOKEN: '$(boom)' }, '/');
    assert.deepEqual([argv.slice(1), env.A_TOKEN], [args, '$(boom)']);
  });

  it('are secrets where their place says so', () => {
    const env = { K: 'open-sesame' };
    for (const args of [
      ['--api-key', '${K}', '--auth', 'browser'],
      ['--token=${K}'],
      ['Authorization: Bearer ${K}'],
    ])
      assert.deepEqual(secretsOf({ command: 'a', args }, env, '/'), ['open-sesame']);
    assert.deepEqual(secretsOf({ url: 'http://x/?team=north&key=${K}' }, env, '/'), ['open-sesame']);
  });
});
