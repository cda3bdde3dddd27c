import { readPipedText, readTextFile, readTextStream } from '../../shared/config/text';
import { UsageError } from '../../shared/protocol/errors';
import { fenced } from '../../shared/views/fence';

const HOW = 'Give one in quotes, with --task-file FILE, or with - and standard input. See --help.';

export interface Task {
  text: string;
  hasReadInput: boolean;
}

function stated(text: string, whenEmpty: string): string {
  if (!text.trim()) throw new UsageError(whenEmpty);
  return text.trim();
}

/** Standard input is read only for `-`, or for want of a task: a CI job may never close it. Adds to `warnings`. */
export async function readTask(
  positionals: string[],
  file: string | undefined,
  warnings: string[],
): Promise<Task> {
  const dash = positionals.indexOf('-');
  const [word, extra] = positionals.filter((_, at) => at !== dash);
  if (extra !== undefined) {
    throw new UsageError(
      `Unexpected argument ${JSON.stringify(extra)}. Put the task in quotes, and also any value with a space or a *.`,
    );
  }
  if (word !== undefined && file !== undefined) throw new UsageError('Give a task or --task-file, not both.');
  const source = word ?? file;
  if (source === '-' && dash !== -1)
    throw new UsageError('Standard input can be read only once. Give one -.');
  if (source === undefined || source === '-') {
    if (source === undefined && dash === -1 && process.stdin.isTTY)
      throw new UsageError(`There is no task. ${HOW}`);
    const piped = await readTextStream(process.stdin, 'The task on standard input');
    return { text: stated(piped, `There is no task: standard input is empty. ${HOW}`), hasReadInput: true };
  }

  const text =
    file === undefined
      ? stated(source, `The task is empty. ${HOW}`)
      : stated(readTextFile(file, 'task file'), `The task file ${file} is empty.`);
  if (dash === -1) return { text, hasReadInput: file === '/dev/stdin' };
  const input = await readPipedText(process.stdin);
  if (input.trim())
    return {
      text: `${text}\n\nPiped in with this task:\n${fenced(input.replace(/\n+$/, ''))}`,
      hasReadInput: true,
    };
  warnings.push('Standard input is empty. To pipe what a command prints as errors, add 2>&1 to it.');
  return { text: `${text}\n\nThe input that was piped in with this task is empty.`, hasReadInput: true };
}
