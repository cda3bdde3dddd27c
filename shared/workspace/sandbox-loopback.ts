// One network namespace, with nothing but loopback, that all of a sandbox's commands join.
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Argv } from './process-groups';
import { PROBE_TIMEOUT_MS } from './sandbox-confinement';

export interface Loopback {
  /** What goes before a program to run it in the namespace. */
  enter: Argv;
  close: () => void;
}

/**
 * Bubblewrap makes the namespace, and exits once we hold it open. So it needs no process of its own, and goes with
 * ours however that ends. Gives nothing if it cannot be made.
 */
export async function openLoopback(bwrap: string, nsenter: string): Promise<Loopback | undefined> {
  // No --dev: for that, bubblewrap nests a second user namespace, from which the network's cannot be joined.
  const isolation = ['--unshare-user', '--unshare-net', '--ro-bind', '/', '/'];
  const maker = spawn(bwrap, [...isolation, '/bin/sh', '-c', 'echo $$; read -r _'], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: PROBE_TIMEOUT_MS,
  });
  const ended = new Promise<undefined>((resolve) => {
    maker.once('close', () => resolve(undefined)).once('error', () => resolve(undefined));
  });
  const ready = new Promise<number>((resolve) =>
    maker.stdout.once('data', (line: Buffer) => resolve(Number(line.toString()))),
  );
  const held: number[] = [];
  const close = (): void => held.splice(0).forEach((descriptor) => closeSync(descriptor));
  try {
    const pid = await Promise.race([ready, ended]);
    if (pid === undefined) return undefined;
    const flags = ['user', 'net'].map((kind) => {
      const descriptor = openSync(`/proc/${pid}/ns/${kind}`, 'r');
      held.push(descriptor);
      return `--${kind}=/proc/${process.pid}/fd/${descriptor}`;
    });
    return { enter: [nsenter, '--preserve-credentials', ...flags, '--'], close };
  } catch {
    close();
    return undefined;
  } finally {
    maker.stdin.destroy();
    await ended;
  }
}
