// Start to first request, peak memory and request size of a one-answer run, beside `node -e 0`.
import '../support/isolate';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';

const ROUNDS = 21;
const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];

let asked = 0;
let peak = 0;
let pid = 0;
const server = await startModelServer((_request, turn) => {
  if (turn % 2 === 1) asked = performance.now();
  // The second request is the last thing that the process waits for, so its peak is all but final.
  else if (process.platform === 'linux')
    peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return turn % 2 === 1 ? { calls: [{ name: 'read_file', args: { path: 'a' } }] } : { text: 'Done.' };
});

async function start(args: string[]) {
  const options = { cwd: folderWith({ a: 'text' }), env: { HOME: folderWith() }, stdio: 'ignore' as const };
  const began = performance.now();
  const child = spawn(process.execPath, args, options);
  pid = child.pid;
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}`);
  return began;
}

const [bare, ours] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  const began = await start(['-e', '0']);
  bare.push(performance.now() - began);
  const run = await start([
    resolve('dist/headless-runner.cjs'),
    'Read a.',
    '--model',
    'm',
    '--base-url',
    `${server.url}/v1`,
  ]);
  ours.push(asked - run);
}
await server.close();

const ratio = median(ours) / median(bare);
const { bytes } = server.requests[0];
console.log(
  `Start to first request: ${median(ours).toFixed(0)} ms, ${ratio.toFixed(1)} times node -e 0 (limit 3)`,
);
console.log(`Peak memory: ${peak.toFixed(0)} MiB (limit 75)\nFirst request: ${bytes} bytes (limit 7000)`);
if (ratio > 3 || peak > 75 || bytes > 7000) process.exitCode = 1;
