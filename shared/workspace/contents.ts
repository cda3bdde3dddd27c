// The store of file contents, by hash. Files may hold secrets that we cannot recognise, so all are encrypted.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../protocol/errors';
import { replaceFile } from './replace-file';

/**
 * `HASH.sealed` holds the hash of its base (blank for none), a nonce, a tag, and under AES-256-GCM: how many bases lie
 * beneath it, how many bytes it shares with the start and with the end of its base, and the bytes between.
 * A file named `HASH` alone holds the content as it is; earlier releases wrote those.
 */
export const SEALED = '.sealed';
const HASH_BYTES = 40;
const NONCE_END = HASH_BYTES + 12;
const TAG_END = NONCE_END + 16;
const HEADER_BYTES = 9;
const CIPHER = 'aes-256-gcm';

/** A smaller file is stored whole. */
const MIN_DELTA_BYTES = 64 * 1024;
const MAX_DEPTH = 32;
const COMPARED_BYTES = 4096;
const NOTHING = Buffer.alloc(0);

/** The name that git gives the same content. */
export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}

export const isBlobId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

/** The content that this sealed file cannot be read without. */
export function baseOf(sealed: Buffer): string | undefined {
  const hash = sealed.toString('latin1', 0, HASH_BYTES);
  return isBlobId(hash) ? hash : undefined;
}

interface Version {
  hash: string;
  content: Buffer;
  depth: number;
}

/** A private folder that is made on first need. Its key lies beside it, so that a copy of the folder shows nothing. */
export class Contents {
  private key: Buffer | undefined;
  /** The large content that was last read or written, which is the likeliest base of the next. */
  private latest: Version | undefined;

  constructor(private readonly folder: string) {}

  /**
   * Gives the content's hash. `base` is that of the file's version before, of which only the difference is stored.
   * A full or read-only store costs the undo, not the run, so whoever must be sure asks `get` of a new `Contents`.
   */
  keep(content: Buffer, base?: string | null): string {
    const hash = blobId(content);
    try {
      if (!this.renew(hash)) this.store(hash, content, base);
    } catch {
      // See above.
    }
    return hash;
  }

  /** Stores a content anew and whole, in place of a damaged copy. True if it can then be read back. */
  mend(content: Buffer): boolean {
    const hash = blobId(content);
    try {
      this.store(hash, content);
    } catch {
      return false;
    }
    return new Contents(this.folder).get(hash) !== undefined;
  }

  get(hash: string): Buffer | undefined {
    return isBlobId(hash) ? this.version(hash)?.content : undefined;
  }

  /** Pruning spares what a live session has touched, since its journal may not name it yet. */
  private renew(hash: string): boolean {
    try {
      const now = new Date();
      utimesSync(join(this.folder, hash + SEALED), now, now);
      return true;
    } catch {
      return false;
    }
  }

  private store(hash: string, content: Buffer, baseHash?: string | null): void {
    const isLarge = content.length >= MIN_DELTA_BYTES;
    const earlier = isLarge && baseHash && this.renew(baseHash) ? this.version(baseHash) : undefined;
    const shared = earlier && earlier.depth < MAX_DEPTH ? sharedEnds(earlier.content, content) : undefined;
    const base = shared && shared.start + shared.end > content.length / 2 ? earlier : undefined;
    const { start = 0, end = 0 } = base ? (shared ?? {}) : {};
    const depth = base ? base.depth + 1 : 0;

    const header = Buffer.alloc(HEADER_BYTES, depth);
    header.writeUInt32BE(start, 1);
    header.writeUInt32BE(end, 5);
    const nonce = randomBytes(NONCE_END - HASH_BYTES);
    const cipher = createCipheriv(CIPHER, this.keyOrNew(), nonce);
    const body = [
      cipher.update(header),
      cipher.update(content.subarray(start, content.length - end)),
      cipher.final(),
    ];
    const name = Buffer.from((base?.hash ?? '').padEnd(HASH_BYTES));
    // Half a file under its final name would pass for the content for ever.
    replaceFile(join(this.folder, hash + SEALED), Buffer.concat([name, nonce, cipher.getAuthTag(), ...body]));
    if (isLarge) this.latest = { hash, content, depth };
  }

  private version(hash: string): Version | undefined {
    if (this.latest?.hash === hash) return this.latest;
    for (const read of [
      () => this.unseal(hash),
      () => ({ content: readFileSync(join(this.folder, hash)), depth: 0 }),
    ]) {
      try {
        const version = { ...read(), hash };
        if (blobId(version.content) !== hash) continue;
        if (version.content.length >= MIN_DELTA_BYTES) this.latest = version;
        return version;
      } catch {
        // Missing or damaged.
      }
    }
    return undefined;
  }

  private unseal(hash: string, levels = MAX_DEPTH): Omit<Version, 'hash'> {
    if (this.latest?.hash === hash) return this.latest;
    const sealed = readFileSync(join(this.folder, hash + SEALED));
    this.key ??= readFileSync(`${this.folder}.key`);
    const decipher = createDecipheriv(CIPHER, this.key, sealed.subarray(HASH_BYTES, NONCE_END));
    decipher.setAuthTag(sealed.subarray(NONCE_END, TAG_END));
    const plain = Buffer.concat([decipher.update(sealed.subarray(TAG_END)), decipher.final()]);
    const baseHash = baseOf(sealed);
    const base = baseHash && levels > 0 ? this.unseal(baseHash, levels - 1).content : NOTHING;
    const [start, end] = [plain.readUInt32BE(1), plain.readUInt32BE(5)];
    const parts = [base.subarray(0, start), plain.subarray(HEADER_BYTES), base.subarray(base.length - end)];
    return { content: Buffer.concat(parts), depth: plain.readUInt8(0) };
  }

  private keyOrNew(): Buffer {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (this.key?.length) return this.key;
    try {
      writeFileSync(`${this.folder}.key`, randomBytes(32), { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    return (this.key = readFileSync(`${this.folder}.key`));
  }
}

/** To within a block, which is compared natively. */
function sharedEnds(a: Buffer, b: Buffer): { start: number; end: number } {
  const most = Math.min(a.length, b.length) - COMPARED_BYTES;
  const isSame = (inA: number, inB: number): boolean =>
    a.compare(b, inB, inB + COMPARED_BYTES, inA, inA + COMPARED_BYTES) === 0;
  let [start, end] = [0, 0];
  while (start <= most && isSame(start, start)) start += COMPARED_BYTES;
  while (start + end <= most && isSame(a.length - end - COMPARED_BYTES, b.length - end - COMPARED_BYTES))
    end += COMPARED_BYTES;
  return { start, end };
}
