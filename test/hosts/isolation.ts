// Starts an agent against the scripted model, cut off from all else. Linux only.
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { writeFiles } from '../support/folder';
import type { Agent } from './peers';

const SYSTEM_PATH = `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`;

/**
 * Runs a script with only a loopback device, and gives what it printed. What it leaves running ends with it.
 * Inside, it is an ordinary user, since Claude Code does not run unattended as root.
 */
export function runIsolated(script: string, args: string[]): string {
  const namespaces = ['--map-root-user', '--net', '--pid', '--mount-proc', '--kill-child'];
  const enter = 'ip link set lo up && unshare --map-user=1000 --map-group=1000 "$@"';
  const loader = script.endsWith('.ts') ? process.execArgv : [];
  const command = [process.execPath, ...loader, script, ...args];
  const { status, stdout, error } = spawnSync(
    'unshare',
    [...namespaces, 'sh', '-c', enter, 'sh', ...command],
    {
      env: { PATH: SYSTEM_PATH },
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
    },
  );
  if (status !== 0)
    throw new Error(`The isolated run failed. It needs Linux with user namespaces, unshare and ip.`, {
      cause: error,
    });
  return stdout;
}

/** Makes a fresh home and workspace in `folder` for an agent whose model is at `url`. */
export function prepareAgent(agent: Agent, program: string, folder: string, url: string) {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('Start agents only under runIsolated.');
  const [home, cwd, temporary] = ['home', 'workspace', 'tmp'].map((it) => join(folder, it));
  for (const path of [home, cwd, temporary]) mkdirSync(path);
  writeFiles(home, agent.files?.(url) ?? {});
  const env = {
    PATH: SYSTEM_PATH,
    HOME: home,
    TMPDIR: temporary,
    SHELL: '/bin/bash',
    NO_COLOR: '1',
    DO_NOT_TRACK: '1',
    ...agent.env(url),
  };
  const start = (task: string, flags = agent.permitAll) =>
    spawn(program, [...agent.args, task, ...flags], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  return { cwd, env, start };
}
