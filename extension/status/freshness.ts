// A level is true of the files that the checks ran on, and of no others.
import { join } from 'node:path';
import { changesIn, isModelsWork } from '../../shared/protocol/changes';
import type { Entry } from '../../shared/protocol/entry';
import { stateOf } from '../../shared/workspace/path-state';
import { tryLstat } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';

/** No file has this hash. */
const CHANGED = '';

export class Freshness {
  /** By path, so that a file is read again only once it has been written. */
  private readonly seen = new Map<string, { stamp: string; hash: string | null }>();

  /** `judged` holds the hash that each file had, or null if there was none. */
  constructor(
    private readonly root: string,
    private readonly judged: Map<string, string | null>,
  ) {}

  /** For the last result among a session's entries, and every file that the session has worked on. */
  static ofSession(entries: readonly Entry[]): Freshness {
    const end = entries.findLastIndex(({ event }) => event.type === 'result');
    const worked = new Set<string>();
    const recorded = new Map<string, string | null>();
    let root = '';
    for (const { event } of entries.slice(0, end + 1)) {
      if (event.type === 'run_start') {
        root = event.cwd;
        // The record does not say what became of a file between two runs.
        recorded.clear();
      }
      for (const change of changesIn(event)) {
        recorded.set(change.path, change.after);
        if (isModelsWork(change)) worked.add(change.path);
      }
      if (event.type === 'result') for (const { path } of event.diffstat ?? []) worked.add(path);
    }
    const freshness = new Freshness(root, new Map());
    for (const path of worked) {
      const isLater = (tryLstat(join(root, path))?.mtimeMs ?? 0) > (entries[end]?.at ?? 0) + 1;
      const hash = recorded.has(path) ? recorded.get(path) : isLater ? CHANGED : freshness.hashOf(path);
      freshness.judged.set(path, hash ?? null);
    }
    return freshness;
  }

  get isStale(): boolean {
    return [...this.judged].some(([path, hash]) => this.hashOf(path) !== hash);
  }

  /** Call just before any file is saved, since the checks may have read that one too. */
  beforeSave(file: string): void {
    const { inside, relative } = locate(this.root, file);
    if (inside && !this.judged.has(relative)) this.judged.set(relative, this.hashOf(relative));
  }

  /** For a file that was saved while the checks ran, so that nobody knows which version they read. */
  doubt(file: string): void {
    const { inside, relative } = locate(this.root, file);
    if (inside && !this.judged.has(relative)) this.judged.set(relative, CHANGED);
  }

  private hashOf(path: string): string | null {
    const file = join(this.root, path);
    const stats = tryLstat(file);
    if (!stats) return null;
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const seen = this.seen.get(path);
    const hash = seen?.stamp === stamp ? seen.hash : stateOf(file).hash;
    this.seen.set(path, { stamp, hash });
    return hash;
  }
}
