import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryRead } from './files';

/** What scans may copy in one session. Past either, changes are still found but their content is not kept. */
const MAX_SCANNED_BYTES_KEPT = 64 * 1024 * 1024;
const MAX_SCANNED_FILES_KEPT = 5000;

/** The name that git gives the same content, so that a committed file needs no copy. */
export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** Stands for a file of which it is not known what it held, or whether it was there. No content has this hash. */
export const UNKNOWN_CONTENT = '0'.repeat(40);

export const isBlobId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

/** File contents by their hash, in a private folder that is made on first need. */
export class Contents {
  private readonly kept = new Set<string>();
  private scanned = { bytes: 0, files: 0 };

  constructor(private readonly folder: string) {}

  keep(content: Buffer): string {
    const hash = blobId(content);
    if (this.kept.has(hash)) return hash;
    try {
      if (this.kept.size === 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.folder, hash), content, { mode: 0o600 });
      this.kept.add(hash);
    } catch {
      // A full or read-only store costs the undo, not the run.
    }
    return hash;
  }

  keepIfRoom(content: Buffer): string {
    const next = { bytes: this.scanned.bytes + content.length, files: this.scanned.files + 1 };
    if (next.bytes > MAX_SCANNED_BYTES_KEPT || next.files > MAX_SCANNED_FILES_KEPT) return blobId(content);
    const count = this.kept.size;
    const hash = this.keep(content);
    if (this.kept.size > count) this.scanned = next;
    return hash;
  }

  get(hash: string): Buffer | undefined {
    const content = tryRead(join(this.folder, hash));
    return content && blobId(content) === hash ? content : undefined;
  }
}
