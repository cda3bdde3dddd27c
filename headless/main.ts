import { messageOf, UsageError } from '../shared/protocol/errors';
import { redactor } from '../shared/workspace/secrets';
import { EXIT_FAULT, EXIT_USAGE } from './exit-codes';
import { complain } from './output/streams';

interface Command {
  /** Resolves to the exit code. */
  execute: (args: string[]) => Promise<number>;
}

/** Each is loaded only when it is asked for. */
const COMMANDS = {
  run: (): Promise<Command> => import('./commands/run'),
  audit: (): Promise<Command> => import('./commands/audit'),
  report: (): Promise<Command> => import('./commands/report'),
  sessions: (): Promise<Command> => import('./commands/sessions'),
  hook: (): Promise<Command> => import('./commands/hook'),
};

const isCommand = (word: string): word is keyof typeof COMMANDS => Object.hasOwn(COMMANDS, word);

/** Turns what `work` throws into a message and an exit code. */
export async function reportingErrors(work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (error) {
    const isUsage = error instanceof UsageError;
    complain(isUsage ? error.message : `internal error: ${redactor(process.env)(messageOf(error))}`);
    return isUsage ? EXIT_USAGE : EXIT_FAULT;
  }
}

/** Runs a command line, and resolves to its exit code. */
export function main(args: string[]): Promise<number> {
  const [first = '', ...rest] = args;
  const [name, own] = isCommand(first) ? [first, rest] : (['run', args] as const);
  return reportingErrors(async () => (await COMMANDS[name]()).execute(own));
}
