// The packed tarball, installed in a fresh project as a user would.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';

const USE = `
const guard = createGuard();
let stop: string | undefined;
for (let turn = 0; turn < 9; turn++) stop ??= guard.observe([{ tool: 'bash', args: { command: 'ls' }, output: 'a' }]).stop;
void (async () => {
  const config = { provider: 'openai', model: 'scripted', baseUrl: url };
  for await (const event of run('Say hello', { config })) if (event.type === 'result') console.log(event.subtype, event.result, stop !== undefined);
})();`;

describe('the packed package', function () {
  this.timeout(120_000);
  let project, server;
  const sh = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: project })).stdout;
  const tool = (name) => resolve('node_modules', name);

  before(async () => {
    server = await startModelServer([{ text: 'Hello.' }]);
    const source = `import { run } from 'headless-runner';\nimport { createGuard } from 'headless-runner/guard';\nconst url = '${server.url}/v1';${USE}`;
    const compilerOptions = {
      strict: true,
      module: 'nodenext',
      target: 'es2022',
      skipDefaultLibCheck: true,
      types: [],
    };
    project = folderWith({
      'package.json': '{"type":"module"}',
      'tsconfig.json': JSON.stringify({ compilerOptions, include: ['use.*ts'] }),
      'use.mts': source,
      'use.cts': source,
    });
    const tarball = (await sh('npm', 'pack', '--silent', '--ignore-scripts', resolve('.')))
      .trim()
      .split('\n')
      .at(-1);
    await sh('npm', 'install', '--silent', '--offline', '--no-audit', `./${tarball}`);
  });
  after(() => server.close());

  it('type-checks and runs both exports, from ESM and CommonJS', async () => {
    await sh('node', tool('typescript/bin/tsc'));
    assert.deepEqual(
      [await sh('node', 'use.mjs'), await sh('node', 'use.cjs')],
      ['success Hello. true\n', 'success Hello. true\n'],
    );
  });

  it('holds every bundle that its commands load, and a guard that imports nothing', async () => {
    const dist = (name) => readFileSync(join(project, 'node_modules/headless-runner/dist', name), 'utf8');
    const needed = new Set(['cli.cjs', 'hook-answer.cjs', 'agent.cjs']);
    for (const name of needed)
      for (const [, other] of dist(name).matchAll(/["']\.\/([\w-]+\.cjs)["']/g)) needed.add(other);
    assert.ok(needed.has('mcp.cjs') && needed.has('lib-bash.cjs'));
    assert.doesNotMatch(
      dist('guard.mjs') + dist('guard.cjs'),
      /\brequire\(|\bimport[ ({"]|\bprocess\.|\bBuffer\b/,
    );
    assert.match(await sh('npx', '--no', 'headless-runner', '--', '--version'), /^\d+\.\d+/);
  });

  it('breaks a loop of the Vercel AI SDK, with the example of the manual', async () => {
    symlinkSync(tool('ai'), join(project, 'node_modules/ai'));
    copyFileSync('docs/examples/ai-sdk.ts', join(project, 'ai-sdk.ts'));
    const { guardedRun } = await import(pathToFileURL(join(project, 'ai-sdk.ts')).href);
    const [{ jsonSchema }, { MockLanguageModelV3 }] = await Promise.all([import('ai'), import('ai/test')]);
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const content = [{ type: 'tool-call', toolCallId: 'c', toolName: 'bash', input: '{"command":"make"}' }];
    const model = new MockLanguageModelV3({
      doGenerate: async () => ({ content, finishReason: { unified: 'tool-calls' }, usage, warnings: [] }),
    });
    const bash = {
      inputSchema: jsonSchema({ type: 'object' }),
      execute: () => Promise.reject(new Error('make: not found')),
    };
    const { stuck } = await guardedRun(model, { bash }, 'Build it.');
    assert.deepEqual([/keep giving the same results/.test(stuck), model.doGenerateCalls.length], [true, 6]);
    assert.match(JSON.stringify(model.doGenerateCalls[2].prompt.at(-1)), /\[loop guard\]/);
  });
});
