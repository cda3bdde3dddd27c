import * as vscode from 'vscode';
import type { Proof } from '../../shared/protocol/proof';
import type { FileChange } from '../../shared/protocol/outcome';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { command } from '../notify';
import type { Freshness } from '../status/freshness';

export interface TreeResult {
  root: string;
  proof: Proof;
  changes: FileChange[];
  /** Why the `proof` command would fail. */
  objections: string[];
  /** When it ended, in milliseconds since 1970. */
  at: number;
  freshness: Freshness;
}

/** The window's proofs of the working tree, one at a time, and their commands. */
export class TreeProofs implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  latest: TreeResult | undefined;
  /** From the first check on. */
  isRunning = false;
  private current: { stopper: AbortController; ended: Promise<unknown> } | undefined;
  private readonly listeners: { dispose(): unknown }[];

  constructor(private readonly chat: LiveChat) {
    this.listeners = [
      this.changed,
      command('prove', () => this.prove()),
      // The chat's and the status bar's own, and so not in the manifest.
      command('useTestCommand', async () => (await load('checks')).useTestCommand(chat)),
      command('showProof', async () => this.latest && void (await load('prove')).showResult(this.latest)),
      chat.onState(({ running }) => {
        if (running && this.isRunning)
          this.current?.stopper.abort('The proof was cancelled, since a run has begun.');
      }),
    ];
  }

  /** Resolves once every file is back. */
  async stop(): Promise<void> {
    this.current?.stopper.abort();
    if (this.isRunning) await this.current?.ended;
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private async prove(): Promise<void> {
    const { proveChanges, showResult } = await load('prove');
    if (this.current) throw new Error('A proof is already under way.');
    const stopper = new AbortController();
    const proving = proveChanges(this.chat, stopper, () => {
      this.isRunning = true;
      this.changed.fire();
    });
    this.current = { stopper, ended: proving.catch(() => undefined) };
    try {
      const result = await proving;
      this.latest = result ?? this.latest;
      if (result) void showResult(result);
    } finally {
      this.current = undefined;
      this.isRunning = false;
      this.changed.fire();
    }
  }
}
