// Stores the bytecode that headless/precompiled.ts starts from. Bytecode for every function loads hardly faster
// than it compiles, so this keeps only what an ordinary run uses: it plays a short one against a server of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CALLS = [
  ['read_file', { path: 'a.txt' }],
  ['bash', { command: 'echo two >> a.txt; cat a.txt' }],
];

function reply(turn) {
  const [name, args] = CALLS[turn] ?? [];
  const call = { index: 0, id: `call_${turn}`, function: { name, arguments: JSON.stringify(args) } };
  const delta = name ? { tool_calls: [call] } : { content: 'Done.' };
  return `data: ${JSON.stringify({ choices: [{ delta, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`;
}

/** The bytecode of cli.cjs. Undefined if the run failed, and the command then only starts slower. */
export async function precompile(runner) {
  const folder = mkdtempSync(join(tmpdir(), 'headway-build-'));
  const [home, cwd] = [join(folder, 'home'), join(folder, 'workspace')];
  let turn = 0;
  const server = createServer(({ method }, response) =>
    response.end(method === 'POST' ? reply(turn++) : '{}'),
  );
  try {
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'a.txt'), 'one\n');
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}/v1`;
    const args = ['Start.', '--model', 'none', '--base-url', url, '--permission-mode', 'bypass'];
    const options = {
      cwd,
      env: { HEADWAY_HOME: home, PATH: process.env.PATH },
      stdio: 'ignore',
      timeout: 30_000,
    };
    await once(spawn(process.execPath, [runner, ...args], options), 'exit');
    return readFileSync(join(home, 'bytecode', 'cli.cjs.bin'));
  } catch {
    return undefined;
  } finally {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
}
