// Finds what has changed since it last looked, and keeps the contents that undoing it would need.
import { readlinkSync } from 'node:fs';
import { isFolderMode, isLinkMode, UNKNOWN_CONTENT } from '../protocol/changes';
import type { FileChange } from '../protocol/outcome';
import { blobId, type Contents, isBlobId } from './contents';
import { readWithoutBlocking } from './files';
import type { Repository } from './git';
import {
  ABSENT,
  isSame,
  type Item,
  Listing,
  type Metadata,
  type SavedItem,
  type Sighting,
  standInHash,
  stoodInFor,
} from './listing';
import { type Found, markMoves } from './moves';
import { repositoryTop } from './tree';

/** Up to this many paths, all are looked at and copied. Past it, git says which to look at and holds the clean ones. */
export const MAX_PATHS_WITHOUT_GIT = 1000;
/** A larger file is known by its size and time, and its content is not kept. */
export const MAX_TRACKED_BYTES = 64 * 2 ** 20;
/** What one look may read, and what a run's looks may copy, smallest files first. A file tool's file is always copied. */
const MAX_BYTES = 256 * 2 ** 20;
const MAX_FILES_KEPT = 20_000;

export interface ScannerOptions {
  root: string;
  contents: Contents;
  /** Files and folders of ours that may lie under `root`. */
  excluded: string[];
  /** Commands run in a sandbox, so git must run no program that they could have named. */
  confined: boolean;
}

/** What a scanner has seen, as JSON, for one in a later process. */
export interface SavedScan {
  startedAt: number;
  scannedAt: number;
  items: SavedItem[];
}

const hasContent = ({ mode }: Metadata): boolean => mode !== 0 && !isFolderMode(mode);
const nothing = (): undefined => undefined;

export class Scanner {
  hasStarted = false;
  /** The repository and its commit at the start, if there was one. */
  git: { repository: Repository; head: string | undefined } | undefined;
  private readonly listing: Listing;
  /** Set while git says which files to look at. */
  private index: { stamp: string; touched: Set<string> } | undefined;
  private readonly room = { bytes: MAX_BYTES, files: MAX_FILES_KEPT };
  private startedAt = 0;
  private scannedAt = 0;

  constructor(private readonly options: ScannerOptions) {
    this.listing = new Listing(options.root, options.excluded);
  }

  get isLarge(): boolean {
    return this.listing.items.size > MAX_PATHS_WITHOUT_GIT;
  }

  knows(path: string): boolean {
    return this.listing.items.has(path);
  }

  /** The changes of one file, ignored or not, and of the folders above it. It needs no `start`. */
  scanFile(path: string): Promise<FileChange[]> {
    return this.compare(this.listing.lookAt(path), { keepsAll: true });
  }

  /** The first look at everything. `watched` are followed although they may be ignored. */
  async start(watched: Iterable<string>): Promise<FileChange[]> {
    const { root, confined } = this.options;
    this.hasStarted = true;
    this.startedAt = Date.now();
    const repository =
      repositoryTop(root) === undefined ? undefined : new (await import('./git')).Repository(root);
    const [tracked, head] = await Promise.all([
      repository?.tracked().catch(nothing),
      repository?.head().catch(nothing),
    ]);
    if (repository && tracked) this.git = { repository, head };
    const asksGit = repository && tracked && tracked.size > MAX_PATHS_WITHOUT_GIT && !confined;
    const stamp = asksGit ? await repository.indexStamp().catch(nothing) : undefined;
    const converting = asksGit ? repository.converted([...tracked.keys()]).catch(nothing) : undefined;

    for (const paths of [watched, tracked?.keys() ?? []]) for (const path of paths) this.listing.watch(path);
    const sightings = this.listing.lookAtAll();
    // After the look, so that no file which changed meanwhile passes for clean.
    const [touched, converted] = asksGit
      ? await Promise.all([repository.touched().catch(nothing), converting])
      : [];
    if (tracked && stamp && touched && converted) {
      this.index = { stamp, touched };
      const unclean = new Set([...touched, ...converted]);
      for (const { item, old } of sightings) {
        const object = tracked.get(item.path);
        item.isIndexed = object !== undefined;
        if (!old && hasContent(item.metadata) && !unclean.has(item.path)) item.object = object;
      }
    }
    return this.compare(sightings, { isFirst: true });
  }

  saved(): SavedScan {
    return { startedAt: this.startedAt, scannedAt: this.scannedAt, items: this.listing.saved() };
  }

  /** In place of `start`. Git is then asked only for the earlier contents of files that were clean. */
  async restore({ startedAt, scannedAt, items }: SavedScan): Promise<void> {
    this.hasStarted = true;
    this.startedAt = startedAt;
    this.scannedAt = scannedAt;
    this.listing.restore(items);
    if (items.some(({ object }) => object !== undefined))
      this.git = { repository: new (await import('./git')).Repository(this.options.root), head: undefined };
  }

  /** `mayMove` says that the work since the last look included moving files. */
  async scan(mayMove: boolean): Promise<FileChange[]> {
    const touched = await this.askIndex().catch(() => (this.index = undefined));
    return this.compare(this.listing.lookAtAll(touched), { mayMove });
  }

  /** The indexed files that may have changed. Undefined if any may have. */
  private async askIndex(): Promise<Set<string> | undefined> {
    const { index, git } = this;
    if (!index || !git) return undefined;
    const touched = await git.repository.touched();
    const stamp = await git.repository.indexStamp();
    this.index = { stamp, touched };
    if (stamp === index.stamp) return new Set([...index.touched, ...touched]);
    // Staging or a checkout makes a changed file look clean.
    const tracked = await git.repository.tracked();
    for (const item of this.listing.items.values()) item.isIndexed = tracked.get(item.path) !== undefined;
    return undefined;
  }

  private async compare(
    sightings: Sighting[],
    { isFirst = false, keepsAll = false, mayMove = false },
  ): Promise<FileChange[]> {
    const since = this.scannedAt;
    if (!keepsAll) this.scannedAt = Date.now();
    const isAsItWas = ({ item, old }: Sighting): boolean => !old || isSame(old, item.metadata);
    const toRead = sightings.filter((it) => keepsAll || it.item.object === undefined || !isAsItWas(it));
    await this.fetchFromGit(toRead.filter((it) => it.item.object !== undefined && !isAsItWas(it)));

    const found: Found[] = [];
    let unread = MAX_BYTES;
    for (const sighting of toRead.sort((a, b) => a.item.metadata.size - b.item.metadata.size)) {
      const { item } = sighting;
      const { path, metadata, hash, object } = item;
      unread -= hasContent(metadata) ? metadata.size : 0;
      item.hash = this.read(item, unread >= 0, keepsAll);
      item.object = undefined;
      // Out of sight until now, it may have been there all along, and undo would delete a file that is called new.
      const wasHidden =
        !sighting.old && !isFirst && !keepsAll && hasContent(metadata) && metadata.ctimeMs >= since + 1;
      const old = wasHidden ? metadata : sighting.old;
      if (!old || (object !== undefined && isAsItWas(sighting))) continue;
      const before = wasHidden ? UNKNOWN_CONTENT : stoodInFor(hash, old, metadata) ? item.hash : hash;
      if (before === item.hash && old.mode === metadata.mode) continue;
      const modes = { before_mode: old.mode || undefined, after_mode: metadata.mode || undefined };
      found.push({
        change: { path, before, after: item.hash, ...modes },
        old: wasHidden ? ABSENT : old,
        now: metadata,
      });
    }
    if (!keepsAll) markMoves(found, this.startedAt, mayMove);
    return found.map(({ change }) => change).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Gives the hash of what is there now. As in git, a link's content is the path that it holds. */
  private read({ path, metadata, hash }: Item, mayRead: boolean, mustKeep: boolean): string | null {
    if (!hasContent(metadata)) return null;
    const absolute = `${this.options.root}/${path}`;
    try {
      if (isLinkMode(metadata.mode)) return this.keep(readlinkSync(absolute, 'buffer'), hash, true);
      if (mayRead && metadata.size <= MAX_TRACKED_BYTES)
        return this.keep(readWithoutBlocking(absolute), hash, mustKeep);
    } catch {
      // It is unreadable, or gone again.
    }
    return standInHash(metadata);
  }

  private keep(content: Buffer, base: string | null, mustKeep: boolean): string {
    const { room } = this;
    if (mustKeep) return this.options.contents.keep(content, base);
    if (room.files === 0 || room.bytes < content.length) return blobId(content);
    const hash = this.options.contents.keep(content, base);
    if (hash !== base) Object.assign(room, { files: room.files - 1, bytes: room.bytes - content.length });
    return hash;
  }

  /** Gives these files, which were clean and have changed, the hash of their earlier content. */
  private async fetchFromGit(sightings: Sighting[]): Promise<void> {
    if (sightings.length === 0) return;
    let unread = MAX_BYTES;
    const fetched = sightings.filter(({ old }) => (unread -= old?.size ?? 0) >= 0);
    const contents = await this.git?.repository
      .objects(fetched.map(({ item }) => item.object ?? ''))
      .catch(nothing);
    sightings.forEach(({ item, old }, index) => {
      const stored = contents?.[index];
      // Git keeps line ends as LF, and the file's size tells whether it was checked out with CRLF.
      const content = stored && (stored.length === old?.size ? stored : withCrlf(stored));
      if (content)
        item.hash = content.length === old?.size ? this.keep(content, null, false) : UNKNOWN_CONTENT;
      else item.hash = item.object && isBlobId(item.object) ? item.object : UNKNOWN_CONTENT;
    });
  }
}

const withCrlf = (content: Buffer): Buffer =>
  Buffer.from(content.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
