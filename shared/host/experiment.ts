// Takes changes back for as long as a check runs, in place, since a project may only work at its own path.
// What they held is on disk before a file is touched, so the next start mends what a killed one left.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { lock, SessionInUse } from '../journal/lock';
import { FILE_MODE, kindOf } from '../protocol/changes';
import { messageOf } from '../protocol/errors';
import type { FileChange } from '../protocol/outcome';
import { blobId } from '../workspace/contents';
import { tryLstat } from '../workspace/files';
import { locate } from '../workspace/paths';
import { replaceFile } from '../workspace/replace-file';

/** `kept` is what the file must hold again, in base64, and `tried` the hash of what it holds meanwhile. */
const Swap = z.object({
  path: z.string(),
  kept: z.string().nullable(),
  mode: z.number(),
  tried: z.string().nullable(),
});
type Swap = z.infer<typeof Swap>;

const DRAFT = '.headway-draft';

/** Never through a link, which a check may have put in the file's place. */
const read = (file: string): Buffer | null => (tryLstat(file)?.isFile() ? readFileSync(file) : null);
const idOf = (content: Buffer | null): string | null => content && blobId(content);

function put(file: string, content: Buffer | null, mode: number): void {
  rmSync(file + DRAFT, { force: true });
  if (!content) {
    rmSync(file, { force: true });
    return;
  }
  // Build caches go by whole seconds, and must see a newer file each time.
  const seconds = Math.max(Date.now(), (tryLstat(file)?.mtimeMs ?? 0) + 1000) / 1000;
  const draft = file + DRAFT;
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, content, {
    draft,
    prepare() {
      chmodSync(draft, mode & 0o7777);
      utimesSync(draft, seconds, seconds);
    },
  });
}

export class Experiments {
  private readonly id: string;
  private readonly record: string;

  /** `folder` is private, and outside the workspace. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly warn: (message: string) => void,
  ) {
    this.id = blobId(Buffer.from(root));
    this.record = join(folder, `${this.id}.json`);
  }

  /** Puts back the files of an experiment whose process was killed. */
  recover(): void {
    const unlock = existsSync(this.record) ? this.lock() : undefined;
    try {
      if (!unlock || !existsSync(this.record)) return;
      const swaps = z.array(Swap).parse(JSON.parse(readFileSync(this.record, 'utf8')));
      this.restore(swaps, 'theirs');
      const paths = swaps.map(({ path }) => path).join(', ');
      this.warn(
        `An earlier run was killed while it tried the checks without its changes. Put back: ${paths}.`,
      );
    } finally {
      unlock?.();
    }
  }

  /** Undefined if it cannot be done safely. `olds` are the earlier contents: null for no file, undefined if lost. */
  async without<Value>(
    changes: FileChange[],
    olds: (Buffer | null | undefined)[],
    run: () => Promise<Value>,
  ): Promise<Value | undefined> {
    if (olds.includes(undefined) || !changes.every((change) => this.isPlain(change))) return undefined;
    const unlock = existsSync(this.record) ? undefined : this.lock();
    if (!unlock) return undefined;
    try {
      const swaps = changes.map(({ path, before, after_mode = 0o644 }) => ({
        path,
        kept: read(join(this.root, path))?.toString('base64') ?? null,
        mode: after_mode,
        tried: before,
      }));
      replaceFile(this.record, JSON.stringify(swaps));
      try {
        changes.forEach(({ path, before_mode = 0o644 }, index) =>
          put(join(this.root, path), olds[index] ?? null, before_mode),
        );
        return await run();
      } finally {
        this.restore(swaps, 'ours');
      }
    } finally {
      unlock();
    }
  }

  /** An ordinary file with one name, or none, in a folder that is there, and still as the record has it. */
  private isPlain({ path, before, before_mode, after }: FileChange): boolean {
    const file = join(this.root, path);
    if (locate(this.root, dirname(path)).absolute !== dirname(file)) return false;
    const stats = tryLstat(file);
    if (stats ? !stats.isFile() || stats.nlink > 1 : !existsSync(dirname(file))) return false;
    return (before === null || kindOf(before_mode) === FILE_MODE) && idOf(read(file)) === after;
  }

  private restore(swaps: Swap[], stay: 'ours' | 'theirs'): void {
    for (const swap of swaps) {
      const ours = swap.kept === null ? null : Buffer.from(swap.kept, 'base64');
      try {
        this.restoreOne(swap, ours, stay);
      } catch (error) {
        const copy = join(this.folder, `${idOf(ours) ?? 'empty'}.saved`);
        replaceFile(copy, ours ?? '');
        this.warn(`Could not put back ${swap.path}: ${messageOf(error)} What it held is in ${copy}.`);
      }
    }
    rmSync(this.record, { force: true });
  }

  /** Where someone has written to the file meanwhile, the version that does not `stay` is saved beside it. */
  private restoreOne({ path, mode, tried }: Swap, ours: Buffer | null, stay: 'ours' | 'theirs'): void {
    const file = join(this.root, path);
    if (locate(this.root, dirname(path)).absolute !== dirname(file))
      throw new Error('Its folder is now a link.');
    const theirs = read(file);
    rmSync(file + DRAFT, { force: true });
    if (idOf(theirs) === idOf(ours)) return;
    const isTouched = idOf(theirs) !== tried;
    const other = stay === 'ours' ? theirs : ours;
    if (isTouched && other) {
      const beside = `${path}.${blobId(other).slice(0, 7)}.saved`;
      put(join(this.root, beside), other, mode);
      this.warn(`${path} was written during an experiment with the checks. Its other version is ${beside}.`);
    }
    if (!isTouched || stay === 'ours') put(file, ours, mode);
  }

  private lock(): (() => void) | undefined {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      return lock(this.folder, this.id, { waitMs: 0 });
    } catch (error) {
      if (error instanceof SessionInUse) return undefined;
      throw error;
    }
  }
}
