import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { folderWith } from '../support/folder';
import { sse } from '../support/model-server';

export type Turn = [tool: string, args: object];

const peakMiBOf = (pid: number) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** Times the built runner, on Linux, against a model that neither parses nor keeps what it is sent. */
export async function playScript(cwd: string, count: number, turnOf: (n: number) => Turn) {
  const turns: { ms: number; bytes: number; peakMiB: number }[] = [];
  let startMs: number | undefined;
  let since: number;
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    await once(request.resume(), 'end');
    const ms = performance.now() - since;
    if (startMs === undefined) startMs = ms;
    else turns.push({ ms, bytes: Number(request.headers['content-length']), peakMiB: peakMiBOf(child.pid) });
    const [name, args] = turnOf(turns.length);
    const call = { id: `call_${turns.length}`, function: { name, arguments: JSON.stringify(args) } };
    const delta = turns.length < count ? { tool_calls: [call] } : { content: 'Done.' };
    since = performance.now();
    response.end(sse({ choices: [{ delta, finish_reason: 'stop' }] }, '[DONE]'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const args = ['Work.', '--model', 'scripted', '--base-url', url, '--permission-mode', 'bypass'];
  const env = { HOME: folderWith(), PATH: process.env.PATH };
  since = performance.now();
  const child = spawn(process.execPath, [resolve('dist/headless-runner.cjs'), ...args], { cwd, env });
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  server.close();
  if (code !== 0 || /\((error|blocked|exit \d+)/.test(log))
    throw new Error(`The run went wrong:\n${log.slice(-2000)}`);
  return { startMs, turns };
}
