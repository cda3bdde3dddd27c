// The metadata of every watched path, kept between looks so that a look costs one lstat a path and no more.
import type { Stats } from 'node:fs';
import { isFolderMode, LINK_MODE } from '../protocol/changes';
import { blobId } from './contents';
import { tryLstat } from './files';
import { type Lister, Tree } from './tree';

/** How long a file's clock may stand still, where it shows fractions of a second and where it does not. */
const FINE_TICK_MS = 50;
const COARSE_TICK_MS = 2000;

export interface Metadata {
  /** Kind and permissions. 0 where nothing is, or only a pipe, socket or device. */
  mode: number;
  size: number;
  ino: number;
  ctimeMs: number;
  mtimeMs: number;
  birthtimeMs: number;
}

export const ABSENT: Metadata = { mode: 0, size: 0, ino: 0, ctimeMs: 0, mtimeMs: 0, birthtimeMs: 0 };

export class Item {
  metadata = ABSENT;
  /** While this holds, the same metadata means the same content. A second write within one tick would not show. */
  isSettled = false;
  /** Whether git would list it after a change, so that it needs no look otherwise. */
  isIndexed = false;
  /** Of its content; null for a folder or nothing. */
  hash: string | null = null;
  /** In place of `hash`, for a file that was not read because git has it. */
  object: string | undefined;
  /** It was named or has come into sight, and may have been there all along. */
  isUnseen = false;
  children: Item[] | undefined;
  /** The paths that a folder held, but that were ignored. */
  ignored: Set<string> | undefined;

  /** `isListed` is false for an ignored folder, of whose children only the named ones are watched. */
  constructor(
    readonly path: string,
    public isListed: boolean,
  ) {}
}

/** An item as JSON. */
export type SavedItem = Pick<Item, 'path' | 'isListed' | 'isSettled' | 'metadata' | 'hash' | 'object'> & {
  ignored?: string[];
};

/** A path whose metadata has moved, or cannot be relied on. */
export interface Sighting {
  item: Item;
  /** Undefined at a first sight of something that may have been there all along. */
  old: Metadata | undefined;
}

interface Look {
  now: number;
  found: Map<Item, Sighting>;
  list: Lister;
  relistsAll: boolean;
  touched: ReadonlySet<string> | undefined;
}

export const isSame = (a: Metadata, b: Metadata): boolean =>
  a.mode === b.mode &&
  a.size === b.size &&
  a.ino === b.ino &&
  a.ctimeMs === b.ctimeMs &&
  a.mtimeMs === b.mtimeMs;

/** In place of the hash of a file that was not read. A move keeps it. */
export function standInHash({ size, mtimeMs }: Pick<Metadata, 'size' | 'mtimeMs'>): string {
  return blobId(Buffer.from(`\0${size} ${mtimeMs}`));
}

/** Whether `hash` only stood in for a content that the file still has. */
export const stoodInFor = (hash: string | null, old: Metadata, now: Metadata): boolean =>
  old.size === now.size && old.mtimeMs === now.mtimeMs && hash === standInHash(old);

/** A path once seen stays watched, even if it is later ignored. */
export class Listing {
  readonly items = new Map<string, Item>();
  private readonly top = new Item('', false);
  private readonly tree: Tree;
  private rulesChanged = false;

  /** `excluded` are files and folders of ours that may lie under `root`. */
  constructor(
    private readonly root: string,
    private readonly excluded: string[],
  ) {
    this.tree = new Tree(root);
  }

  /** Watches a path whatever the ignore rules say, from the next look on. */
  watch(path: string): Item | undefined {
    const known = path === '' ? this.top : this.items.get(path);
    if (known || this.excluded.includes(path)) return known;
    const parent = this.watch(folderOf(path));
    if (!parent) return undefined;
    const item = this.add(parent, path, false);
    item.isUnseen = !parent.isListed || (parent.ignored?.has(path) ?? true) || this.isUnlisted(parent, path);
    return item;
  }

  /** Each folder comes before what it holds. */
  saved(): SavedItem[] {
    return [this.top, ...this.items.values()].map(
      ({ path, isListed, isSettled, metadata, hash, object, ignored }) => ({
        ...{ path, isListed, isSettled, metadata, hash, object },
        ignored: ignored && [...ignored],
      }),
    );
  }

  /** In place of a first look. */
  restore(items: SavedItem[]): void {
    for (const { metadata, ignored, ...rest } of items)
      Object.assign(
        rest.path === ''
          ? this.top
          : this.add(this.items.get(folderOf(rest.path)) ?? this.top, rest.path, false),
        rest,
        {
          metadata: metadata.mode === 0 ? ABSENT : metadata,
          ignored: ignored && new Set(ignored),
        },
      );
  }

  /** Some names, such as node_modules, are in no listing even as ignored, so their absence from one says nothing. */
  private isUnlisted(parent: Item, path: string): boolean {
    if (!tryLstat(`${this.root}/${path}`)) return false;
    return !this.tree
      .lister()(parent.path)
      .some((entry) => entry.path === path);
  }

  /** Looks at one path, and the folders above it. */
  lookAt(path: string): Sighting[] {
    const look = this.begin();
    const names = path.split('/');
    let isInFolder = true;
    for (const depth of names.keys()) {
      const item = this.watch(names.slice(0, depth + 1).join('/'));
      if (!item) break;
      item.isSettled = false;
      this.update(item, isInFolder, look);
      isInFolder = isFolderMode(item.metadata.mode);
      // The next whole look must still list what else is new in it.
      if (isInFolder) item.isSettled = false;
    }
    this.rulesChanged ||= changesRules(look);
    return [...look.found.values()];
  }

  /** Looks at everything. With `touched`, indexed files that are not in it are taken to be as they were. */
  lookAtAll(touched?: ReadonlySet<string>): Sighting[] {
    const isFirst = !this.top.isListed;
    this.top.isUnseen = isFirst;
    this.top.isListed = true;
    const look = { ...this.begin(), touched, relistsAll: this.rulesChanged };
    this.visit(this.top, true, look, isFirst);
    if (!isFirst && changesRules(look)) this.visit(this.top, true, { ...look, relistsAll: true }, false);
    this.rulesChanged = false;
    look.found.delete(this.top);
    return [...look.found.values()];
  }

  private begin(): Look {
    return {
      now: Date.now(),
      found: new Map(),
      list: this.tree.lister(),
      relistsAll: false,
      touched: undefined,
    };
  }

  private visit(item: Item, isInFolder: boolean, look: Look, isFirstListing: boolean): void {
    const hasMoved = this.update(item, isInFolder, look);
    const isFolder = isFolderMode(item.metadata.mode);
    const listedFirst =
      isFolder && item.isListed && (hasMoved || look.relistsAll)
        ? this.list(item, look, isFirstListing)
        : undefined;
    for (const child of item.children ?? []) {
      const isAbsent = child.metadata === ABSENT && !child.isUnseen;
      if (isAbsent && !hasMoved) continue;
      if (isFolder && child.isIndexed && child.isSettled && look.touched?.has(child.path) === false) continue;
      this.visit(child, isFolder, look, listedFirst?.has(child) ?? false);
    }
  }

  /** Gives the children that were there before we watched what they hold. */
  private list(folder: Item, look: Look, isFirstListing: boolean): Set<Item> {
    const wasIgnored = folder.ignored;
    const older = new Set<Item>();
    folder.ignored = new Set();
    // A watched file stays watched whatever the rules say, and asking them is the slowest part of a look.
    for (const { path, kind, ignored } of look.list(folder.path, this.items)) {
      const known = this.items.get(path);
      if (ignored) folder.ignored.add(path);
      if (ignored && known) known.isListed = false;
      if (ignored || this.excluded.includes(path)) continue;
      const child = known ?? this.add(folder, path, true);
      const wasHidden = isFirstListing || (wasIgnored?.has(path) ?? false);
      if (!known) child.isUnseen = wasHidden;
      if (kind !== 'folder' || known?.isListed) continue;
      if (wasHidden) older.add(child);
      child.isListed = true;
      child.isSettled = false;
    }
    return older;
  }

  private add(parent: Item, path: string, isListed: boolean): Item {
    const item = new Item(path, isListed);
    (parent.children ??= []).push(item);
    this.items.set(path, item);
    return item;
  }

  /** True if it may have changed. What lies behind a link that took a folder's place is another file. */
  private update(item: Item, isInFolder: boolean, look: Look): boolean {
    const stats = isInFolder ? tryLstat(`${this.root}/${item.path}`) : undefined;
    const { isUnseen } = item;
    item.isUnseen = false;
    if (!isUnseen && item.isSettled && stats && isSame(stats, item.metadata)) return false;
    const [old, metadata] = [item.metadata, metadataOf(stats)];
    if (!isUnseen && old === ABSENT && metadata === ABSENT) return false;
    if (!look.found.has(item)) look.found.set(item, { item, old: isUnseen ? undefined : old });
    item.metadata = metadata;
    item.isSettled =
      look.now - metadata.ctimeMs > (metadata.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
    return true;
  }
}

const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

function changesRules({ found }: Look): boolean {
  for (const { item, old } of found.values())
    if (item.path.endsWith('.gitignore') && old && !isSame(old, item.metadata)) return true;
  return false;
}

function metadataOf(stats: Stats | undefined): Metadata {
  if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) return ABSENT;
  const { mode, size, ino, ctimeMs, mtimeMs, birthtimeMs } = stats;
  return { mode: stats.isSymbolicLink() ? LINK_MODE : mode, size, ino, ctimeMs, mtimeMs, birthtimeMs };
}
