import { codeOf } from '../../shared/protocol/errors';
import { EXIT_FAULT } from '../exit-codes';
import { harmless } from './harmless';

/** A standard stream that may break without ending the process. It is opened at first use, which takes time. */
class Channel {
  failure?: Error;
  private stream?: NodeJS.WriteStream;
  private written = Promise.resolve();
  private listener?: () => void;

  constructor(private readonly name: 'stdout' | 'stderr') {}

  write(text: string): void {
    if (this.failure) return;
    const stream = (this.stream ??= process[this.name].on('error', (error: Error) => this.fail(error)));
    this.written = new Promise((resolve) => {
      stream.write(text, (error) => {
        if (error) this.fail(error);
        resolve();
      });
    });
  }

  onClosed(listener: () => void): void {
    this.listener = listener;
  }

  flushed(): Promise<void> {
    return this.written;
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.listener?.();
  }
}

export const stdout = new Channel('stdout');
export const stderr = new Channel('stderr');

/** An error or warning of the command itself. It may quote a file or an argument. */
export function complain(message: string): void {
  stderr.write(`${harmless(`headless-runner: ${message}`)}\n`);
}

/** How long a reader still gets once the time is up. */
const LAST_CHANCE_MS = 2000;
let giveUp: (code: number) => void;
const impatience = new Promise<number>((resolve) => (giveUp = resolve));

/** After a signal or at the deadline, a pipe that nobody reads must not hold the process. `code` replaces a 0. */
export function stopWaitingForReaders(code: number): void {
  giveUp(code);
}

/** Exiting at once would cut off what a slow pipe has not yet taken. */
export async function exitWhenFlushed(code: number): Promise<never> {
  void impatience.then((instead) =>
    setTimeout(() => {
      complain('The output was cut off, since nothing read it in time.');
      process.exit(code === 0 ? instead : code);
    }, LAST_CHANCE_MS),
  );
  await stdout.flushed();
  // A reader that left has all it wanted; a full disk has lost the result.
  const loss = codeOf(stdout.failure) === 'EPIPE' ? undefined : stdout.failure;
  if (loss) complain(`Cannot write to standard output: ${loss.message}`);
  await stderr.flushed();
  process.exit(loss ? EXIT_FAULT : code);
}
