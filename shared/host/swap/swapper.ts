// Carries out a plan, and undoes it. Undoing goes by what is on disk, so it may start from any moment of either.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pause } from '../../journal/lock';
import { isFolderMode, isLinkMode, kindOf } from '../../protocol/changes';
import { codeOf, messageOf } from '../../protocol/errors';
import { tryLstat, tryRead } from '../../workspace/files';
import { foldersAbove, isInRealFolder, type PathState, stateIn, stateOf } from '../../workspace/path-state';
import { flush } from '../../workspace/replace-file';
import { BYTECODE, OWNER_ALL, type Plan, type Swap } from './plan';
import type { SwapRecord } from './record';
import { writerOf } from './writer';

const DRAFT = '.headway-draft';
const PERMISSIONS = 0o7777;
/** In characters of up to four bytes, so that a name stays within 255 bytes. */
const MAX_SAVED_NAME = 60;

const holdsSame = (a: PathState, b: PathState): boolean =>
  a.hash === b.hash && kindOf(a.mode) === kindOf(b.mode);

export const isSavedName = (path: string): boolean => /\.[0-9a-f]{7}\.saved(\/|$)/.test(path);

function savedName(file: string, hash: string | null): string {
  const name = Array.from(basename(file)).slice(-MAX_SAVED_NAME).join('');
  return join(dirname(file), `${name}.${(hash ?? randomBytes(4).toString('hex')).slice(0, 7)}.saved`);
}

/** Build tools must see a newer file. A time in the future would make them overlook the user's next edit. */
function touch(file: string): void {
  const now = new Date();
  fs.lutimesSync(file, now, now);
}

export class Swapper {
  private readonly failed = new Map<number, string>();
  /** Where someone else's version stays. */
  private readonly yielded = new Set<number>();
  private readonly mended = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly plan: Plan,
    private readonly record: SwapRecord,
    private readonly warn: (message: string) => void,
  ) {}

  apply(): void {
    const swaps = [...this.plan.swaps.entries()];
    this.awaitNewSecond('tried');
    this.withFoldersOpen(() => {
      for (const [index, swap] of swaps.toReversed()) this.park(index, swap);
      for (const [index, { path, tried }] of swaps) {
        if (!tried.mode) continue;
        const file = join(this.root, path);
        if (tryLstat(file)) throw new Error(`${path} has just changed.`);
        if (tried.hash) this.place(this.record.content(index, 'tried'), file, tried.mode);
        else fs.mkdirSync(file, (tried.mode & PERMISSIONS) | OWNER_ALL);
      }
    });
  }

  /** Ends the record, and gives the paths that it put back. After a kill, a person has had time to work on the files. */
  restore(wasKilled: boolean): string[] {
    const swaps = [...this.plan.swaps.entries()];
    const attempt = (index: number, step: () => void): void => {
      try {
        if (!this.failed.has(index)) step();
      } catch (error) {
        this.failed.set(index, messageOf(error));
      }
    };
    this.awaitNewSecond('ours');
    this.withFoldersOpen(() => {
      for (const [index, swap] of swaps.toReversed())
        attempt(index, () => this.clear(index, swap, wasKilled));
      for (const [index, swap] of swaps) attempt(index, () => this.putBack(index, swap, wasKilled));
    });
    const folders = new Set(['', ...swaps.flatMap(([, { path }]) => foldersAbove(path))]);
    for (const folder of folders) flush(join(this.root, folder));
    this.endRecord();
    return [...this.mended].sort();
  }

  private endRecord(): void {
    if (this.failed.size === 0) {
      this.record.remove();
      return;
    }
    const kept = savedName(this.record.folder, null);
    fs.renameSync(this.record.folder, kept);
    for (const [index, { path }] of this.plan.swaps.entries()) {
      const why = this.failed.get(index);
      const held = [this.record.content(index, 'ours'), ...this.parkings(index)]
        .map((place) => place.replace(this.record.folder, () => kept))
        .find(tryLstat);
      if (why) this.warn(`Could not put back ${path}: ${why}${held ? ` What it held is in ${held}.` : ''}`);
    }
  }

  /** Python takes a file for unchanged if its size and the whole second of its time are the same. */
  private awaitNewSecond(side: 'ours' | 'tried'): void {
    const second = Math.floor(Date.now() / 1000);
    const looksSame = ({ path, ours, tried }: Swap, index: number): boolean => {
      const stats = ours.hash === tried.hash ? undefined : tryLstat(join(this.root, path));
      const size = tryLstat(this.record.content(index, side))?.size;
      return stats !== undefined && stats.size === size && Math.floor(stats.mtimeMs / 1000) === second;
    };
    if (this.plan.swaps.some(looksSame)) pause(Math.max(0, (second + 1) * 1000 + 5 - Date.now()));
  }

  private withFoldersOpen(work: () => void): void {
    const setModes = (more: number): void => {
      for (const { path, mode } of this.plan.readOnly) {
        try {
          if (isFolderMode(stateIn(this.root, path).mode))
            fs.chmodSync(join(this.root, path), (mode & PERMISSIONS) | more);
        } catch {
          // Another user's folder. If it cannot be written either, the swap says so.
        }
      }
    };
    setModes(OWNER_ALL);
    try {
      work();
    } finally {
      setModes(0);
    }
  }

  /** The second is for a workspace on another drive than the record. */
  private parkings(index: number): [string, string] {
    return [this.record.parked(index), join(this.root, `.headway-${index}.parked`)];
  }

  /** Moving keeps what a copy would lose: other names of the file, its attributes, and all that a folder holds. */
  private park(index: number, { path, ours }: Swap): void {
    const file = join(this.root, path);
    if (!holdsSame(stateIn(this.root, path), ours)) throw new Error(`${path} has just changed.`);
    if (!ours.mode) return;
    const [away, near] = this.parkings(index);
    try {
      fs.renameSync(file, away);
    } catch (error) {
      if (codeOf(error) !== 'EXDEV') throw error;
      if (ours.hash && fs.lstatSync(file).nlink === 1) fs.unlinkSync(file);
      else fs.renameSync(file, near);
    }
  }

  private place(content: string, file: string, mode: number): void {
    const draft = join(dirname(file), DRAFT);
    fs.rmSync(draft, { force: true });
    if (isLinkMode(mode)) fs.symlinkSync(fs.readFileSync(content), draft);
    else {
      fs.copyFileSync(content, draft, fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(draft, mode & PERMISSIONS);
    }
    touch(draft);
    fs.renameSync(draft, file);
  }

  /** Takes away what the experiment put at a path, and settles what anyone else did. */
  private clear(index: number, swap: Swap, wasKilled: boolean): void {
    const { path, ours, tried } = swap;
    if (!isInRealFolder(this.root, path) || this.yielded.has(index)) return;
    const file = join(this.root, path);
    fs.rmSync(join(dirname(file), DRAFT), { force: true });
    const now = stateOf(file);
    if (!now.mode || holdsSame(now, ours)) return;
    if (isFolderMode(now.mode)) {
      fs.rmSync(join(file, BYTECODE), { recursive: true, force: true });
      if (fs.readdirSync(file).length === 0) fs.rmdirSync(file);
      else if (ours.mode) this.setAside(file);
      else {
        this.yielded.add(index);
        this.warn(`${path} was written to during an experiment with the checks, so that folder stays.`);
        return;
      }
    } else if (holdsSame(now, tried)) fs.unlinkSync(file);
    else this.settle(index, swap, now, wasKilled);
    if (!ours.mode && !this.yielded.has(index)) this.mended.add(path);
  }

  private settle(index: number, { path, ours }: Swap, now: PathState, wasKilled: boolean): void {
    const file = join(this.root, path);
    const text = (place: string): string | undefined => tryRead(place)?.toString('latin1');
    const content = this.record.content(index, 'ours');
    const versions = {
      ours: text(content),
      tried: text(this.record.content(index, 'tried')),
      theirs: text(file),
    };
    const writer = now.hash && !isLinkMode(now.mode) ? writerOf(path, versions) : 'unknown';
    if (writer === 'check' && !wasKilled) {
      const copy = savedName(join(dirname(this.record.folder), basename(path)), now.hash);
      this.place(file, copy, now.mode);
      fs.unlinkSync(file);
      this.warn(`A check rewrote ${path} during an experiment. That version is in ${copy}.`);
    } else if (!isFolderMode(ours.mode) && (writer === 'editor' || wasKilled)) {
      const beside = savedName(file, ours.hash);
      if (ours.hash) this.place(content, beside, ours.mode);
      flush(beside);
      this.yielded.add(index);
      const before = ours.hash ? ` What it held before is in ${relative(this.root, beside)}.` : '';
      this.warn(`${path} was written during an experiment with the checks, and stays so.${before}`);
    } else this.setAside(file);
  }

  private setAside(file: string): void {
    const beside = savedName(file, stateOf(file).hash);
    fs.renameSync(file, beside);
    const [path, other] = [relative(this.root, file), relative(this.root, beside)];
    this.warn(`${path} was written during an experiment with the checks. That version is now ${other}.`);
  }

  private putBack(index: number, swap: Swap, wasKilled: boolean): void {
    const { path, ours } = swap;
    if (!ours.mode) return;
    const file = join(this.root, path);
    for (const folder of foldersAbove(path).map((name) => join(this.root, name))) {
      const stats = tryLstat(folder);
      if (!stats) fs.mkdirSync(folder);
      else if (!stats.isDirectory()) throw new Error('Its folder is now a link or a file.');
    }
    // Someone may have saved since the path was cleared.
    this.clear(index, swap, wasKilled);
    const parked = this.parkings(index).find(tryLstat);
    if (this.yielded.has(index)) {
      if (parked) fs.rmSync(parked);
      return;
    }
    if (!parked && stateOf(file).mode === ours.mode) return;
    if (!ours.hash) {
      if (parked) this.merge(parked, file);
      else fs.mkdirSync(file, { recursive: true });
      fs.chmodSync(file, ours.mode & PERMISSIONS);
    } else {
      if (parked) {
        touch(parked);
        fs.renameSync(parked, file);
      } else this.place(this.record.content(index, 'ours'), file, ours.mode);
      if (!isLinkMode(ours.mode)) flush(file);
    }
    this.mended.add(path);
  }

  /** A check or an editor may have made the folder anew. */
  private merge(parked: string, target: string): void {
    if (basename(target) === BYTECODE) fs.rmSync(target, { recursive: true, force: true });
    const there = tryLstat(target);
    if (there?.isDirectory() && tryLstat(parked)?.isDirectory()) {
      for (const name of fs.readdirSync(parked)) this.merge(join(parked, name), join(target, name));
      fs.rmdirSync(parked);
      return;
    }
    if (there && !holdsSame(stateOf(target), stateOf(parked))) this.setAside(target);
    fs.renameSync(parked, target);
  }
}
