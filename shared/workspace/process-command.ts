import { constants } from 'node:os';
import type { OutputFilter } from './output';
import type { Leader, ProcessGroups, SpawnOptions } from './process-groups';
import type { Launch } from './process-launch';

/** How long output is still collected after a command has exited while its children hold the pipe. */
const DRAIN_MS = 200;

export interface CommandEnding {
  ended: 'exit' | 'timeout' | 'cancelled';
  /** Set for `exit`. Death by a signal is 128 plus its number. */
  exitCode: number | undefined;
}

interface CommandOptions extends SpawnOptions {
  groups: ProcessGroups;
  output: OutputFilter;
  /** In seconds. */
  timeout?: number;
  /** Any of these cancels the command. */
  signals: AbortSignal[];
}

function exitCodeOf(leader: Leader, output: OutputFilter): Promise<number> {
  return new Promise((resolve) => {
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
      if (code && complaint) output.write(Buffer.from(complaint));
      if (code === null) resolve(128 + constants.signals[signal]);
      else resolve(code || 128 + constants.signals.SIGKILL);
    });
  });
}

/** Settles with the first of `work`, the timeout (in seconds) and the signals, and leaves no listener. */
export async function within<T>(
  work: Promise<T>,
  timeout: number | undefined,
  signals: AbortSignal[],
): Promise<T | 'timeout' | 'cancelled'> {
  let interrupt: (why: 'timeout' | 'cancelled') => void;
  const interrupted = new Promise<'timeout' | 'cancelled'>((resolve) => (interrupt = resolve));
  const cancel = (): void => interrupt('cancelled');
  const timer = timeout === undefined ? undefined : setTimeout(() => interrupt('timeout'), timeout * 1000);
  for (const signal of signals) signal.addEventListener('abort', cancel);
  if (signals.some(({ aborted }) => aborted)) cancel();
  try {
    return await Promise.race([work, interrupted]);
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener('abort', cancel);
  }
}

export interface StartedCommand {
  ending: Promise<CommandEnding>;
  /** Ends whatever the command left running. */
  endLeftovers: () => Promise<void>;
}

export async function startCommand(launch: Launch, options: CommandOptions): Promise<StartedCommand> {
  const leader = await options.groups.spawn(launch.argv, options).catch((error: unknown) => {
    launch.cleanUp();
    throw error;
  });
  return {
    ending: follow(leader, options).finally(launch.cleanUp),
    endLeftovers: () => options.groups.end(leader),
  };
}

async function follow(leader: Leader, options: CommandOptions): Promise<CommandEnding> {
  const { groups, output, timeout, signals } = options;
  const collect = (chunk: Buffer): void => output.write(chunk);
  leader.stdout.on('data', collect);
  const closed = new Promise((resolve) => leader.once('close', resolve));

  const end = await within(exitCodeOf(leader, output), timeout, signals);
  if (typeof end !== 'number') await groups.end(leader);
  // A timer fires before pending reads, so those get one more round of the event loop.
  if ((await within(closed, DRAIN_MS / 1000, [])) === 'timeout') await new Promise(setImmediate);
  // The stream keeps flowing into nothing, so that a child left running never blocks or gets SIGPIPE.
  leader.stdout.off('data', collect).resume();
  output.end();
  return typeof end === 'number' ? { ended: 'exit', exitCode: end } : { ended: end, exitCode: undefined };
}
