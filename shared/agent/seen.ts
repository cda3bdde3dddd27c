// Which version of each file an agent knows, so that it replaces no other.
import { resolve } from 'node:path';
import type { EventOf } from '../protocol/events';
import type { Sighting } from '../protocol/outcome';
import { wordsOf } from '../tools/masks';
import type { ToolContext } from '../tools/tool';
import { blobId } from '../workspace/contents';
import { tryLstat, tryRead } from '../workspace/files';
import { locate } from '../workspace/paths';

export class SeenFiles {
  /** By path from the workspace. */
  readonly hashes = new Map<string, string>();
  /** Newer versions that it is reading: how many lines from the top it has been shown, and of how many. */
  private readonly rereads = new Map<string, { hash: string; shown: number; total: number }>();

  take({ changes, seen = [] }: EventOf<'tool_result'>): void {
    for (const { path, before, after, actor = 'model' } of changes) {
      if (actor !== 'model' || this.hashes.get(path) !== before) continue;
      if (after === null) this.hashes.delete(path);
      else this.hashes.set(path, after);
    }
    for (const { path, hash, lines } of seen) {
      const earlier = this.rereads.get(path);
      this.rereads.delete(path);
      if (!lines || (this.hashes.get(path) ?? hash) === hash) {
        this.hashes.set(path, hash);
        continue;
      }
      const shown = earlier?.hash === hash ? earlier.shown : 0;
      const joins = lines.first <= shown + 1;
      this.rereads.set(path, {
        hash,
        shown: joins ? Math.max(shown, lines.last) : shown,
        total: lines.total,
      });
    }
  }

  /** Only a later reply can have taken a read into account. */
  replied(): void {
    for (const [path, { hash, shown, total }] of this.rereads) {
      if (shown < total) continue;
      this.hashes.set(path, hash);
      this.rereads.delete(path);
    }
  }
}

const PRINTS_FILES = /^\s*cat\s[^|<>;&\n]*$/;
const MAX_WORDS = 100;

/**
 * Call before a command, and what it returns after. That gives the files which the command printed, or named and
 * so may have changed: the record of changes leaves out ignored ones.
 */
export function watchNamedFiles(command: string, context: ToolContext): (output: string) => Sighting[] {
  const { workspace, seen } = context;
  const prints = PRINTS_FILES.test(command);
  if (!prints && seen.size === 0) return () => [];
  const read = (path: string): Buffer | undefined => tryRead(resolve(workspace.root, path));
  const isCurrent = (path: string): boolean => {
    const bytes = seen.has(path) && read(path);
    return !!bytes && blobId(bytes) === seen.get(path);
  };
  const paths = wordsOf(command)
    .slice(0, MAX_WORDS)
    .filter((word) => tryLstat(resolve(workspace.root, word))?.isFile())
    .map((word) => locate(workspace.root, word).relative)
    .filter((path) => prints || isCurrent(path));
  return (output) =>
    paths.flatMap((path) => {
      const bytes = read(path);
      if (!bytes) return [];
      const isWhole = (): boolean => output.includes(context.redact(String(bytes)).trim());
      const lines = prints ? { first: 1, last: Number(isWhole()), total: 1 } : undefined;
      return { path, hash: blobId(bytes), lines };
    });
}
