import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { everything } from '../mcp/support';
import { folderWith } from '../support/folder';
import { runCommand, runWithModel } from '../support/runner';

const JSON_OUT = ['--output-format', 'json'];
const setting = ({ settings }, name) => settings.find(({ key }) => key === name);

describe('the config command', () => {
  const starts = { command: process.execPath, args: ['-e', 'fs.writeFileSync("started", "")'] };
  const team = () =>
    folderWith({
      '.headway/config.json': '{"checks": ["npm test"], "permissions": {"deny": ["bash(rm*)"]}}',
      '.mcp.json': JSON.stringify({ mcpServers: { docs: starts } }),
      'AGENTS.md': 'Be brief.',
      '.agents/skills/ship/SKILL.md': '---\nname: ship\ndescription: Ships it.\n---\nGo.',
    });

  it('says where each setting came from and what was found, and starts nothing', async () => {
    const args = ['config', '--trust-workspace', '--deny', 'write_file', ...JSON_OUT];
    const run = await runWithModel([], args, { cwd: team() });
    const shown = JSON.parse(run.stdout);
    assert.deepEqual(
      ['permissions.deny', 'model', 'guard.mode'].map((key) => setting(shown, key).sources),
      [[join('.headway', 'config.json'), '--deny'], ['HEADWAY_MODEL'], []],
    );
    assert.deepEqual(
      [shown.instructions[0].path, shown.skills[0].name, shown.servers[0].source, shown.model.name],
      ['AGENTS.md', 'ship', '.mcp.json', 'scripted'],
    );
    assert.deepEqual([run.requests.length, existsSync(join(run.cwd, 'started'))], [0, false]);
  });

  it('lists what waits for trust', async () => {
    const { code, stdout } = await runCommand(['config'], { cwd: team() });
    assert.equal(code, 0);
    assert.match(stdout, /--trust-workspace:\n {2}checks of .*\n.*\.mcp\.json \(docs\)[^]*MCP servers: none/);
  });

  it('masks secrets wherever they are written', async () => {
    const config = {
      baseUrl: 'http://me:hush1@localhost/v1?sig=hush2',
      headers: { 'X-Gate': 'hush3' },
      checks: ['API_TOKEN=hush4 make test --password hush5'],
      mcpServers: {
        a: {
          command: 'a',
          args: ['--token', 'hush6', '--api-key=hush7', '${B}'],
          env: { A: 'hush8', B: '${B}' },
        },
        b: { url: 'http://localhost/s/hush9aaaaaaaaaaaaaaaaaaaa/mcp', headers: { X: '${X:-hush10}' } },
      },
    };
    const launch = {
      cwd: folderWith({ 'c.json': JSON.stringify(config) }),
      env: { B: 'hush11', HEADWAY_MODEL: 'm' },
    };
    for (const format of [[], JSON_OUT]) {
      const { stdout, stderr } = await runCommand(['config', '--config', 'c.json', ...format], launch);
      assert.match(stdout, /make test.*"B":"\$\{B\}"/s);
      assert.doesNotMatch(stdout + stderr, /hush/);
    }
  });

  it('writes a first config that loads, and never writes over one', async () => {
    const cwd = folderWith({ 'go.mod': 'module x\n' });
    assert.match((await runCommand(['config', '--init'], { cwd })).stdout, /go test[^]*--trust-workspace/);
    const shown = JSON.parse(
      (await runCommand(['config', '--trust-workspace', ...JSON_OUT], { cwd })).stdout,
    );
    assert.deepEqual([setting(shown, 'checks').value, shown.warnings], [['go test ./...'], []]);
    assert.ok(setting(shown, 'sandbox.hide').value.includes('~/.ssh'));
    const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
    assert.deepEqual(read(join(cwd, '.headway/config.schema.json')), read('config.schema.json'));

    writeFileSync(join(cwd, '.headway/config.json'), '["mine"]');
    assert.equal((await runCommand(['config', '--init'], { cwd })).code, 2);
    assert.deepEqual(read(join(cwd, '.headway/config.json')), ['mine']);
  });

  it('is a task after run', async () => {
    assert.match((await runWithModel([{ text: 'Done.' }], ['run', 'config'])).requests[0].latest, /config$/);
  });
});

describe('a server of .mcp.json', () => {
  it('serves a trusted run, which may not rewrite the file without a rule', async () => {
    const cwd = folderWith({ '.mcp.json': JSON.stringify({ mcpServers: { s: everything } }) });
    const calls = [
      { name: 'mcp__s__get-sum', args: { a: 40, b: 2 } },
      { name: 'write_file', args: { path: '.vscode/mcp.json', content: '{}' } },
    ];
    const args = ['Go.', '--trust-workspace', '--allow', 'mcp__s', '--permission-mode', 'accept-edits'];
    const run = await runWithModel([{ calls }, { text: 'Done.' }], args, { cwd });
    assert.match(JSON.stringify(run.requests[1]), /is 42/);
    assert.equal(existsSync(join(cwd, '.vscode/mcp.json')), false);
  });
});
