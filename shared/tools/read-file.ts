import * as z from 'zod';
import { readRegular } from '../workspace/files';
import { asImage } from '../workspace/images';
import { locate } from '../workspace/paths';
import { Listing } from './listing';
import { linesOf, MAX_LINE_CHARACTERS, numbered, openText } from './text-file';
import { defineTool, failed, ok } from './tool';

const DEFAULT_LINES = 2000;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;

export const readFileTool = defineTool({
  name: 'read_file',
  aliases: ['Read'],
  description: 'Read a text file as numbered lines: `limit` lines from line `offset` (first is 1).',
  schema: z.object({ path: z.string(), offset: z.number().optional(), limit: z.number().optional() }),
  access: ({ path }) => ({ kind: 'read', path }),
  subject: ({ path }) => path,
  run({ path, offset = 1, limit = DEFAULT_LINES }, context) {
    if (offset < 0) return failed('offset is a line number, counted from 1.');
    if (limit < 1) return failed('limit must be at least 1.');
    if (context.takesImages && IMAGE_NAME.test(path)) {
      const bytes = readRegular(locate(context.workspace.root, path).absolute, path);
      const image = bytes && asImage(bytes, path);
      if (image) return { ...ok(`${path} is an image of ${bytes.length} bytes.`), images: [image] };
    }
    const lines = linesOf(openText(path, context).text);
    if (lines.length === 0) return ok(`[${path} is empty]`);
    const first = Math.max(Math.floor(offset) - 1, 0);
    if (first >= lines.length) {
      return failed(`offset ${offset} is past the end: the last line of ${path} is ${lines.length}.`);
    }
    const listing = new Listing(context.outputLimit, Math.floor(limit));
    const width = Math.min(MAX_LINE_CHARACTERS, Math.floor(context.outputLimit / 2));
    lines.slice(first).every((line, index) => listing.add(numbered(line, first + index, width)));
    const last = first + listing.lines.length;
    return ok(
      listing.text(
        listing.overflowed && `Lines ${first + 1}-${last} of ${lines.length}. Go on with offset ${last + 1}.`,
      ),
    );
  },
});
