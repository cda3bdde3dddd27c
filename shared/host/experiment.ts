// Takes changes back for as long as a check runs, in place, since a project may only work at its own path.
// What they held is on disk before a file is touched, so the next start mends what a killed one left.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { lock, SessionInUse } from '../journal/lock';
import { FILE_MODE, kindOf } from '../protocol/changes';
import type { FileChange } from '../protocol/outcome';
import { blobId } from '../workspace/contents';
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

const read = (file: string): Buffer | null => (existsSync(file) ? readFileSync(file) : null);
const idOf = (content: Buffer | null): string | null => content && blobId(content);

function put(file: string, content: Buffer | null, mode: number): void {
  rmSync(file + DRAFT, { force: true });
  if (!content) return rmSync(file, { force: true });
  // Build caches go by whole seconds, and must see a newer file each time.
  const seconds =
    Math.max(Date.now(), (lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) + 1000) / 1000;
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
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats ? !stats.isFile() || stats.nlink > 1 : !existsSync(dirname(file))) return false;
    return (before === null || kindOf(before_mode) === FILE_MODE) && idOf(read(file)) === after;
  }

  /** Where someone has written to a file meanwhile, the version that does not `stay` is saved beside it. */
  private restore(swaps: Swap[], stay: 'ours' | 'theirs'): void {
    for (const { path, kept, mode, tried } of swaps) {
      const file = join(this.root, path);
      const [ours, theirs] = [kept === null ? null : Buffer.from(kept, 'base64'), read(file)];
      rmSync(file + DRAFT, { force: true });
      if (idOf(theirs) === idOf(ours)) continue;
      const isTouched = idOf(theirs) !== tried;
      const other = stay === 'ours' ? theirs : ours;
      if (isTouched && other) {
        const beside = `${path}.${blobId(other).slice(0, 7)}.saved`;
        writeFileSync(join(this.root, beside), other, { mode: mode & 0o777 });
        this.warn(
          `${path} was written during an experiment with the checks. Its other version is ${beside}.`,
        );
      }
      if (!isTouched || stay === 'ours') put(file, ours, mode);
    }
    rmSync(this.record);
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
