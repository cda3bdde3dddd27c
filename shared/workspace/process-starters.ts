import { existsSync } from 'node:fs';
import type { Argv, ProcessGroups, SpawnOptions } from './process-groups';
import { type Running, Starter } from './process-starter';
import { hasOwnProc } from './process-table';
import { within } from './within';

const START_SECONDS = 30;

/** A starter for each command that runs at one time. One is used again once nothing can write to its pipe. */
export class Starters {
  private readonly idle: Starter[] = [];
  private readonly all = new Set<Starter>();
  private usable = hasOwnProc();

  constructor(private readonly groups: ProcessGroups) {}

  /** Undefined, with nothing run, where no starter can be had. */
  async start(shell: Argv, command: string, options: SpawnOptions): Promise<Running | undefined> {
    if (!this.usable || !existsSync(options.cwd)) return undefined;
    const running = await within(this.startWith(this.idle.pop(), shell, command, options), START_SECONDS, []);
    // Not run again another way, since it may yet have begun.
    if (typeof running === 'string')
      throw new Error(`The shell did not start the command in ${START_SECONDS} s.`);
    return running;
  }

  /** End their commands first. */
  async close(): Promise<void> {
    await Promise.all([...this.all].map((starter) => starter.dismiss()));
  }

  private async startWith(
    used: Starter | undefined,
    shell: Argv,
    command: string,
    options: SpawnOptions,
  ): Promise<Running | undefined> {
    try {
      const starter = used ?? new Starter(shell, options);
      this.all.add(starter);
      const running = await this.groups.adopt((mark) => starter.start(command, mark));
      void Promise.all([running.closed, running.exitCode]).then(() => this.idle.push(starter));
      return running;
    } catch {
      // The relay does the same work, or names the cause. A used starter may only have been killed.
      if (!used) this.usable = false;
      return undefined;
    }
  }
}
