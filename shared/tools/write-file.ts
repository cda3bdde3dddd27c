import * as z from 'zod';
import { readRegular } from '../workspace/files';
import { locate } from '../workspace/paths';
import { editing, type FileEdit } from './file-edit';
import { withLineEndsOf } from './line-ends';
import { decode, encode, linesOf, UTF8 } from './text-file';
import { defineTool, type ToolContext } from './tool';

const Args = z.object({ path: z.string(), content: z.string() });

function plan({ path, content }: z.infer<typeof Args>, { workspace }: ToolContext): FileEdit {
  if (path.endsWith('/')) throw new Error(`${path} names a folder. Give a file; its folders are created.`);
  const location = locate(workspace.root, path);
  const oldBytes = readRegular(location.absolute, path);
  const old = oldBytes && decode(oldBytes);
  const encoding = old?.encoding ?? UTF8;
  const text = encoding.bom.length > 0 ? content.replace(/^\uFEFF/, '') : content;
  const after = withLineEndsOf(old?.text ?? '', text, undefined);
  // No old byte stays, so text that the old encoding cannot hold is safe as UTF-8.
  const bytes = encode({ text: after, encoding }) ?? Buffer.from(after);
  const edit = { location, before: oldBytes && (old?.text ?? ''), after };
  if (oldBytes?.equals(bytes)) {
    return { ...edit, bytes: undefined, summary: `${path} already has this content; nothing changed.` };
  }
  const count = linesOf(after).length;
  const summary = `${oldBytes ? 'Replaced' : 'Created'} ${path} (${count} ${count === 1 ? 'line' : 'lines'}).`;
  return { ...edit, bytes, summary };
}

export const writeFileTool = defineTool({
  name: 'write_file',
  aliases: ['Write'],
  description: 'Create or replace a whole file. Creates its folders.',
  schema: Args,
  ...editing(plan),
});
