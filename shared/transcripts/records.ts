// From the bytes of a file to its JSON values.
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import type { Decompress } from 'fzstd';
import { parse, type ParseError } from 'jsonc-parser';
import { messageOf } from '../protocol/errors';
import type { JsonRecord } from './format';

/** Of one line, or of one document. */
const MAX_RECORD_CHARS = 128_000_000;
/** Up to this, a record may have been edited by hand, and is worth a slower parser. */
const MAX_EDITED_CHARS = 1_000_000;
const MARK_BYTES = 2;
/** Four bytes of Zstandard can stand for 128 KiB, so it is fed in sips. */
const ZSTD_SIP = 2048;
const NOT_JSON = 'not valid JSON';

export interface Damage {
  line: number;
  problem: string;
}

type Entry = JsonRecord | Damage;
type Bytes = AsyncIterable<Buffer>;

/** The compressed data ends early or is corrupt. What came before it is good. */
class BrokenStream extends Error {}

/** A pipe may deliver less at first than it takes to tell an encoding. */
async function* withWholeMark(bytes: Bytes): Bytes {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of bytes) {
    const data: Buffer = head?.length ? Buffer.concat([head, chunk]) : chunk;
    head = head && data.length < MARK_BYTES ? data : undefined;
    if (!head) yield data;
  }
  if (head) yield head;
}

const markOf = (bytes: Buffer): string => bytes.toString('hex', 0, MARK_BYTES);

/** Fed by hand, since a failing pipeline drops what it has inflated but not yet delivered. */
async function* inflated(bytes: Bytes): Bytes {
  const gunzip = createGunzip({ chunkSize: 1 << 16 });
  const ready: Buffer[] = [];
  let failure: Error | undefined;
  let wake = (): void => undefined;
  gunzip.on('data', (data: Buffer) => ready.push(data));
  gunzip.on('error', (error) => (failure = error)).on('close', () => wake());
  async function* feed(chunk?: Buffer): Bytes {
    if (!gunzip.destroyed) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (chunk) gunzip.write(chunk, (error) => error ?? resolve());
        else gunzip.end();
      });
    }
    yield* ready.splice(0);
    if (failure) throw new BrokenStream(`the gzip data breaks off (${failure.message})`);
  }
  let isGzip: boolean | undefined;
  try {
    for await (const chunk of withWholeMark(bytes)) {
      isGzip ??= markOf(chunk) === '1f8b';
      if (isGzip) yield* feed(chunk);
      else yield chunk;
    }
    if (isGzip) yield* feed();
  } finally {
    gunzip.destroy();
  }
}

async function* unzstd(bytes: Bytes): Bytes {
  const ready: Buffer[] = [];
  let stream: Decompress | undefined;
  let isZstd: boolean | undefined;
  function* feed(sip: Buffer, isLast = false): Generator<Buffer> {
    try {
      stream?.push(sip, isLast);
    } catch (error) {
      throw new BrokenStream(`the Zstandard data breaks off (${messageOf(error)})`);
    } finally {
      yield* ready.splice(0);
    }
  }
  for await (const chunk of withWholeMark(bytes)) {
    isZstd ??= markOf(chunk) === '28b5';
    if (!isZstd) yield chunk;
    else {
      stream ??= new (await import('fzstd')).Decompress((data) => ready.push(Buffer.from(data)));
      for (let at = 0; at < chunk.length; at += ZSTD_SIP) yield* feed(chunk.subarray(at, at + ZSTD_SIP));
    }
  }
  yield* feed(Buffer.alloc(0), true);
}

function decoderFor(head: Buffer): (chunk: Buffer) => string {
  const mark = markOf(head);
  if (mark === 'feff' || mark === 'fffe') {
    const wide = new TextDecoder(mark === 'feff' ? 'utf-16be' : 'utf-16le');
    return (chunk) => wide.decode(chunk, { stream: true });
  }
  const narrow = new StringDecoder('utf8');
  return (chunk) => narrow.write(chunk);
}

/** Allows comments and trailing commas. No parser's own message is shown, since it would quote the file. */
function parsedLeniently(text: string, line: number): Entry {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors.length === 0) return { line, value };
  } catch {
    // It is nested too deeply.
  }
  return { line: line + text.slice(0, errors[0]?.offset ?? 0).split('\n').length - 1, problem: NOT_JSON };
}

function parsed(text: string, line: number): Entry {
  try {
    return { line, value: JSON.parse(text) as unknown };
  } catch {
    return text.length > MAX_EDITED_CHARS ? { line, problem: NOT_JSON } : parsedLeniently(text, line);
  }
}

const isWholeObject = (text: string): boolean =>
  text.startsWith('{') && text.trimEnd().endsWith('}') && 'value' in parsed(text, 0);

/** Reads JSON Lines. If the first line is no JSON, lines are held until they prove to be one document or not. */
class Splitter {
  line = 1;
  private partial = '';
  private isTooLong = false;
  private isLines = false;
  private held: string[] = [];
  private heldChars = 0;
  private followsObject = false;

  constructor(private readonly limit: number) {}

  *push(text: string): Generator<Entry> {
    for (let start = 0; ;) {
      const end = text.indexOf('\n', start);
      if (!this.isTooLong) this.partial += text.slice(start, end < 0 ? undefined : end);
      if (this.heldChars + this.partial.length > this.limit) yield this.overflow();
      if (end < 0) return;
      yield* this.endLine();
      this.line++;
      start = end + 1;
    }
  }

  *end(): Generator<Entry> {
    yield* this.endLine();
    if (this.heldChars === 0) return;
    const whole = parsed(this.held.join('\n'), 1);
    if ('value' in whole || !this.held.some(isWholeObject)) yield whole;
    else yield* this.release();
  }

  private overflow(): Damage {
    const line = this.heldChars > 0 ? 1 : this.line;
    this.isTooLong = this.isLines = true;
    this.partial = '';
    this.held = [];
    this.heldChars = 0;
    return { line, problem: `longer than the limit of ${this.limit.toLocaleString('en')} characters` };
  }

  private *endLine(): Generator<Entry> {
    // Files that were joined have a byte order mark each.
    const text = this.partial.startsWith('\uFEFF') ? this.partial.slice(1) : this.partial;
    this.partial = '';
    this.isTooLong = false;
    const isBlank = !/\S/.test(text);
    if (this.isLines || (this.heldChars === 0 && !isBlank)) {
      if (isBlank) return;
      const entry = parsed(text, this.line);
      this.isLines ||= 'value' in entry;
      if (this.isLines) {
        yield entry;
        return;
      }
    }
    this.held.push(text);
    if (isBlank) return;
    this.heldChars += text.length;
    // No document has two objects in a row without a comma.
    const isObject = isWholeObject(text);
    if (isObject && this.followsObject) yield* this.release();
    this.followsObject = isObject;
  }

  private *release(): Generator<Entry> {
    this.isLines = true;
    this.heldChars = 0;
    for (const [index, text] of this.held.splice(0).entries()) if (text.trim()) yield parsed(text, index + 1);
  }
}

/** A file's values and damaged lines in order, in groups: a promise for each line would cost more than parsing it. */
export async function* readRecords(bytes: Bytes, limit = MAX_RECORD_CHARS): AsyncGenerator<Iterable<Entry>> {
  const splitter = new Splitter(limit);
  let decode: ((chunk: Buffer) => string) | undefined;
  try {
    for await (const chunk of withWholeMark(unzstd(inflated(bytes))))
      yield splitter.push((decode ??= decoderFor(chunk))(chunk));
  } catch (error) {
    if (!(error instanceof BrokenStream)) throw error;
    yield [{ line: splitter.line, problem: error.message }];
  }
  yield splitter.end();
}
