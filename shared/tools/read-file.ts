import * as z from 'zod';
import type { Outcome } from '../protocol/outcome';
import { blobId } from '../workspace/contents';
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
  ignores: ['pages', 'allow_large'],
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
    const { text, location, bytes } = openText(path, context);
    const lines = linesOf(text);
    const showing = (first: number, last: number, shown: string): Outcome => ({
      ...ok(shown),
      seen: [{ path: location.relative, hash: blobId(bytes), lines: { first, last, total: lines.length } }],
    });
    if (lines.length === 0) return showing(1, 0, `[${path} is empty]`);
    const first = Math.max(Math.floor(offset) - 1, 0);
    if (first >= lines.length) {
      return failed(`offset ${offset} is past the end: the last line of ${path} is ${lines.length}.`);
    }
    const listing = new Listing(context.outputLimit, Math.floor(limit));
    const width = Math.min(MAX_LINE_CHARACTERS, Math.floor(context.outputLimit / 2));
    // Masked first, since a cut could leave half of a secret.
    const safe = (line: string): string => (line.length > width ? context.redact(line) : line);
    lines.slice(first).every((line, index) => listing.add(numbered(safe(line), first + index, width)));
    const last = first + listing.lines.length;
    return showing(
      first + 1,
      last,
      listing.text(
        listing.overflowed && `Lines ${first + 1}-${last} of ${lines.length}. Go on with offset ${last + 1}.`,
      ),
    );
  },
});
