import { isUtf8 } from 'node:buffer';
import { readRegular } from '../workspace/files';
import { locate, type Location } from '../workspace/paths';
import type { ToolContext } from './tool';

/** The most of one line that a result shows. */
export const MAX_LINE_CHARACTERS = 2000;
/** As in git, a NUL this near the start makes a file binary. */
const BINARY_PROBE_BYTES = 8000;

export interface Encoding {
  bom: Buffer;
  decode: (bytes: Buffer) => string;
  /** Undefined for text that this encoding cannot hold. */
  encode: (text: string) => Buffer | undefined;
}

export const UTF8: Encoding = {
  bom: Buffer.alloc(0),
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
};
/** For all that is not UTF-8: each byte is one character, so whatever an edit leaves alone survives. */
const BYTES: Encoding = {
  bom: Buffer.alloc(0),
  decode: (bytes) => bytes.toString('latin1'),
  encode: (text) => (/[\u0100-\uffff]/.test(text) ? undefined : Buffer.from(text, 'latin1')),
};
const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);
const UTF16: Encoding[] = [
  {
    bom: Buffer.from([0xff, 0xfe]),
    decode: (bytes) => bytes.toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le'),
  },
  {
    bom: Buffer.from([0xfe, 0xff]),
    decode: (bytes) => Buffer.from(bytes).swap16().toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
];

export interface TextFile {
  /** Without the BOM, with its own line ends. */
  text: string;
  encoding: Encoding;
}

/** Undefined for a binary file. */
export function decode(bytes: Buffer): TextFile | undefined {
  const startsWith = (bom: Buffer): boolean => bytes.subarray(0, bom.length).equals(bom);
  const wide = bytes.length % 2 === 0 ? UTF16.find(({ bom }) => startsWith(bom)) : undefined;
  const narrow = isUtf8(bytes) ? UTF8 : BYTES;
  const encoding = wide ?? (startsWith(UTF8_BOM) ? { ...narrow, bom: UTF8_BOM } : narrow);
  const text = encoding.decode(bytes.subarray(encoding.bom.length));
  return text.slice(0, BINARY_PROBE_BYTES).includes('\0') ? undefined : { text, encoding };
}

export function encode({ text, encoding }: TextFile): Buffer | undefined {
  const bytes = encoding.encode(text);
  return bytes && Buffer.concat([encoding.bom, bytes]);
}

/** A file's bytes as the person has it: with what they have typed and not saved. */
export function currentBytes({ absolute }: Location, path: string, context: ToolContext): Buffer | undefined {
  const saved = readRegular(absolute, path);
  const text = context.unsavedText(absolute);
  if (text === undefined) return saved;
  return encode({ text, encoding: (saved && decode(saved)?.encoding) ?? UTF8 }) ?? saved;
}

/** Whether we know only the file's bytes, and not which characters they stand for. */
export const isOpaque = ({ encoding }: TextFile): boolean => encoding.decode === BYTES.decode;

/** The bytes of `old` with `text` in it. Where its encoding is unknown, only ASCII and its own words are safe. */
export function encodeLike(old: TextFile, text: string, path: string): Buffer {
  const beyondAscii = (each: string): string[] => each.match(/[\u0080-\uffff]+/g) ?? [];
  const own = isOpaque(old) && new Set(beyondAscii(old.text));
  const bytes = encode({ text, encoding: old.encoding });
  if (bytes && (!own || beyondAscii(text).every((word) => own.has(word)))) return bytes;
  throw new Error(
    `${path} is not UTF-8 and its encoding is unknown, so new characters beyond ASCII would garble it. ` +
      'Keep to ASCII with edit_file, or write through a command that knows the encoding, such as iconv.',
  );
}

/** Reads a text file that must exist. */
export function openText(
  path: string,
  context: ToolContext,
): TextFile & { location: Location; bytes: Buffer } {
  const location = locate(context.workspace.root, path);
  const bytes = currentBytes(location, path, context);
  if (!bytes) throw new Error(`${path}: no such file. Find files with glob; create one with write_file.`);
  const file = decode(bytes);
  if (!file) throw new Error(`${path} is a binary file of ${bytes.length} bytes, not text.`);
  return { ...file, location, bytes };
}

export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** A slice that leaves no half of a surrogate pair at its edges, which a provider would reject. */
export const sliceWhole = (text: string, start: number, end: number): string =>
  text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');

/** The end of a line that `numbered` has cut. */
export const CUT_LINE = /(?<=.{100}) \[line cut: \d+ characters in all/;

/** A line as read_file shows it, `index` counted from 0. */
export function numbered(line: string, index: number, width: number): string {
  const cut = `${sliceWhole(line, 0, width)} [line cut: ${line.length} characters in all; see the rest with a command]`;
  return `${index + 1}\t${line.length > width ? cut : line}`;
}
