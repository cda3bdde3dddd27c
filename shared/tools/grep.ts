import picomatch from 'picomatch';
import * as z from 'zod';
import { messageOf } from '../protocol/errors';
import { MAX_FILE_BYTES, tryLstat, tryRead } from '../workspace/files';
import { locate } from '../workspace/paths';
import { rename } from './arguments';
import { Hunks } from './hunks';
import { search } from './search';
import { decode, linesOf } from './text-file';
import { defineTool, ok } from './tool';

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

export const grepTool = defineTool({
  name: 'grep',
  aliases: ['Grep'],
  description: 'Find lines by regex; a leading (?i) ignores case. `glob` filters files. Skips ignored files.',
  schema: z.object({
    pattern: z.string(),
    path: z.string().optional(),
    glob: z.string().optional(),
    context: z.number().optional().describe('Lines around a match'),
    before: z.number().optional(),
    after: z.number().optional(),
  }),
  ignores: ['output_mode', '-n', '-o', 'head_limit', 'offset', 'type', 'multiline'],
  translate(fields) {
    rename(fields, 'include', 'glob');
    rename(fields, '-A', 'after');
    rename(fields, '-B', 'before');
    rename(fields, '-C', 'context');
    const { pattern } = fields;
    if (fields['-i'] === true && typeof pattern === 'string')
      fields.pattern = pattern.replace(/^(\(\?i\))?/, '(?i)');
    delete fields['-i'];
  },
  access: ({ path = '.' }) => ({ kind: 'read', path }),
  subject: ({ pattern }) => pattern,
  async run({ pattern, path = '.', glob, context: around = 0, before = around, after = around }, context) {
    const regex = compile(pattern);
    const wanted = glob ? picomatch(glob, { dot: true, basename: !glob.includes('/') }) : () => true;
    const hunks = new Hunks(context, before, after);
    const { listing } = hunks;
    const start = locate(context.workspace.root, path);
    let tooLarge = 0;
    let searched = 0;
    await search(path, context, (file) => {
      if (!wanted(file.subpath) && !wanted(file.path)) return true;
      searched++;
      const bytes = tryRead(file.absolute);
      if (!bytes && (tryLstat(file.absolute)?.size ?? 0) > MAX_FILE_BYTES) tooLarge++;
      // The long way to one file outside, such as kept output, would fill most of each line.
      const name = !start.inside && file.absolute === start.absolute ? undefined : file.path;
      return hunks.add(name, linesOf((bytes && decode(bytes))?.text ?? ''), regex);
    });
    if (hunks.isFull)
      return ok(
        listing.text(
          `More lines match. Narrow the pattern, path or glob${before + after > 0 ? ', or ask for less context' : ''}.`,
        ),
      );
    if (glob && searched === 0)
      return ok('No matches: no file name fits `glob`. Leave it out to search all files.');
    if (listing.lines.length === 0) listing.add('No matches.');
    return ok(
      listing.text(tooLarge > 0 && `Files over ${MAX_FILE_BYTES} bytes were not searched: ${tooLarge}.`),
    );
  },
});
