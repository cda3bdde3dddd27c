import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Shell } from '../../shared/workspace/shell';
import { folderWith } from './folder';

/** Call inside `describe`. Returns a maker of shells, each in a new folder and closed after its test. */
export function useShells() {
  const shells = [];
  afterEach(() => Promise.all(shells.splice(0).map((shell) => shell.close())));
  return ({ env = {}, passEnv = [], secrets = [], defaultTimeout = 50 } = {}) => {
    const root = folderWith();
    const shell = new Shell({ root, env: { ...process.env, ...env }, passEnv, secrets, defaultTimeout });
    shells.push(shell);
    const run = (command, options = {}) =>
      shell.run(command, { signal: new AbortController().signal, outputLimit: 2000, ...options });
    return { root, shell, run };
  };
}

export async function eventually(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 2000) throw new Error(`Never came true: ${condition}`);
    await sleep(10);
  }
}

/** Waits for a command to write a process id to a file. */
export async function pidIn(root, name = 'pid') {
  const path = join(root, name);
  await eventually(() => existsSync(path) && readFileSync(path, 'utf8').endsWith('\n'));
  return Number(readFileSync(path, 'utf8'));
}

export function isRunning(pid) {
  try {
    const state =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]
        : execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
    return !state.trim().startsWith('Z');
  } catch {
    return false;
  }
}
