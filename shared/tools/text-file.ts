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

/** Reads a text file that must exist. */
export function openText(path: string, { workspace }: ToolContext): TextFile & { location: Location } {
  const location = locate(workspace.root, path);
  const bytes = readRegular(location.absolute, path);
  if (!bytes) throw new Error(`${path}: no such file. Find files with glob; create one with write_file.`);
  const file = decode(bytes);
  if (!file) throw new Error(`${path} is a binary file of ${bytes.length} bytes, not text.`);
  return { ...file, location };
}

export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** A slice that leaves no half of a surrogate pair at its edges, which a provider would reject. */
export const sliceWhole = (text: string, start: number, end: number): string =>
  text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');

/** A line as read_file shows it, `index` counted from 0. */
export function numbered(line: string, index: number, width: number): string {
  const cut = `${sliceWhole(line, 0, width)} [line cut: ${line.length} characters in all; see the rest with a command]`;
  return `${index + 1}\t${line.length > width ? cut : line}`;
}
