import { nearest } from '../shared/config/nearest';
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
  config: (): Promise<Command> => import('./commands/config'),
  audit: (): Promise<Command> => import('./commands/audit'),
  proof: (): Promise<Command> => import('./commands/proof'),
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

/** Taken for a task, a misspelt command would spend tokens. A word that comes with options is meant as one. */
function refuseMisspeltCommand(word: string): void {
  const alike = Object.keys(COMMANDS).filter((name) => name[0] === word[0]);
  const likely = /^[a-z]+$/.test(word) && nearest(word, alike);
  if (likely)
    throw new UsageError(
      `There is no command ${word}. Did you mean ${likely}? If it is your task, write: run ${word}`,
    );
}

/** Runs a command line, and resolves to its exit code. */
export function main(args: string[]): Promise<number> {
  const [first = '', ...rest] = args;
  if (first === 'help' && rest.length <= 1 && rest.every(isCommand)) return main([...rest, '--help']);
  return reportingErrors(async () => {
    if (isCommand(first)) return (await COMMANDS[first]()).execute(rest);
    if (!rest.some((word) => word.startsWith('-'))) refuseMisspeltCommand(first);
    return (await COMMANDS.run()).execute(args);
  });
}
