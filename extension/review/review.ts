import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { pruneLedgers } from '../../shared/undo/ledger';
import { type Step, stepsByPath } from '../../shared/undo/steps';
import { type Hunk, type Item, Undo } from '../../shared/undo/undo';
import type { LiveChat } from '../chat/live';
import { editorUri } from '../uri';
import { buffers, pathOf } from './files';

/** Typing settles for this long before a file's hunks are worked out again. */
const SETTLE_MS = 150;

export interface Change extends Item {
  uri: vscode.Uri;
}

export interface Reverted {
  paths: string[];
  /** One sentence for each file that is not wholly back. */
  notes: string[];
}

/** One session's pending changes, kept up to date with the disk and the open buffers. */
export class Review implements vscode.Disposable {
  readonly changes = new Map<string, Change>();
  private readonly home = headwayHome(process.env);
  private readonly undo: Undo;
  private readonly folder: vscode.Uri;
  private readonly listeners: vscode.Disposable[];
  private readonly stale = new Set<string>();
  private steps: Map<string, Step[]>;
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly chat: LiveChat,
    private readonly root: string,
    ledger: { folder: string; sessionId: string },
    private readonly onChange: () => void,
  ) {
    this.undo = new Undo({
      home: this.home,
      sessionId: ledger.sessionId,
      root,
      buffers,
      releasedLedgers: ledger.folder,
    });
    pruneLedgers(ledger.folder, this.home);
    this.folder = editorUri(root);
    this.steps = stepsByPath(chat.entries);
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    const touch = (uri: vscode.Uri): void => this.touch([this.pathOf(uri) ?? '']);
    this.listeners = [
      watcher,
      watcher.onDidChange(touch),
      watcher.onDidCreate(touch),
      // A folder's deletion is one event.
      watcher.onDidDelete((uri) => {
        const gone = `${this.pathOf(uri) ?? ''}/`;
        this.touch([...this.steps.keys()].filter((path) => `${path}/`.startsWith(gone)));
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touch(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => touch(uri)),
      chat.onEntry((entry) => {
        const added = stepsByPath([entry]);
        for (const [path, steps] of added) {
          const known = this.steps.get(path) ?? [];
          if (known.at(-1)?.entry !== entry.id) this.steps.set(path, [...known, ...steps]);
        }
        this.touch(added.keys());
      }),
    ];
    this.touch(this.steps.keys());
  }

  pathOf(uri: vscode.Uri): string | undefined {
    return pathOf(this.root, uri);
  }

  changeAt(uri: vscode.Uri | undefined): Change | undefined {
    return uri && this.changes.size > 0 ? this.changes.get(this.pathOf(uri) ?? '') : undefined;
  }

  /** Brings `changes` up to date now. */
  refresh(): Promise<void> {
    return this.inTurn(() => undefined);
  }

  /** Keeps what was on show: a change that has come in since stays pending. */
  keep(changes: Change[], hunk?: Hunk): Promise<void> {
    return this.inTurn(() => {
      this.undo.keep(changes, hunk);
      for (const { path } of changes) this.stale.add(path);
    });
  }

  /** With `from`, all that the agent did from that entry on, kept or not. With `mark`, the hunk that has it. */
  revert(paths: string[], { from, mark }: { from?: number; mark?: string } = {}): Promise<Reverted> {
    return this.inTurn(async () => {
      const { entries } = this.chat;
      const items = await this.undo.apply(entries, await this.undo.plan(entries, { paths, from, mark }));
      for (const path of paths) this.stale.add(path);
      return {
        paths: items.flatMap(({ path, writes }) => (writes.length > 0 ? path : [])),
        notes: items.flatMap(({ path, outcome, reason }) =>
          reason ? `${outcome === 'partly' ? 'Part of ' : ''}${path} was left as it is: ${reason}.` : [],
        ),
      };
    });
  }

  /** The files that the agent changed from that entry on. */
  pathsSince(from: number): string[] {
    return [...this.steps]
      .filter(([, steps]) => steps.some(({ entry }) => entry >= from))
      .map(([path]) => path);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
  }

  private touch(paths: Iterable<string>): void {
    for (const path of paths) if (this.steps.has(path)) this.stale.add(path);
    if (this.stale.size === 0) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), SETTLE_MS);
  }

  /** One thing at a time, each followed by a look at the files that may have changed. */
  private inTurn<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = this.queue.then(work).finally(async () => {
      if (this.stale.size === 0) return;
      const paths = [...this.stale];
      this.stale.clear();
      const items = await this.undo.plan(this.chat.entries, { paths });
      for (const path of paths) this.changes.delete(path);
      for (const item of items.filter(({ kind }) => kind !== 'folder'))
        this.changes.set(item.path, { ...item, uri: vscode.Uri.joinPath(this.folder, item.path) });
      this.onChange();
    });
    this.queue = result.catch(() => undefined);
    return result;
  }
}
