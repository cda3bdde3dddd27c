import picomatch from 'picomatch';
import * as z from 'zod';
import { messageOf } from '../protocol/errors';
import { MAX_FILE_BYTES, tryLstat, tryRead } from '../workspace/files';
import { rename } from './arguments';
import { Listing } from './listing';
import { search } from './search';
import { decode, linesOf, sliceWhole } from './text-file';
import { defineTool, ok } from './tool';

const MAX_MATCHES = 200;
const MAX_EXCERPT_CHARACTERS = 300;

function compile(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, '');
  // Unicode mode rejects harmless escapes such as \-, so it is on only where it is needed.
  const flags = (source === pattern ? '' : 'i') + (/\\[pPu]\{/.test(source) ? 'u' : '');
  try {
    return new RegExp(source, flags);
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1) ?? '';
    throw new Error(`Invalid regular expression: ${cause}. Put \\ before a literal ( [ { * + or ?.`, {
      cause: error,
    });
  }
}

function excerpt(line: string, at: number): string {
  if (line.length <= MAX_EXCERPT_CHARACTERS) return line;
  const start = Math.max(at - MAX_EXCERPT_CHARACTERS / 3, 0);
  const end = start + MAX_EXCERPT_CHARACTERS;
  return `${start > 0 ? '…' : ''}${sliceWhole(line, start, end)}${end < line.length ? '…' : ''}`;
}

export const grepTool = defineTool({
  name: 'grep',
  aliases: ['Grep'],
  description: 'Find lines by regex; a leading (?i) ignores case. `glob` filters files. Skips ignored files.',
  schema: z.object({ pattern: z.string(), path: z.string().optional(), glob: z.string().optional() }),
  ignores: [
    'output_mode',
    '-n',
    '-o',
    '-A',
    '-B',
    '-C',
    'context',
    'head_limit',
    'offset',
    'type',
    'multiline',
  ],
  translate(fields) {
    rename(fields, 'include', 'glob');
    const { pattern } = fields;
    if (fields['-i'] === true && typeof pattern === 'string')
      fields.pattern = pattern.replace(/^(\(\?i\))?/, '(?i)');
    delete fields['-i'];
  },
  access: ({ path = '.' }) => ({ kind: 'read', path }),
  subject: ({ pattern }) => pattern,
  async run({ pattern, path = '.', glob }, context) {
    const regex = compile(pattern);
    const wanted = glob ? picomatch(glob, { dot: true, basename: !glob.includes('/') }) : () => true;
    const listing = new Listing(context.outputLimit, MAX_MATCHES);
    let tooLarge = 0;
    let searched = 0;
    await search(path, context, (file) => {
      if (!wanted(file.subpath) && !wanted(file.path)) return true;
      searched++;
      const bytes = tryRead(file.absolute);
      if (!bytes && (tryLstat(file.absolute)?.size ?? 0) > MAX_FILE_BYTES) tooLarge++;
      return linesOf((bytes && decode(bytes))?.text ?? '').every((line, index) => {
        const at = line.search(regex);
        return at === -1 || listing.add(`${file.path}:${index + 1}:${excerpt(line, at)}`);
      });
    });
    if (listing.overflowed) return ok(listing.text('More lines match. Narrow the pattern, path or glob.'));
    if (glob && searched === 0)
      return ok('No matches: no file name fits `glob`. Leave it out to search all files.');
    if (listing.lines.length === 0) listing.add('No matches.');
    return ok(
      listing.text(tooLarge > 0 && `Files over ${MAX_FILE_BYTES} bytes were not searched: ${tooLarge}.`),
    );
  },
});
