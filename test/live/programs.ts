import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_SECONDS = 300;

export const CACHE = resolve(
  process.env.HEADWAY_LIVE_CACHE ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'headway-live'),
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
export async function runStep(program: string, args: string[], env = process.env) {
  const child = start(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  let tail = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (data) => (tail = (tail + data).slice(-2000)));
  }
  const [code, signal] = await once(child, 'close');
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} failed (${signal ?? code}):\n${tail}`);
}

function onPath(name: string) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(existsSync);
}

/** The path of a program on PATH, else of one installed into the cache from conda-forge. */
export async function findOrInstall(name: string, condaPackage: string) {
  const prefix = join(CACHE, condaPackage);
  const installed = join(prefix, 'bin', name);
  const found = onPath(name) ?? [installed].find(existsSync);
  if (found) return found;
  const micromamba = onPath('micromamba');
  if (!micromamba) {
    throw new Error(
      `${name} is not on PATH, nor is micromamba, which could install it. Install either, or set HEADWAY_LIVE_URL to a running server.`,
    );
  }
  console.error(`Installing ${condaPackage} into ${prefix}`);
  // Left to choose, the solver takes a CUDA build of several gigabytes.
  const spec = `${condaPackage}=*=cpu*`;
  await runStep(micromamba, ['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
  return installed;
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
