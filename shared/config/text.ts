// The one place where what a person saved or piped becomes text.
import { closeSync, openSync, readSync } from 'node:fs';
import { causeOf } from '../protocol/causes';
import { UsageError } from '../protocol/errors';

const MAX_BYTES = 1024 * 1024;

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

export const textOf = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n');

function decode(bytes: Uint8Array, name: string): string {
  if (bytes.length > MAX_BYTES) throw new UsageError(`${name} is larger than the limit of 1 MiB.`);
  const notText = `${name} is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8.`;
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(notText);
  }
  if (text.includes('\0')) throw new UsageError(notText);
  return text.replace(/\r\n?/g, '\n');
}

/** Reads no more than `limit` bytes, so that even an endless pipe or device ends. */
export function readStart(path: string, limit: number): Uint8Array {
  const buffer = Buffer.allocUnsafe(limit);
  const file = openSync(path, 'r');
  try {
    let length = 0;
    for (let count = -1; count !== 0 && length < buffer.length; length += count) {
      count = readSync(file, buffer, length, buffer.length - length, null);
    }
    return buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** `what` is the file's role, such as `task file`. */
export function readTextFile(path: string, what: string): string {
  let bytes: Uint8Array;
  try {
    bytes = readStart(path, MAX_BYTES + 1);
  } catch (error) {
    throw new UsageError(`Cannot read the ${what} ${path}: ${causeOf(error)}.`);
  }
  return decode(bytes, `The ${what} ${path}`);
}

export async function readTextStream(stream: AsyncIterable<Uint8Array>, name: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_BYTES) break;
  }
  return decode(Buffer.concat(chunks), name);
}

export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
