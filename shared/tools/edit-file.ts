import * as z from 'zod';
import { blobId } from '../workspace/contents';
import { REDACTED } from '../workspace/secrets';
import { lineEndsBefore } from './changed-part';
import { editing, type FileEdit } from './file-edit';
import { usualLineEnd, withLineEndsOf, withoutCr } from './line-ends';
import { MASK_ADVICE } from './masks';
import { explainMiss } from './near-miss';
import { encodeLike, isOpaque, openText } from './text-file';
import { defineTool, type ToolContext } from './tool';

const MAX_LINE_NUMBERS = 10;

const Args = z.object({
  path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

function plan(args: z.infer<typeof Args>, context: ToolContext): FileEdit {
  const { path } = args;
  const file = openText(path, context);
  const { text: before, location } = file;
  const [plain, wanted] = [withoutCr(before), withoutCr(args.old_string)];
  if (wanted === withoutCr(args.new_string)) {
    throw new Error('old_string and new_string are the same, so this edit would change nothing.');
  }
  if (wanted === '' && plain !== '') {
    throw new Error('old_string is empty. Give the text to replace, or replace the file with write_file.');
  }
  // Without replace_all, matches that overlap are as ambiguous as any others.
  const starts = wanted === '' ? [0] : find(plain, wanted, args.replace_all ? wanted.length : 1);
  if (starts.length === 0) {
    if (wanted.includes(REDACTED) && context.redact(plain) !== plain)
      throw new Error(`old_string was not found in ${path}. ${MASK_ADVICE}`);
    throw new Error(
      `old_string was not found in ${path}. ${explainMiss(plain, wanted, context.outputLimit)}`,
    );
  }
  const where = describe(plain, starts);
  if (starts.length > 1 && !args.replace_all) {
    throw new Error(
      `old_string matches ${starts.length} times in ${path}, at ${where}. ` +
        'Include neighbouring lines to make it unique, or set replace_all.',
    );
  }
  if (isOpaque(file) && starts.some((at) => maySplit(plain, at) || maySplit(plain, at + wanted.length))) {
    throw new Error(
      `${path} is not UTF-8, and old_string may start or end inside a character. Extend it to a space or a whole line.`,
    );
  }
  const after = replaceAt(before, starts, wanted.length, args.new_string);
  const bytes = encodeLike(file, after, path);
  // An edit shows the model nothing of what others have changed elsewhere in the file.
  const seen = context.seen.get(location.relative);
  const known = seen !== undefined && seen === blobId(file.bytes) ? blobId(bytes) : undefined;
  return { location, before, after, bytes, known, summary: `Edited ${path} at ${where}.` };
}

/** In Shift JIS, GBK and Big5, a character's second byte can look like ASCII from `@` up. */
const maySplit = (text: string, at: number): boolean =>
  text.charCodeAt(at - 1) > 0x7f && text.charCodeAt(at) >= 0x40;

function find(text: string, wanted: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + step)) starts.push(at);
  return starts;
}

function describe(text: string, starts: number[]): string {
  const numbers = starts.slice(0, MAX_LINE_NUMBERS).map((start) => lineEndsBefore(text, start) + 1);
  const lines = [...new Set(numbers)];
  const more = starts.length > numbers.length ? ' and further on' : '';
  return `${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')}${more}`;
}

/** `starts` and `length` count each CRLF of `text` as one character. */
function replaceAt(text: string, starts: number[], length: number, replacement: string): string {
  let position = 0;
  let counted = 0;
  const hasCr = text.includes('\r\n');
  const takeUpTo = (target: number): string => {
    const from = position;
    if (!hasCr) position = counted = target;
    for (; counted < target; counted++) position += text.startsWith('\r\n', position) ? 2 : 1;
    return text.slice(from, position);
  };
  const usual = usualLineEnd(text);
  let lineEnd = -1;
  const pieces = starts.map((start) => {
    const kept = takeUpTo(start);
    const old = takeUpTo(start + length);
    if (lineEnd < position) lineEnd = (text.indexOf('\n', position) + 1 || Infinity) - 1;
    const own = text[lineEnd - 1] === '\r' ? '\r\n' : '\n';
    return kept + withLineEndsOf(old, replacement, lineEnd === Infinity ? usual : own);
  });
  return pieces.join('') + text.slice(position);
}

export const editFileTool = defineTool({
  name: 'edit_file',
  aliases: ['Edit'],
  description: 'Replace exact text (without line numbers) in a file. It must match once, unless replace_all.',
  schema: Args,
  ...editing(plan),
});
