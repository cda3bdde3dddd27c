import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { Argv, Leader, SpawnOptions } from './process-groups';

/**
 * Descriptor 3 is a pipe that only commands write to. Each round forks the leader of a new process group, which
 * waits for a variable and a command, and says who it is before it runs that. Both shells outlast SIGTERM, so that
 * a command has time to clean up. The `cd` is for a workspace that was made anew.
 */
const SCRIPT = `exec 3< <(:); wait $!; trap : TERM; set +p -m; echo ready 0
while :; do
  (
    set +m; trap : INT TERM
    IFS= read -r _headway_mark && IFS= read -r -d '' _headway_command && echo group $BASHPID || exit
    export "$_headway_mark"
    cd -- "$PWD" 2> /proc/self/fd/3 && "$@" "$_headway_command" bash < /dev/null > /proc/self/fd/3 2>&1 3<&-
    exit
  )
  echo exit $? || exit
done`;
const KILLED = 137;
const LEAVE_MS = 200;

export interface Running {
  leader: Leader;
  /** Stdout and stderr together. */
  printed: Readable;
  exitCode: Promise<number>;
  /** Settles once nothing more can be printed. */
  closed: Promise<unknown>;
}

/** A small Bash that starts one command after another. Forking Node, which is large, costs more than most commands. */
export class Starter {
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly left: Promise<unknown>;
  private readonly ready: Promise<unknown>;
  private unread = '';
  private silent = false;
  private wake = (): void => undefined;

  /** `shell` takes a command as its next argument. */
  constructor(shell: Argv, { cwd, env }: SpawnOptions) {
    // With -p it ignores BASH_ENV and SHELLOPTS, which are for the commands.
    const args = ['--norc', '-p', '-c', SCRIPT, 'headway', ...shell];
    this.child = spawn(shell[0], args, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
    this.left = new Promise((resolve) => this.child.on('error', resolve).on('exit', resolve));
    this.child.stdin.on('error', () => undefined);
    this.child.stdout.on('data', (report: Buffer) => {
      this.unread += report.toString();
      this.wake();
    });
    this.child.stdout.on('close', () => {
      this.silent = true;
      this.wake();
    });
    this.ready = this.next('ready');
  }

  /** `mark` is a `NAME=value` for the command's environment. If this rejects, the command has not run. */
  async start(command: string, mark: string): Promise<Running> {
    await this.ready;
    if (this.silent || this.child.signalCode) throw new Error('The starter has gone.');
    const pipe = `/proc/${String(this.child.pid)}/fd/3`;
    // Without a writer the stream would end before the command has opened it.
    const writer = openSync(pipe, constants.O_WRONLY);
    try {
      const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
      this.child.stdin.write(`${mark}\n${command}\0`);
      const printed = new Socket({ fd, readable: true, writable: false });
      const closed = new Promise((resolve) => printed.once('close', resolve));
      const pid = await this.next('group');
      if (pid === undefined) {
        printed.destroy();
        throw new Error('The starter has gone.');
      }
      const exitCode = this.next('exit').then((code = KILLED) => {
        closeSync(writer);
        return code;
      });
      return { leader: { pid }, printed, exitCode, closed };
    } catch (error) {
      closeSync(writer);
      throw error;
    }
  }

  /** With both its streams closed, it collects its waiting leader and leaves. */
  async dismiss(): Promise<void> {
    this.child.stdout.destroy();
    this.child.stdin.destroy();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), LEAVE_MS);
    await this.left;
    clearTimeout(timer);
  }

  /** The number in the next report of that kind. A leader that was killed while it waited leaves one to pass over. */
  private async next(kind: 'ready' | 'group' | 'exit'): Promise<number | undefined> {
    for (;;) {
      const report = new RegExp(`${kind} (\\d+)\\n`).exec(this.unread);
      if (report) {
        this.unread = this.unread.slice(report.index + report[0].length);
        return Number(report[1]);
      }
      if (this.silent) return undefined;
      await new Promise<void>((wake) => (this.wake = wake));
    }
  }
}
