// Git's patch format. Strings here are latin1, a character for a byte, so that any encoding comes through.
import { deflateSync } from 'node:zlib';
import { structuredPatch } from 'diff';
import { UNKNOWN_CONTENT } from '../../shared/protocol/changes';
import { blobId } from '../../shared/workspace/contents';

export const MODES = { plain: '100644', executable: '100755', link: '120000' };

export interface FileState {
  mode: string;
  content: Buffer;
}

const CONTEXT_LINES = 3;
/** A comparison that takes longer gives way to the whole file. */
const DIFF_TIMEOUT_MS = 1000;
const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
/** A line of a binary patch starts with the letter for its number of bytes. */
const LENGTHS = BASE85.slice(10, 62);
const NOTHING = Buffer.alloc(0);

function quoted(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  const escaped = bytes.replace(
    /[^ -~]|["\\]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes && !name.includes(' ') ? name : `"${escaped}"`;
}

function base85(bytes: Buffer): string {
  const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
  let text = '';
  for (let at = 0; at < padded.length; at += 4) {
    const word = padded.readUInt32BE(at);
    for (let power = 4; power >= 0; power--) text += BASE85.charAt(Math.floor(word / 85 ** power) % 85);
  }
  return text;
}

function literal(content: Buffer): string {
  const packed = deflateSync(content);
  let text = `literal ${content.length}\n`;
  for (let at = 0; at < packed.length; at += LENGTHS.length) {
    const bytes = packed.subarray(at, at + LENGTHS.length);
    text += `${LENGTHS.charAt(bytes.length - 1)}${base85(bytes)}\n`;
  }
  return `${text}\n`;
}

/** Undefined for a binary file, or one that takes too long to compare. */
export function textHunks(old: Buffer, now: Buffer): string | undefined {
  if (old.includes(0) || now.includes(0)) return undefined;
  const options = { context: CONTEXT_LINES, timeout: DIFF_TIMEOUT_MS };
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return structuredPatch('', '', old.toString('latin1'), now.toString('latin1'), '', '', options)
    ?.hunks.map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join('\n')}\n`,
    )
    .join('');
}

const heading = (path: string): string => `diff --git ${quoted(`a/${path}`)} ${quoted(`b/${path}`)}\n`;

export const modePatch = (path: string, old: string, now: string): string =>
  old === now ? heading(path) : `${heading(path)}old mode ${old}\nnew mode ${now}\n`;

/** `undefined` is a file that does not exist. */
export function filePatch(path: string, old: FileState | undefined, now: FileState | undefined): string {
  let head: string;
  if (old && now) {
    if ((old.mode === MODES.link) !== (now.mode === MODES.link))
      return filePatch(path, old, undefined) + filePatch(path, undefined, now);
    head = modePatch(path, old.mode, now.mode);
    if (old.content.equals(now.content)) return old.mode === now.mode ? '' : head;
  } else if (old) head = `${heading(path)}deleted file mode ${old.mode}\n`;
  else if (now) head = `${heading(path)}new file mode ${now.mode}\n`;
  else return '';

  const id = (state: FileState | undefined): string => (state ? blobId(state.content) : UNKNOWN_CONTENT);
  head += `index ${id(old)}..${id(now)}${old && old.mode === now?.mode ? ` ${old.mode}` : ''}\n`;
  const [before, after] = [old?.content ?? NOTHING, now?.content ?? NOTHING];
  const hunks = textHunks(before, after);
  if (hunks === undefined) return `${head}GIT binary patch\n${literal(after)}${literal(before)}`;
  if (hunks === '') return head;
  return `${head}--- ${old ? quoted(`a/${path}`) : '/dev/null'}\n+++ ${now ? quoted(`b/${path}`) : '/dev/null'}\n${hunks}`;
}
