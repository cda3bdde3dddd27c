import { constants } from 'node:os';
import type { OutputFilter } from './output';
import type { Argv, ProcessGroups, SpawnOptions } from './process-groups';
import type { Launch } from './process-launch';
import type { Running } from './process-starter';
import type { Starters } from './process-starters';
import { within } from './within';

/** How long output is still collected after a command has exited while its children hold the pipe. */
export const DRAIN_SECONDS = 0.2;

export interface CommandEnding {
  ended: 'exit' | 'timeout' | 'cancelled';
  /** Set for `exit`. Death by a signal is 128 plus its number. */
  exitCode: number | undefined;
}

interface CommandOptions extends SpawnOptions {
  groups: ProcessGroups;
  starters: Starters;
  output: OutputFilter;
  /** In seconds. */
  timeout?: number;
  /** Any of these cancels the command. */
  signals: AbortSignal[];
}

async function startRelayed(argv: Argv, options: CommandOptions): Promise<Running> {
  const leader = await options.groups.spawn(argv, options);
  const exitCode = new Promise<number>((resolve) => {
    let complaint = '';
    leader.stderr.on('data', (report: Buffer) => {
      // The relay's shell may warn first, of a missing locale for one.
      const code = /^\d+$/m.exec(report.toString());
      if (code) resolve(Number(code[0]));
      else complaint += report.toString();
    });
    // The relay's own status counts only when it was killed before it could report.
    leader.once('close', (code: number | null, signal: NodeJS.Signals) => {
      // A sandbox that could not be set up says why.
      if (code && complaint) options.output.write(Buffer.from(complaint));
      if (code === null) resolve(128 + constants.signals[signal]);
      else resolve(code || 128 + constants.signals.SIGKILL);
    });
  });
  const closed = new Promise((resolve) => leader.once('close', resolve));
  return { leader, printed: leader.stdout, exitCode, closed };
}

export interface StartedCommand {
  ending: Promise<CommandEnding>;
  /** Ends whatever the command left running. */
  endLeftovers: () => Promise<void>;
}

export async function startCommand(
  { argv, plain, cleanUp }: Launch,
  options: CommandOptions,
): Promise<StartedCommand> {
  try {
    const running =
      (plain && (await options.starters.start(plain.shell, plain.command, options))) ??
      (await startRelayed(argv, options));
    return {
      ending: follow(running, options).finally(cleanUp),
      endLeftovers: () => options.groups.end(running.leader),
    };
  } catch (error) {
    cleanUp();
    throw error;
  }
}

async function follow(
  { leader, printed, exitCode, closed }: Running,
  options: CommandOptions,
): Promise<CommandEnding> {
  const { groups, output, timeout, signals } = options;
  const collect = (chunk: Buffer): void => output.write(chunk);
  printed.on('data', collect);

  const end = await within(exitCode, timeout, signals);
  if (typeof end !== 'number') await groups.end(leader);
  // A timer fires before pending reads, so those get one more round of the event loop.
  if ((await within(closed, DRAIN_SECONDS, [])) === 'timeout') await new Promise(setImmediate);
  // The stream keeps flowing into nothing, so that a child left running never blocks or gets SIGPIPE.
  printed.off('data', collect).resume();
  output.end();
  return typeof end === 'number' ? { ended: 'exit', exitCode: end } : { ended: end, exitCode: undefined };
}
