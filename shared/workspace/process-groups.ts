import { execFile, spawn, type ChildProcessByStdio } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../protocol/errors';
import { groupIsAlive, liveGroupOf, markedProcesses, MarkWatch, sendSignal } from './process-table';
import { Watchdog } from './process-watchdog';

/** How long a process has between SIGTERM and SIGKILL. */
const KILL_GRACE_MS = 1000;
const KILL_POLL_MS = 10;
/** How often groups that outlived their leader are looked at, so that a stale id is never kept for long. */
const SWEEP_MS = 1000;
const WINDOWS = process.platform === 'win32';

export type Argv = [program: string, ...args: string[]];
/** The first process of a group, whose id is also the group's. */
export interface Leader {
  pid: number;
}
export type Child = ChildProcessByStdio<Writable | null, Readable, Readable> & Leader;

export interface SpawnOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** All of standard input. Without it there is none. */
  stdin?: string;
  /** Leaves standard input an open pipe for the caller to write to. */
  keepStdin?: true;
}

/** Starts programs, each in a process group without a terminal, and ends them with all they started. */
export class ProcessGroups {
  /** The name of a variable that descendants inherit, by which those that leave their group are found. */
  private readonly marker = `_HEADWAY_${process.pid}_${Math.random().toString(36).slice(2)}`;
  private readonly leaders = new Set<Leader>();
  private readonly exited = new WeakSet<Leader>();
  private readonly tags = new WeakMap<Leader, number>();
  /** Who has had SIGTERM. Many programs take a second one to mean "skip the clean-up". */
  private readonly warned = new Set<number>();
  private started = 0;
  private readonly strays = new MarkWatch(this.marker);
  private watchdog: Watchdog | undefined;
  private sweeper: NodeJS.Timeout | undefined;

  /** Whether anything that was started here still runs. */
  get busy(): boolean {
    this.sweep();
    return this.leaders.size > 0 || this.strays.seesAny();
  }

  async spawn([program, ...args]: Argv, { cwd, env, stdin, keepStdin }: SpawnOptions): Promise<Child> {
    const tag = this.nextTag();
    try {
      const child = spawn(program, args, {
        cwd,
        env: { ...env, [this.marker]: String(tag) },
        detached: !WINDOWS,
        windowsHide: true,
        stdio: [stdin === undefined && !keepStdin ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      });
      if (child.pid === undefined) await new Promise((_, reject) => child.once('error', reject));
      // A program need not read its input.
      child.stdin?.on('error', () => undefined);
      if (!keepStdin) child.stdin?.end(stdin);
      this.track(child as Child, tag, new Promise((resolve) => child.once('exit', resolve)));
      return child as Child;
    } catch (error) {
      const reason = existsSync(cwd) ? messageOf(error) : `the folder ${cwd} does not exist`;
      throw new Error(`Could not start ${program}: ${reason}`, { cause: error });
    }
  }

  /** Answers for a group that `start` begins elsewhere, with that `NAME=value` in its environment. */
  async adopt<Started extends { leader: Leader; exitCode: Promise<number> }>(
    start: (mark: string) => Promise<Started>,
  ): Promise<Started> {
    const tag = this.nextTag();
    const started = await start(`${this.marker}=${tag}`);
    this.track(started.leader, tag, started.exitCode);
    return started;
  }

  /** Ends one group, and what has left it. */
  end(leader: Leader): Promise<void> {
    return this.terminate([leader], `${this.marker}=${String(this.tags.get(leader))}\0`);
  }

  /** Ends everything. Nothing may be started here afterwards. */
  async close(): Promise<void> {
    await this.terminate([...this.leaders], this.marker);
    this.leaders.clear();
    clearTimeout(this.sweeper);
    this.watchdog?.dismiss();
  }

  private nextTag(): number {
    if (!WINDOWS) this.watchdog ??= new Watchdog(this.marker);
    return ++this.started;
  }

  private isAlive(leader: Leader): boolean {
    if (!this.exited.has(leader)) return true;
    // An id is reused only once its group is empty, so a process that has it now is a stranger.
    return !WINDOWS && !sendSignal(leader.pid, 0) && groupIsAlive(leader.pid);
  }

  private track(leader: Leader, tag: number, exit: Promise<unknown>): void {
    this.leaders.add(leader);
    this.tags.set(leader, tag);
    this.tellWatchdog();
    void exit.then(() => {
      this.exited.add(leader);
      this.sweep();
    });
  }

  private tellWatchdog(): void {
    this.watchdog?.watch([...this.leaders].map(({ pid }) => pid));
  }

  private sweep(): void {
    const ended = [...this.leaders].filter((leader) => !this.isAlive(leader));
    for (const leader of ended) this.leaders.delete(leader);
    if (ended.length > 0) this.tellWatchdog();
    clearTimeout(this.sweeper);
    if ([...this.leaders].some((leader) => this.exited.has(leader)))
      this.sweeper = setTimeout(() => this.sweep(), SWEEP_MS).unref();
  }

  private async terminate(leaders: Leader[], marker: string): Promise<void> {
    const groups = (): number[] =>
      leaders.filter((leader) => this.leaders.has(leader) && this.isAlive(leader)).map(({ pid }) => pid);
    if (WINDOWS) await Promise.all(groups().map(killTree));
    else await killAll(groups, marker, this.warned);
  }
}

async function killAll(groups: () => number[], marker: string, warned: Set<number>): Promise<void> {
  const survivors = (): number[] => {
    const alive = groups();
    const strays = markedProcesses(marker).filter((pid) => !alive.includes(liveGroupOf(pid)));
    return [...alive.map((group) => -group), ...strays];
  };
  const start = performance.now();
  let left = survivors();
  for (const id of left.filter((id) => !warned.has(id))) {
    warned.add(id);
    sendSignal(id, 'SIGTERM');
  }
  // Even SIGKILL does not end a process that is stuck in the kernel, so this wait has its own end.
  while (left.length > 0 && performance.now() - start < 2 * KILL_GRACE_MS) {
    await sleep(KILL_POLL_MS);
    left = survivors();
    if (performance.now() - start >= KILL_GRACE_MS) for (const id of left) sendSignal(id, 'SIGKILL');
  }
}

function killTree(pid: number): Promise<void> {
  // By its full path, since Windows looks in the current folder first.
  const taskkill = `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\taskkill.exe`;
  return new Promise((resolve) => {
    execFile(taskkill, ['/PID', String(pid), '/T', '/F'], { windowsHide: true }, () => resolve());
  });
}
