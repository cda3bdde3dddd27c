import { isAbsolute, posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { Listing } from './listing';
import { search } from './search';
import { defineTool, failed, ok } from './tool';

const MAX_FILES = 500;

const Args = z.object({ pattern: z.string(), path: z.string().optional() });

/** A pattern that starts outside `path` names its own folder, which is then what the policy must judge. */
function split({ pattern, path = '.' }: z.infer<typeof Args>): { folder: string; glob: string } {
  if (!isAbsolute(pattern) && !pattern.startsWith('../')) return { folder: path, glob: pattern };
  const { base, glob } = picomatch.scan(pattern);
  const folder = isAbsolute(pattern) ? base : `${path || '.'}/${base}`;
  return { folder, glob: glob || '**' };
}

export const globTool = defineTool({
  name: 'glob',
  aliases: ['Glob'],
  description: 'List the files under `path` that match a pattern such as **/*.ts. Skips ignored files.',
  schema: Args,
  access: (args) => ({ kind: 'read', path: split(args).folder }),
  subject: ({ pattern }) => pattern,
  async run(args, context) {
    const { folder, glob } = split(args);
    if (glob === '') return failed('pattern is empty. Use ** for all files.');
    const matches = picomatch(glob, { dot: true });
    const listing = new Listing(context.outputLimit, MAX_FILES);
    let deeper: string | undefined;
    await search(folder, context, ({ path, subpath }) => {
      // Models write the pattern from the folder or from the workspace.
      if (matches(subpath) || matches(path)) return listing.add(path);
      if (deeper === undefined && matches(posix.basename(path))) deeper = path;
      return true;
    });
    if (listing.lines.length === 0) {
      return ok(`No files match.${deeper ? ` Start the pattern with **/ to find ${deeper}.` : ''}`);
    }
    return ok(listing.text(listing.overflowed && 'More files match. Narrow the pattern or the path.'));
  },
});
