// The one place where what a person saved or piped becomes text.
import { closeSync, openSync, readSync } from 'node:fs';
import { causeOf } from '../protocol/causes';
import { UsageError } from '../protocol/errors';

const MAX_BYTES = 1024 * 1024;

/** `TextDecoder` drops a byte order mark, but must be told the encoding that it stands for. */
const MARKED: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Unless `fatal`, bytes that are no text become U+FFFD. */
export function textOf(bytes: Buffer, options?: { fatal: boolean }): string {
  return new TextDecoder(MARKED[bytes.toString('hex', 0, 2)], options).decode(bytes).replace(/\r\n?/g, '\n');
}

function wholeText(bytes: Buffer, name: string): string {
  if (bytes.length > MAX_BYTES) throw new UsageError(`${name} is larger than the limit of 1 MiB.`);
  try {
    const text = textOf(bytes, { fatal: true });
    if (!text.includes('\0')) return text;
  } catch {
    // Refused below.
  }
  throw new UsageError(
    `${name} is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8.`,
  );
}

/** Reads no more than `limit` bytes, so that even an endless pipe or device ends. */
export function readStart(path: string, limit: number): Buffer {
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
  let bytes: Buffer;
  try {
    bytes = readStart(path, MAX_BYTES + 1);
  } catch (error) {
    throw new UsageError(`Cannot read the ${what} ${path}: ${causeOf(error)}.`);
  }
  return wholeText(bytes, `The ${what} ${path}`);
}

/** Stops just past the limit. */
async function bytesOf(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_BYTES) break;
  }
  return Buffer.concat(chunks);
}

export async function readTextStream(stream: AsyncIterable<Uint8Array>, name: string): Promise<string> {
  return wholeText(await bytesOf(stream), name);
}

/** For a log or a diff, in which a stray byte is no reason to refuse the rest. */
export async function readPipedText(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const bytes = await bytesOf(stream);
  const text = textOf(bytes);
  if (text.includes('\0'))
    throw new UsageError(
      'Standard input is binary, not text. Unpack it first, or give an image with --image.',
    );
  if (bytes.length > MAX_BYTES) {
    throw new UsageError(
      'Standard input is larger than the limit of 1 MiB. Pipe it through tail, or save it in the workspace and name the file in the task.',
    );
  }
  return text;
}

export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
