import * as z from 'zod';
import { blobId } from '../workspace/contents';
import { locate } from '../workspace/paths';
import { editing, type FileEdit } from './file-edit';
import { withLineEndsOf } from './line-ends';
import { currentBytes, decode, encodeLike, linesOf, UTF8 } from './text-file';
import { defineTool, type ToolContext } from './tool';

const Args = z.object({ path: z.string(), content: z.string() });

function plan({ path, content }: z.infer<typeof Args>, context: ToolContext): FileEdit {
  if (path.endsWith('/')) throw new Error(`${path} names a folder. Give a file; its folders are created.`);
  const location = locate(context.workspace.root, path);
  const oldBytes = currentBytes(location, path, context);
  const old = oldBytes && decode(oldBytes);
  const encoding = old?.encoding ?? UTF8;
  const text = encoding.bom.length > 0 ? content.replace(/^\uFEFF/, '') : content;
  const after = withLineEndsOf(old?.text ?? '', text, undefined);
  const bytes = old ? encodeLike(old, after, path) : Buffer.from(after);
  const edit = { location, before: oldBytes && (old?.text ?? ''), after, known: blobId(bytes) };
  if (oldBytes?.equals(bytes)) {
    return { ...edit, bytes: undefined, summary: `${path} already has this content; nothing changed.` };
  }
  const seen = context.seen.get(location.relative);
  const { approved } = context;
  if (oldBytes && approved && approved.before !== edit.before)
    throw changedSince(path, 'this write was proposed');
  if (oldBytes && seen !== undefined && seen !== blobId(oldBytes))
    throw changedSince(path, 'you last saw it');
  const count = linesOf(after).length;
  const summary = `${oldBytes ? 'Replaced' : 'Created'} ${path} (${count} ${count === 1 ? 'line' : 'lines'}).`;
  return { ...edit, bytes, summary };
}

const changedSince = (path: string, when: string): Error =>
  new Error(
    `${path} has changed since ${when}, so nothing was written. ` +
      'Read all of it again with read_file and then keep those changes, or use edit_file.',
  );

export const writeFileTool = defineTool({
  name: 'write_file',
  aliases: ['Write'],
  description: 'Create or replace a whole file. Creates its folders.',
  schema: Args,
  ...editing(plan),
});
