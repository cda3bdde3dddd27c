// The one change tracker. Whoever may change files says so with `during`, and every change goes into one record.
import { isUtf8 } from 'node:buffer';
import { basename, dirname, parse, posix, sep } from 'node:path';
import { isModelsWork, NetChanges } from '../protocol/changes';
import type { FileChange } from '../protocol/outcome';
import { attributor, mayMove, type Work } from './attribution';
import { Contents } from './contents';
import { tryLstat } from './files';
import { Fingerprint } from './fingerprint';
import { locate } from './paths';
import { Protection } from './protection';
import { type SavedScan, Scanner } from './scanner';

export interface WorkspaceOptions {
  root: string;
  /** A private folder for earlier contents, made on first need. */
  store: string;
  protect: string[];
  /** Files and folders that the host itself writes during a run, such as a journal. */
  own?: string[];
  /** Commands run in a sandbox. */
  confined?: boolean;
  /** A person is at work in the same folder. */
  watched?: boolean;
  /** Whether a command that has outlived its call is still running. */
  hasJobs?: () => boolean;
  /** Is told of every change, in order. `callId` is the call during which they were found. */
  onChanges?: (changes: FileChange[], callId: string | undefined) => void;
}

/** The files that one run works on, and what has become of them. Nothing is scanned before a program runs. */
export class Workspace {
  /** With links resolved. */
  readonly root: string;
  private readonly contents: Contents;
  private readonly scanner: Scanner;
  /** For a file tool's writes outside the workspace, by the root of their file system. */
  private readonly outside = new Map<string, Scanner>();
  private readonly protection: Protection | undefined;
  private readonly record: FileChange[] = [];
  /** The part of it that programs of the run's made. */
  private readonly byPrograms = new Set<FileChange>();
  private readonly net = new NetChanges();
  private readonly state = new Fingerprint();
  private readonly runsFiles = new Set<string>();
  private readonly works = new Map<Work, string[] | undefined>();
  private queue: Promise<unknown> = Promise.resolve();
  /** Whether a job has been running at some time since the last scan. */
  private hadJobs = false;

  constructor(private readonly options: WorkspaceOptions) {
    const { store, protect, confined = false, own = [] } = options;
    const root = (this.root = locate(options.root, '').absolute);
    this.contents = new Contents(store);
    const excluded = [store, `${store}.key`, ...own]
      .map((path) => locate(root, path))
      .flatMap(({ inside, relative }) => (inside && relative) || []);
    this.scanner = new Scanner({ root, contents: this.contents, excluded, confined });
    this.protection = protect.length > 0 ? new Protection(root, protect, excluded) : undefined;
  }

  /** A hash of the model's work, relative to the start: undoing a change brings its old value back. */
  get fingerprint(): string {
    return this.state.value;
  }

  /** Grows with every change, whoever made it. */
  get revision(): number {
    return this.record.length;
  }

  changesAfter(revision: number): FileChange[] {
    return this.record.slice(revision);
  }

  /** The files that the run has left other than it found them, sorted. */
  changedFiles(): string[] {
    return this.net.list().map(({ path }) => path);
  }

  /** The same with their contents' hashes, as far as the model had a hand in them. */
  modelsChanges(): FileChange[] {
    const paths = new Set(this.record.filter(isModelsWork).map(({ path }) => path));
    return this.net.list().filter(({ path }) => paths.has(path));
  }

  /** Does `work`, and records what it changed, also if it throws. What changed before is first put down to others. */
  async during<Value>(work: Work, run: () => Value | Promise<Value>): Promise<Value> {
    const started = Date.now();
    // A write to one name of a file changes the others, which only a whole scan finds.
    const file = work.file !== undefined && (tryLstat(work.file)?.nlink ?? 1) === 1 ? work.file : undefined;
    const paths = (file === undefined ? work.paths : [file])?.map((path) => this.nameOf(path));
    await this.inTurn(async () => {
      if (work.actor !== 'person') this.protection?.start();
      if (file === undefined && this.needsLookBefore(work)) await this.scan();
      if (work.file !== undefined) await this.scanFile(work.file);
      this.works.set(work, paths);
    });
    try {
      return await run();
    } finally {
      await this.inTurn(async () => {
        // Asked first: a job that is gone by now has written all that it will.
        const leavesJobs = !paths && this.programCount === 1 && (this.options.hasJobs?.() ?? false);
        try {
          if (work.file !== undefined) await this.scanFile(work.file);
          if (!paths || (file === undefined && this.needsLookAroundPaths)) await this.scan();
        } finally {
          this.works.delete(work);
          this.hadJobs ||= leavesJobs;
          if (work.actor === 'check' || work.actor === 'hook') this.protection?.excuseSince(started);
        }
      });
    }
  }

  /** Records what background jobs have changed, which no call would report. */
  settle(): Promise<void> {
    return this.inTurn(() => (this.hadJobs ? this.scan() : undefined));
  }

  /** Records what anyone has changed since the last look. */
  look(): Promise<void> {
    return this.inTurn(() => this.scan());
  }

  /** The files as they were at the last look, for `resume`. */
  saved(): SavedScan {
    return this.scanner.saved();
  }

  /** Goes on from another process's last look, and puts what has changed since down to `work`, if there was any. */
  resume(saved: SavedScan, work?: Work): Promise<void> {
    return this.inTurn(async () => {
      await this.scanner.restore(saved);
      if (work) this.works.set(work, undefined);
      await this.scan().finally(() => this.works.clear());
    });
  }

  /** The protected files that were changed, deleted or added since the start. */
  tampered(): Promise<string[]> {
    const knows = (path: string): boolean => !this.scanner.hasStarted || this.scanner.knows(path);
    return this.inTurn(() => this.protection?.tampered(this.changedFiles(), this.record, knows) ?? []);
  }

  /** The `protect` patterns that match no file. */
  idlePatterns(): string[] {
    return this.protection?.idlePatterns() ?? [];
  }

  /** The files in which a command has thrown away uncommitted work that the run found. */
  async discarded(): Promise<string[]> {
    const { git } = this.scanner;
    if (!git || this.byPrograms.size === 0) return [];
    const { discardedWork } = await import('./discarded');
    return discardedWork(
      { record: this.record, byPrograms: this.byPrograms, net: this.net.list() },
      this.contents,
      git,
    );
  }

  private get programCount(): number {
    return [...this.works.values()].filter((paths) => !paths).length;
  }

  private get isBusy(): boolean {
    return this.hadJobs || this.programCount > 0;
  }

  /** Beside a person, with nothing else under way, the next look puts all down to the person anyway. */
  private get needsLookAroundPaths(): boolean {
    return this.isBusy || (this.scanner.hasStarted && this.options.watched !== true);
  }

  private needsLookBefore({ paths }: Work): boolean {
    if (paths) return this.needsLookAroundPaths;
    // Unattended, a large tree is spared a second look for each command.
    return !this.scanner.hasStarted || this.isBusy || this.options.watched === true || !this.scanner.isLarge;
  }

  private async scan(): Promise<void> {
    const { scanner } = this;
    const hasJobs = this.hadJobs && (this.options.hasJobs?.() ?? false);
    const moves = [...this.works.keys()].some(mayMove);
    this.take(await (scanner.hasStarted ? scanner.scan(moves) : scanner.start(this.protection?.files ?? [])));
    this.hadJobs = hasJobs;
  }

  private async scanFile(absolute: string): Promise<void> {
    const { inside, relative } = locate(this.root, absolute);
    if (inside) {
      this.take(await this.scanner.scanFile(relative));
      return;
    }
    const top = slashed(parse(absolute).root);
    const options = { root: top, contents: this.contents, excluded: [], confined: true };
    const scanner = this.outside.get(top) ?? new Scanner(options);
    this.outside.set(top, scanner);
    const changes = await scanner.scanFile(slashed(absolute).slice(top.length));
    this.take(changes.map((change) => ({ ...change, path: top + change.path })));
  }

  /** The hash of what a person saved, if a program has written over it before we could look. */
  private savedBeneath({ after }: FileChange, { texts }: Work): string | undefined {
    const content = texts && after && this.isBusy ? this.contents.get(after) : undefined;
    if (!texts || !content || !isUtf8(content)) return undefined;
    const [bom = ''] = /^\uFEFF/.exec(content.toString()) ?? [];
    const versions = texts().map((text) => Buffer.from(bom + text));
    const [likeliest] = versions;
    return likeliest && !versions.some((it) => it.equals(content))
      ? this.contents.keep(likeliest)
      : undefined;
  }

  private take(changes: FileChange[]): void {
    if (changes.length === 0) return;
    const scene = {
      hasJobs: this.hadJobs,
      isWatched: this.options.watched ?? false,
      isRunsFile: (path: string) => this.runsFiles.has(path),
    };
    const attribute = attributor({ ...scene, works: this.works });
    const others = new Map([...this.works].filter(([work]) => !work.texts));
    const attributed = changes.flatMap((change): [FileChange, Work | undefined][] => {
      const work = attribute(change);
      const saved = work && this.savedBeneath(change, work);
      if (!saved) return [[change, work]];
      const rest = { ...change, before: saved, before_mode: change.after_mode };
      return [
        [{ ...change, after: saved }, work],
        [rest, attributor({ ...scene, works: others })(rest)],
      ];
    });
    // A person's work comes first, since a command may have written over it.
    const byWork = new Map<Work | undefined, FileChange[]>(
      attributed.flatMap(([, work]) => (work?.texts ? [[work, []]] : [])),
    );
    for (const [change, work] of attributed) {
      byWork
        .set(work, byWork.get(work) ?? [])
        .get(work)
        ?.push(change);
      this.record.push(change);
      if (work ? !this.works.get(work) : this.hadJobs) this.byPrograms.add(change);
      this.net.add(change);
      if (isModelsWork(change)) this.state.record(change);
      else this.state.absorb(change);
      if (change.actor === 'model') this.runsFiles.add(change.path);
    }
    for (const [work, found] of byWork) {
      this.options.onChanges?.(found, work?.callId);
      work?.onChanges?.(found);
    }
  }

  /** As the record names it: from the workspace, or else whole. A link is itself, not its target. */
  private nameOf(path: string): string {
    const { inside, relative, absolute } = locate(this.root, dirname(path));
    return posix.join(inside ? relative : slashed(absolute), basename(path));
  }

  private inTurn<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }
}

const slashed = (path: string): string => path.split(sep).join('/');
