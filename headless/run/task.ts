import { readTextFile, readTextStream } from '../../shared/config/text';
import { UsageError } from '../../shared/protocol/errors';

const HOW = 'Give one in quotes, with --task-file FILE, or with - and standard input. See --help.';

function stated(text: string, whenEmpty: string): string {
  if (!text.trim()) throw new UsageError(whenEmpty);
  return text.trim();
}

/** Standard input is left alone whenever the task is elsewhere: a CI job may never close it. */
export async function readTask(positionals: string[], file: string | undefined): Promise<string> {
  const [word, extra] = positionals;
  if (extra !== undefined) {
    throw new UsageError(
      `Unexpected argument ${JSON.stringify(extra)}. Put the task in quotes, and also any value with a space or a *.`,
    );
  }
  if (word !== undefined && file !== undefined) throw new UsageError('Give a task or --task-file, not both.');
  if (file !== undefined && file !== '-')
    return stated(readTextFile(file, 'task file'), `The task file ${file} is empty.`);
  if (word !== undefined && word !== '-') return stated(word, `The task is empty. ${HOW}`);
  if ((word ?? file) === undefined && process.stdin.isTTY) throw new UsageError(`There is no task. ${HOW}`);
  const piped = await readTextStream(process.stdin, 'The task on standard input');
  return stated(piped, `There is no task: standard input is empty. ${HOW}`);
}
