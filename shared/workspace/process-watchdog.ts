import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Writable } from 'node:stream';

/**
 * Each line lists the live groups. Input ends only when we have died, and the last list is then killed.
 * The search by marker is repeated, since a command that was only just starting can fork past one pass.
 */
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for _ in 1 2 3 4; do
  grep -ls "$1" /proc/[0-9]*/environ | while IFS=/ read -r _ _ pid _; do kill -s KILL -- "-$pid" "$pid"; done
  sleep 0.1
done`;

/** Ends our commands if this process dies without the chance to, as by SIGKILL. */
export class Watchdog {
  private readonly child: ChildProcessByStdio<Writable, null, null>;

  constructor(marker: string) {
    this.child = spawn('/bin/sh', ['-c', SCRIPT, 'headway-watchdog', marker], {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Commands still run, and still end with the run, if the watchdog is lost.
    this.child.on('error', () => undefined);
    this.child.stdin.on('error', () => undefined);
    this.child.unref();
  }

  watch(groups: number[]): void {
    this.child.stdin.write(`${groups.join(' ')}\n`);
  }

  dismiss(): void {
    this.child.kill('SIGKILL');
  }
}
