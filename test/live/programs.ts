import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const START_SECONDS = 300;

export const CACHE = resolve(
  process.env.HEADWAY_LIVE_CACHE || fileURLToPath(new URL('../../.cache/live', import.meta.url)),
);

/** An environment with none of the developer's keys or settings. */
export function cleanEnv(home: string) {
  return { PATH: process.env.PATH, HOME: home };
}

/** Starts a program that cannot outlive this process. */
export function start(program: string, args: string[], options: Parameters<typeof spawn>[2]) {
  const child = spawn(program, args, options);
  const stop = () => child.kill();
  process.once('exit', stop);
  child.once('close', () => process.off('exit', stop));
  return child;
}

/** Runs a set-up step, and shows its output only if it fails. */
export async function runStep(program: string, args: string[]) {
  const child = start(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let tail = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (data) => (tail = (tail + data).slice(-2000)));
  }
  const [code, signal] = await once(child, 'close');
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} failed (${signal ?? code}):\n${tail}`);
}

/** The `bin` folder of a Python environment in the cache that holds `requirements`, made on first use. */
export async function pythonEnvironment(name: string, requirements: string[]) {
  const bin = join(CACHE, name, 'bin');
  const stamp = join(CACHE, name, 'installed.txt');
  const wanted = requirements.join(' ');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return bin;
  console.error(`Installing ${wanted}`);
  await runStep('python3', ['-m', 'venv', join(CACHE, name)]);
  await runStep(join(bin, 'pip'), ['install', '--no-compile', ...requirements]);
  writeFileSync(stamp, wanted);
  return bin;
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

interface Server {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  readyUrl: string;
  log: string;
}

async function answers(url: string) {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  return response?.ok ?? false;
}

/** Calls `use` once the server answers, and stops the server whatever happens. */
export async function withServer<T>({ program, args, env, readyUrl, log }: Server, use: () => Promise<T>) {
  mkdirSync(CACHE, { recursive: true });
  const logPath = join(CACHE, log);
  const output = openSync(logPath, 'w');
  const child = start(program, args, { env, stdio: ['ignore', output, output] });
  closeSync(output);
  await once(child, 'spawn');
  const closed = once(child, 'close');
  try {
    const deadline = Date.now() + START_SECONDS * 1000;
    while (!(await answers(readyUrl))) {
      const ended = child.exitCode ?? child.signalCode;
      if (ended !== null) throw new Error(`${program} ended (${ended}) before it was ready. See ${logPath}`);
      if (Date.now() > deadline)
        throw new Error(`${program} was not ready in ${START_SECONDS} s. See ${logPath}`);
      await sleep(250);
    }
    return await use();
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
}
