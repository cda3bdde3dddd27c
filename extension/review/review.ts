import { unwatchFile, watchFile } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { changesIn } from '../../shared/protocol/changes';
import type { Entry } from '../../shared/protocol/entry';
import { foldersAbove } from '../../shared/undo/disk';
import { pruneLedgers } from '../../shared/undo/ledger';
import { type Hunk, type Item, Undo } from '../../shared/undo/undo';
import { locate } from '../../shared/workspace/paths';
import type { LiveChat, SessionPlace } from '../chat/live';
import { showFailure } from '../notify';
import { filesAreBack } from '../proof/loans';
import { editorUri } from '../uri';
import { buffers } from './buffers';
import { type Role, rolesOf } from './roles';
import { otherFoldersNote, withoutImpliedFolders } from './words';

/** Typing settles for this long before a file's hunks are worked out again. */
const SETTLE_MS = 150;
/** How often to look for another window's decisions. */
const POLL_MS = 1000;

export interface Change extends Item {
  uri: vscode.Uri;
  /** Set if it changes what the checks expect, or how they run. */
  role?: Role;
}

export function undoOf({ globalStorageUri }: vscode.ExtensionContext, place: SessionPlace): Undo {
  const home = headwayHome(process.env);
  const releasedLedgers = join(globalStorageUri.fsPath, 'review');
  pruneLedgers(releasedLedgers, home);
  return new Undo({ ...place, home, buffers, releasedLedgers });
}

/** One session's pending changes, kept up to date with the disk, the open buffers and other windows. */
export class Review implements vscode.Disposable {
  /** Sorted by path. */
  changes: Change[] = [];
  canRedo = false;
  /** Those, and the folders that came or went with them. */
  private items: Change[] = [];
  /** Every path in the record, by the editor's name for it. */
  private readonly paths = new Map<string, string>();
  private readonly folder: vscode.Uri;
  private readonly listeners: vscode.Disposable[];
  private readonly stale = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly chat: LiveChat,
    readonly root: string,
    readonly undo: Undo,
    private readonly onChange: () => void,
  ) {
    this.folder = editorUri(root);
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    const touch = (uri: vscode.Uri): void => this.touch([this.pathOf(uri) ?? []].flat());
    const touchAll = (): void => this.touch(this.paths.values());
    watchFile(undo.file, { interval: POLL_MS, persistent: false }, touchAll);
    this.listeners = [
      watcher,
      watcher.onDidChange(touch),
      watcher.onDidCreate(touch),
      // A folder's deletion is one event.
      watcher.onDidDelete((gone) => {
        const folder = `${gone.toString()}/`;
        this.touch([...this.paths].flatMap(([uri, path]) => (`${uri}/`.startsWith(folder) ? path : [])));
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touch(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => touch(uri)),
      chat.onEntry((entry) => this.follow(entry)),
      new vscode.Disposable(() => unwatchFile(undo.file, touchAll)),
    ];
    for (const entry of chat.entries) this.follow(entry);
  }

  /** What the list would be wrongly taken to cover. */
  get caveat(): string | undefined {
    return otherFoldersNote(this.root);
  }

  changeAt(uri: vscode.Uri): Change | undefined {
    const path = this.changes.length > 0 ? this.pathOf(uri) : undefined;
    return path === undefined ? undefined : this.changes.find(({ paths }) => paths.includes(path));
  }

  /** Brings `changes` up to date now. With `all`, also for files of which no change is known. */
  refresh(all = false): Promise<void> {
    if (all) this.touch(this.paths.values());
    const result = this.queue.then(() => this.examine());
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Keeps what was on show: a change that has come in since stays pending. */
  keep(changes: Change[], hunk?: Hunk): void {
    const above = (some: Change[]): Set<string> =>
      new Set(some.flatMap(({ paths }) => paths.flatMap(foldersAbove)));
    const kept = new Set(changes.map(({ path }) => path));
    const [around, needed] = [above(changes), above(this.changes.filter(({ path }) => !kept.has(path)))];
    const folders = this.items.filter(
      ({ kind, path }) => kind === 'folder' && around.has(path) && !needed.has(path),
    );
    this.undo.keep([...changes, ...folders], hunk);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
  }

  private uriOf(path: string): vscode.Uri {
    return isAbsolute(path) ? editorUri(path) : vscode.Uri.joinPath(this.folder, path);
  }

  /** As the record names the file, if it does. It may be open under the name of a link. */
  private pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== 'file') return undefined;
    const known = this.paths.get(uri.toString());
    if (known !== undefined) return known;
    const { inside, relative, absolute } = locate(this.root, uri.fsPath);
    return this.paths.get(this.uriOf(inside ? relative : absolute.split(sep).join('/')).toString());
  }

  private follow({ event }: Entry): void {
    const paths = changesIn(event).map(({ path }) => path);
    for (const path of paths) this.paths.set(this.uriOf(path).toString(), path);
    if (paths.length > 0) this.touch(paths);
  }

  private touch(paths: Iterable<string>): void {
    for (const path of paths) this.stale.add(path);
    if (this.stale.size === 0) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh().catch(showFailure), SETTLE_MS);
  }

  private async examine(): Promise<void> {
    // An experiment's files would read as reverted.
    await filesAreBack();
    const stale = new Set(this.stale);
    this.stale.clear();
    const found = stale.size > 0 ? await this.undo.plan(this.chat.entries, { paths: [...stale] }) : [];
    for (const path of found.flatMap(({ paths }) => paths)) stale.add(path);
    const roles = await rolesOf(this.root, found);
    this.items = [
      ...this.items.filter(({ paths }) => !paths.some((path) => stale.has(path))),
      ...found.map((item) => ({ ...item, uri: this.uriOf(item.path), role: roles.get(item.path) })),
    ].sort((a, b) => a.path.localeCompare(b.path));
    this.changes = withoutImpliedFolders(this.items);
    this.canRedo = this.undo.redoable() !== undefined;
    this.onChange();
  }
}
