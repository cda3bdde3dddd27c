import type { FileChange } from '../protocol/outcome';
import { Contents } from './contents';
import { tryRead, writeAtomically } from './files';
import { NetChanges } from './net-changes';
import { locate, type Location } from './paths';
import { Protection } from './protection';
import { Scanner } from './scanner';

export interface WorkspaceOptions {
  root: string;
  /** A private folder for earlier contents, made on first need. */
  store: string;
  protect: string[];
  /** Files and folders that the host itself writes during a run, such as a journal. */
  own?: string[];
  /** Commands run in a sandbox. Git is then not asked: they could make it run a program outside. */
  confined?: boolean;
}

/** The files that an agent works on, and what has become of them. Nothing is scanned before a command. */
export class Workspace {
  /** With links resolved. */
  readonly root: string;
  private readonly protect: string[];
  private readonly contents: Contents;
  private readonly scanner: Scanner;
  private readonly net = new NetChanges();
  private protection: Protection | undefined;
  private baseline: Promise<void> | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private unreported: FileChange[] = [];
  private scanDue = false;
  private lookedAt = 0;

  constructor({ root, store, protect, confined, own = [] }: WorkspaceOptions) {
    this.root = locate(root, '').absolute;
    this.protect = protect;
    this.contents = new Contents(store);
    const excluded = [store, ...own]
      .map((path) => locate(this.root, path))
      .flatMap(({ inside, relative }) => (inside && relative) || []);
    this.scanner = new Scanner(this.root, this.contents, excluded, !confined);
  }

  /** A hash of the state by content, relative to the start: undoing a change brings its old value back. */
  get fingerprint(): string {
    return this.net.fingerprint;
  }

  /** The files that differ from the start, sorted. */
  changedFiles(): string[] {
    return this.net.paths();
  }

  /** A file tool's write. It counts even where git ignores the file. */
  write({ absolute, relative: path, inside }: Location, content: Buffer): void {
    this.startProtection();
    const old = tryRead(absolute);
    writeAtomically(absolute, content);
    if (!inside) return;
    const after = this.contents.keep(content);
    this.scanner.note(path, after);
    this.record({ path, before: old ? this.contents.keep(old) : null, after });
  }

  /**
   * Takes the baseline the first time, and makes the next look scan. Where another agent may have looked
   * while a command ran, call it again when the command ends.
   */
  async beforeCommand(): Promise<void> {
    this.startProtection();
    this.baseline ??= this.inTurn(async () => {
      await this.scanner.start();
      this.lookedAt = Date.now();
    });
    await this.baseline;
    this.scanDue = true;
  }

  /** Every change since the last look. Each is given to one caller. */
  look(): Promise<FileChange[]> {
    return this.inTurn(async () => {
      if (this.scanDue) for (const change of await this.scan()) this.record(change);
      const changes = this.unreported;
      this.unreported = [];
      return changes;
    });
  }

  /** Takes in what a declared check or the user wrote since the last look, as no work of the agent's. */
  absorb(): Promise<void> {
    return this.inTurn(async () => {
      const since = this.lookedAt;
      const changes = this.baseline ? await this.scan() : [];
      for (const change of changes) this.net.absorb(change);
      this.protection?.excuse(changes, since);
    });
  }

  /** The protected files that were changed, deleted or added since the start. */
  tampered(): Promise<string[]> {
    return this.inTurn(() => this.protection?.tampered() ?? []);
  }

  private async scan(): Promise<FileChange[]> {
    this.scanDue = false;
    const changes = await this.scanner.scan();
    this.lookedAt = Date.now();
    return changes;
  }

  private record(change: FileChange): void {
    if (change.before === change.after) return;
    this.net.record(change);
    this.unreported.push(change);
    this.lookedAt = Date.now();
  }

  /** Until the first write or command, the agent can have changed nothing. */
  private startProtection(): void {
    if (this.protect.length > 0) this.protection ??= new Protection(this.root, this.protect);
  }

  private inTurn<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }
}
