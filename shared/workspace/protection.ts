// Which of a run's changes touch files that the user has protected.
import { join } from 'node:path';
import { workOf } from '../protocol/changes';
import type { FileChange } from '../protocol/outcome';
import { blobId } from './contents';
import { tryLstat, tryRead } from './files';
import { pathMatcher, patternBases, tryLocate } from './path-pattern';
import { type Entry, Tree } from './tree';

export class Protection {
  /** Those that were there at the start, ignored or not, which the tracker must watch. */
  readonly files = new Set<string>();
  private readonly ignored = new Set<string>();
  private readonly tree: Tree;
  private readonly matchers: Map<string, (absolute: string) => boolean>;
  /** Where protected links lead, in the workspace. */
  private readonly targets = new Set<string>();
  /** For each protected link that leads outside it, the hash of what was there. */
  private readonly outside = new Map<string, string | undefined>();
  /** When checks and hooks ran. */
  private readonly spans: [from: number, to: number][] = [];
  private hasStarted = false;

  /** `excluded` are files and folders of ours. */
  constructor(
    private readonly root: string,
    patterns: string[],
    private readonly excluded: string[],
  ) {
    this.tree = new Tree(root);
    this.matchers = new Map(patterns.map((pattern) => [pattern, pathMatcher(root, pattern, 'deny')]));
  }

  /** Call before the run first changes anything. */
  start(): void {
    if (this.hasStarted) return;
    this.hasStarted = true;
    for (const entry of this.walk()) this.take(entry);
    // The model can change what today's .gitignore says.
    this.tree.freeze();
  }

  /** A check or hook has been running since then, and may have written files that the tracker does not see. */
  excuseSince(time: number): void {
    this.spans.push([time, Date.now() + 1]);
  }

  idlePatterns(): string[] {
    return [...this.matchers.keys()].filter((pattern) => this.walk([pattern]).next().done);
  }

  /** `changed` are the files that differ from the start. `isWatched` is false for one that the record cannot hold. */
  tampered(changed: string[], record: readonly FileChange[], isWatched: (path: string) => boolean): string[] {
    if (!this.hasStarted) return [];
    // Checks and hooks may write reports among the protected files, but not change what was there.
    const artefacts = new Set<string>();
    const others = new Set<string>();
    for (const change of record) {
      const { path, before } = change;
      const isTools = workOf(change) === 'check' || workOf(change) === 'hook';
      if (isTools && (before === null || this.ignored.has(path) || artefacts.has(path))) artefacts.add(path);
      else if (change.actor !== 'person') others.add(path);
    }
    const differing = changed.filter((path) => others.has(path) && this.covers(path));
    const hidden = [...this.walk()].flatMap(({ path, ignored }) =>
      ignored || isWatched(path) || this.isExcused(path) ? [] : path,
    );
    const linked = [...this.outside].flatMap(([path, hash]) => (this.hashBehind(path) === hash ? [] : path));
    return [...new Set([...differing, ...hidden, ...linked])].sort();
  }

  private take({ path, kind, ignored }: Entry): void {
    if (this.files.has(path)) return;
    this.files.add(path);
    if (ignored) this.ignored.add(path);
    const target = kind === 'link' ? tryLocate(this.root, path) : undefined;
    if (target && !target.inside) this.outside.set(path, this.hashBehind(path));
    if (!target?.inside || !target.relative || this.targets.has(target.relative)) return;
    this.targets.add(target.relative);
    for (const entry of this.tree.walk(target.relative)) if (entry.kind !== 'folder') this.take(entry);
  }

  private isExcused(path: string): boolean {
    const written = tryLstat(join(this.root, path))?.ctimeMs ?? 0;
    return this.spans.some(([from, to]) => written >= from + 1 && written <= to);
  }

  private covers(path: string): boolean {
    const absolute = join(this.root, path);
    return (
      [...this.matchers.values()].some((matches) => matches(absolute)) ||
      [...this.targets].some((target) => `${path}/`.startsWith(`${target}/`))
    );
  }

  private *walk(patterns = [...this.matchers.keys()]): Generator<Entry> {
    for (const pattern of patterns) {
      const matches = this.matchers.get(pattern);
      for (const base of patternBases(this.root, pattern)) {
        for (const entry of this.tree.walk(base)) {
          const isOwn = this.excluded.some((own) => `${entry.path}/`.startsWith(`${own}/`));
          if (!isOwn && matches?.(join(this.root, entry.path))) yield entry;
        }
      }
    }
  }

  private hashBehind(link: string): string | undefined {
    const content = tryRead(join(this.root, link));
    return content && blobId(content);
  }
}
