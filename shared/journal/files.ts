// A journal may be larger than the largest string, so it is only ever read in pieces.
import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { causeOf } from '../protocol/causes';
import { codeOf, UsageError } from '../protocol/errors';
import { parseJson } from '../protocol/json';

const CHUNK_BYTES = 32 * 1024;
const LINE_FEED = 0x0a;

export function* chunksOf(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** The last line is what follows the last line feed: empty, unless a write was cut short. */
export function* linesIn(chunks: Iterable<Buffer>): Generator<Buffer> {
  let parts: Buffer[] = [];
  for (let chunk of chunks) {
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      parts = [];
      chunk = chunk.subarray(end + 1);
    }
    parts.push(chunk);
  }
  yield Buffer.concat(parts);
}

export const linesOf = (path: string): Generator<Buffer> => linesIn(chunksOf(path));

/** The same lines, last first. */
export function* linesFromEnd(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    let parts: Buffer[] = [];
    for (let position = fstatSync(file).size; position > 0;) {
      let chunk = Buffer.alloc(Math.min(CHUNK_BYTES, position));
      position -= chunk.length;
      readSync(file, chunk, { position });
      for (let end = chunk.lastIndexOf(LINE_FEED); end !== -1; end = chunk.lastIndexOf(LINE_FEED)) {
        yield Buffer.concat([chunk.subarray(end + 1), ...parts]);
        parts = [];
        chunk = chunk.subarray(0, end);
      }
      parts.unshift(chunk);
    }
    yield Buffer.concat(parts);
  } finally {
    closeSync(file);
  }
}

/** By its first bytes, as another agent's transcript may be one huge line. */
export function isJournal(path: string): boolean {
  try {
    const [start = ''] = chunksOf(path);
    return /^\s*\{\s*"type"\s*:\s*"journal"/.test(start.toString());
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
}

/** Undefined for what is not JSON. Trimming drops a BOM and a carriage return. */
export const parseLine = (line: Buffer): unknown => parseJson(line.toString().trim());

/** The regular files of a folder that may not exist yet. */
export function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? entry.name : [],
    );
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw new UsageError(`Cannot read the folder ${folder}: ${causeOf(error)}.`);
  }
}
