// The model is shown a mask for each secret. These checks keep it from writing the mask back.
import { resolve } from 'node:path';
import { tryRead } from '../workspace/files';
import { REDACTED } from '../workspace/secrets';
import { decode, linesOf } from './text-file';
import type { ToolContext } from './tool';

const WRITTEN_FILE = /(?:>\|?|\btee\s+(?:-\S+\s+)*)\s*(?:"([^"]+)"|'([^']+)'|([^\s;|&<>]+))/g;
const EDITS_IN_PLACE = /\b(sed|perl)\b.*\s-(\w*i|-in-place)/;

export const MASK_ADVICE =
  `${REDACTED} is only how a secret is shown to you; the file holds the real value. ` +
  'Use edit_file on text beside the secret, or copy it with a command such as cp.';

export const wordsOf = (command: string): string[] => [...new Set(command.match(/[^\s'"`;|&<>()=,]+/g))];

const masksIn = (text: string): number => text.split(REDACTED).length - 1;
const secretsIn = (text: string, { redact }: ToolContext): number => masksIn(redact(text)) - masksIn(text);

function textOf(path: string, { workspace }: ToolContext): string {
  const bytes = tryRead(resolve(workspace.root, path));
  return (bytes && decode(bytes)?.text) ?? '';
}

/** The lines of `text` that hold a secret, as the model is shown them. A mask alone tells nothing. */
function maskedLines(text: string, { redact }: ToolContext): string[] {
  const real = new Set(linesOf(text));
  return linesOf(redact(text))
    .filter((line) => !real.has(line) && /\w/.test(line.replaceAll(REDACTED, '')))
    .map((line) => line.trim());
}

const maskedLinesSeen = (context: ToolContext): string[] =>
  [...context.seen.keys()].flatMap((path) => maskedLines(textOf(path, context), context));

/** Whether a mask takes a secret's place, in its own file or in a copy of its line. */
export function writesMask(before: string, after: string, context: ToolContext): boolean {
  if (!after.includes(REDACTED)) return false;
  if (masksIn(after) > masksIn(before) && secretsIn(after, context) < secretsIn(before, context)) return true;
  const masked = new Set([...maskedLines(before, context), ...maskedLinesSeen(context)]);
  const old = new Set(linesOf(before));
  return linesOf(after).some((line) => !old.has(line) && masked.has(line.trim()));
}

/** The same for a command, as far as its text tells. */
export function commandWritesMask(command: string, context: ToolContext): boolean {
  if (!command.includes(REDACTED)) return false;
  const targets = EDITS_IN_PLACE.test(command)
    ? wordsOf(command)
    : [...command.matchAll(WRITTEN_FILE)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  return (
    targets.some((path) => secretsIn(textOf(path, context), context) > 0) ||
    maskedLinesSeen(context).some((line) => command.includes(line))
  );
}
