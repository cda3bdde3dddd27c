import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { contentStore } from '../../shared/journal/journal';
import { messageOf } from '../../shared/protocol/errors';
import { earlierContent } from '../../shared/workspace/git';
import type { LiveChat } from '../chat/live';
import { editorUri } from '../uri';
import { openDocuments, pathOf, Snapshot } from './files';
import type { Hunk } from './hunks';
import { Ledger, pruneLedgers, type Step, stepsByPath } from './ledger';
import { blocked, type Pending, pendingOf } from './pending';

/** Typing settles for this long before a file's hunks are worked out again. */
const SETTLE_MS = 150;

export interface Change extends Pending {
  path: string;
  uri: vscode.Uri;
  /** Its last change by the agent. */
  entry: number;
  snapshot?: Snapshot;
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
  private readonly ledger: Ledger;
  private readonly folder: vscode.Uri;
  private readonly listeners: vscode.Disposable[];
  private readonly stale = new Set<string>();
  private steps: Map<string, Step[]>;
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    chat: LiveChat,
    private readonly root: string,
    ledger: { folder: string; sessionId: string },
    private readonly onChange: () => void,
  ) {
    this.ledger = new Ledger(ledger.folder, ledger.sessionId);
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
      for (const { path, entry, hunks } of changes) {
        if (hunk && hunks.length > 1) this.ledger.keepHunk(path, hunk);
        else this.ledger.keepFile(path, entry);
        this.stale.add(path);
      }
      this.ledger.save();
    });
  }

  /** With `from`, all that the agent did from that entry on, kept or not. With `mark`, the hunk that has it. */
  revert(paths: string[], { from, mark }: { from?: number; mark?: string } = {}): Promise<Reverted> {
    return this.inTurn(async () => {
      const reverted: Reverted = { paths: [], notes: [] };
      const documents = openDocuments(this.root);
      for (const path of paths) {
        this.stale.add(path);
        const change = await this.examine(path, documents.get(path), from);
        const hunk = change?.hunks.find(({ marks }) => mark !== undefined && marks.includes(mark));
        const isUnsaved = documents.get(path)?.isDirty;
        if (!change && isUnsaved && (await this.examine(path, undefined, from))) {
          reverted.notes.push(
            `${path} was left as it is: its unsaved buffer does not hold the change that is on disk.`,
          );
        }
        if (!change || (mark !== undefined && !hunk)) continue;
        try {
          const { content, hunks, left } = change.revert(hunk);
          if (content === undefined) throw new Error(left);
          await change.snapshot?.replace(content);
          this.ledger.noteRevert(path, change.entry, hunks);
          reverted.paths.push(path);
          if (left) reverted.notes.push(`Part of ${path} was left as it is: ${left}.`);
          if (isUnsaved)
            reverted.notes.push(`${path} had unsaved edits, so it was reverted in the editor and not saved.`);
        } catch (error) {
          reverted.notes.push(`${path} was left as it is: ${messageOf(error)}.`);
        }
      }
      try {
        this.ledger.save();
      } catch (error) {
        reverted.notes.push(`The record of this could not be stored: ${messageOf(error)}`);
      }
      return reverted;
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

  private async examine(
    path: string,
    document?: vscode.TextDocument,
    from?: number,
  ): Promise<Change | undefined> {
    const steps = this.steps.get(path) ?? [];
    const stored = this.ledger.of(path);
    const decisions = from === undefined ? stored : { ...stored, keptThrough: from - 1, kept: [] };
    const place = { path, uri: vscode.Uri.joinPath(this.folder, path), entry: steps.at(-1)?.entry ?? 0 };
    if (place.entry <= decisions.keptThrough) return undefined;
    try {
      const snapshot = new Snapshot(this.root, path, document);
      const store = contentStore(this.home);
      const pending = await pendingOf(steps, decisions, snapshot.content, (hash) =>
        earlierContent(store, this.root, path, hash),
      );
      return pending && { ...pending, ...place, snapshot };
    } catch (error) {
      return { ...blocked(steps[0]?.before === null ? 'added' : 'changed', messageOf(error)), ...place };
    }
  }

  /** One thing at a time, each followed by a look at the files that may have changed. */
  private inTurn<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = this.queue.then(work).finally(async () => {
      if (this.stale.size === 0) return;
      const documents = openDocuments(this.root);
      for (const path of [...this.stale]) {
        this.stale.delete(path);
        const change = await this.examine(path, documents.get(path));
        if (change) this.changes.set(path, change);
        else this.changes.delete(path);
      }
      this.onChange();
    });
    this.queue = result.catch(() => undefined);
    return result;
  }
}
