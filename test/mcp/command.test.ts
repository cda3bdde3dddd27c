import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { eventually, isRunning, pidIn } from '../support/processes';
import { runWithModel } from '../support/runner';
import { awkward, everything } from './support';

const configFor = (s) => join(folderWith({ 'c.json': JSON.stringify({ mcpServers: { s } }) }), 'c.json');
const calls = (name, args = {}) => ({ calls: [{ name: `mcp__s__${name}`, args }] });

describe('MCP in the built command', () => {
  it('runs an allowed tool of the reference server and refuses another', async () => {
    const run = await runWithModel(
      [calls('get-sum', { a: 40, b: 2 }), calls('echo', { message: 'hi' }), { text: 'Done.' }],
      ['Go.', '--config', configFor(everything), '--allow', 'mcp__s__get-sum'],
    );
    assert.equal(run.code, 0, run.stderr);
    assert.match(JSON.stringify(run.requests[0]), /"required":\["a","b"\]/);
    assert.match(JSON.stringify(run.requests.at(-1)), /is 42.*--allow mcp__s__echo/);
    assert.doesNotMatch(run.stderr, /Starting default/);
  });

  it('leaves no server after kill -9', async function () {
    if (process.platform === 'win32') this.skip();
    const cwd = folderWith();
    const pids = [];
    const during = async (child) => {
      pids.push(await pidIn(cwd), await pidIn(cwd, 'child'));
      child.kill('SIGKILL');
    };
    const args = ['Go.', '--config', configFor(awkward()), '--allow', 'mcp__s'];
    await runWithModel([calls('hang')], args, { cwd, during });
    await eventually(() => !pids.some(isRunning));
  });

  it('keeps the SDK out of the main bundle', () => {
    const hasSdk = (name) =>
      readFileSync(new URL(`../../dist/${name}`, import.meta.url)).includes('tools/call');
    assert.deepEqual(['headless-runner.cjs', 'mcp.cjs'].map(hasSdk), [false, true]);
  });
});
