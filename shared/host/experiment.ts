// Takes changes back for as long as a check runs, in place, since a project may only work at its own path.
// What they held is on disk before a file is touched, so the next start mends what a killed one left.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock, SessionInUse } from '../journal/lock';
import { listed } from '../proof/verifiers';
import { messageOf, UsageError } from '../protocol/errors';
import type { FileChange } from '../protocol/outcome';
import { blobId, isBlobId } from '../workspace/contents';
import { planSwaps } from './swap/plan';
import { SwapRecord } from './swap/record';
import { Swapper } from './swap/swapper';

const POLL_MS = 200;

/** The folder of all records, beside the store of contents. */
export const experimentsFolder = (store: string): string => `${store}.experiments`;

const holds = (outer: string, inner: string): boolean => join(inner, sep).startsWith(join(outer, sep));
const overlap = (a: string, b: string): boolean => holds(a, b) || holds(b, a);

/** The top of the repository that holds `root`, or else `root`. */
export function topOf(root: string, folder = root): string {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? root : topOf(root, dirname(folder));
}

/** Undefined while another holds it. */
export function tryLock(folder: string, id: string): (() => void) | undefined {
  try {
    return lock(folder, id, { waitMs: 0 });
  } catch (error) {
    if (error instanceof SessionInUse) return undefined;
    throw error;
  }
}

/** Waits until no other process holds it. */
export async function awaitLock(folder: string, id: string, signal: AbortSignal): Promise<() => void> {
  for (;;) {
    const unlock = tryLock(folder, id);
    if (unlock) return unlock;
    await sleep(POLL_MS * (1 + Math.random()), undefined, { signal });
  }
}

class SwappedNow extends UsageError {}

export class Experiments {
  private readonly id: string;

  /** `folder` is private, and outside the workspace. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly warn: (message: string) => void,
  ) {
    this.id = blobId(Buffer.from(root));
  }

  /**
   * Puts back the files of experiments in this repository whose process was killed.
   * Throws a `UsageError` if a record is damaged, or the files are swapped right now.
   */
  recover(): void {
    for (const { record, root } of this.records()) {
      if (!existsSync(root) || !overlap(topOf(root), topOf(this.root))) continue;
      const unlock = tryLock(this.folder, basename(record.folder));
      if (!unlock && overlap(root, this.root))
        throw new SwappedNow(
          `Another Headway is trying its checks in ${root} with some files as they were. Wait for it to end.`,
        );
      try {
        if (unlock && existsSync(record.folder)) this.recoverOne(record, root);
      } finally {
        unlock?.();
      }
    }
  }

  /**
   * Undefined if it cannot be done safely. `olds` are the earlier contents: null for no file, undefined if lost.
   * `run` must leave no process behind. Nothing is swapped once `recalled` has fired.
   */
  async without<Value>(
    changes: FileChange[],
    olds: (Buffer | null | undefined)[],
    run: () => Promise<Value>,
    recalled?: AbortSignal,
  ): Promise<Value | undefined> {
    const record = new SwapRecord(join(this.folder, this.id));
    let unlock: (() => void) | undefined;
    let swapper: Swapper | undefined;
    let isOpen = false;
    const end = (): void => {
      process.off('exit', end);
      try {
        if (swapper) swapper.restore(false);
        else if (isOpen) record.remove();
      } finally {
        unlock?.();
      }
    };
    // For a host that gives up on a run which does not stop.
    process.on('exit', end);
    try {
      try {
        const plan = await planSwaps(this.root, changes, olds);
        if (recalled?.aborted) return undefined;
        unlock = plan && tryLock(this.folder, this.id);
        if (!plan || !unlock || existsSync(record.folder)) return undefined;
        record.open(this.root);
        isOpen = true;
        // Each shows its record before it looks, so of two that race at least one steps back.
        if (this.records().filter(({ root }) => overlap(root, this.root)).length > 1) return undefined;
        record.write(this.root, plan, new Map(changes.map(({ path }, index) => [path, olds[index]])));
        swapper = new Swapper(this.root, plan, record, this.warn);
        swapper.apply();
      } catch (error) {
        this.warn(`Could not try the checks without the change: ${messageOf(error)}`);
        return undefined;
      }
      return await run();
    } finally {
      end();
    }
  }

  private records(): { record: SwapRecord; root: string }[] {
    return (existsSync(this.folder) ? readdirSync(this.folder) : []).filter(isBlobId).flatMap((id) => {
      const record = new SwapRecord(join(this.folder, id));
      const root = id === this.id ? this.root : record.root;
      return root ? { record, root } : [];
    });
  }

  private recoverOne(record: SwapRecord, root: string): void {
    const plan = record.read();
    if (!plan) {
      record.remove();
      return;
    }
    const paths = new Swapper(root, plan, record, this.warn).restore(true);
    if (paths.length > 0)
      this.warn(
        `An earlier run was killed while it tried the checks without its changes. ` +
          `Put back${root === this.root ? '' : ` in ${root}`}: ${listed(paths)}.`,
      );
  }
}

/** For the start of a command: waits for an experiment that is under way, and mends those that were killed. */
export async function recoverExperiments(options: {
  root: string;
  store: string;
  warn: (message: string) => void;
  signal?: AbortSignal;
}): Promise<void> {
  const { root, store, warn, signal } = options;
  for (let isFirst = true; ; isFirst = false) {
    try {
      new Experiments(root, experimentsFolder(store), warn).recover();
      return;
    } catch (error) {
      if (!(error instanceof SwappedNow)) throw error;
      if (isFirst) warn('Waiting for another Headway to put back the files that it has swapped.');
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}
