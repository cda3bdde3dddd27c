import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ProposedEdit } from '../../shared/tools/tool';
import { activeUri, closeTabsOf } from './tabs';

const SCHEME = 'headway-proposal';

const uriOf = (id: number, side: 'before' | 'after', { path }: ProposedEdit): vscode.Uri =>
  vscode.Uri.from({ scheme: SCHEME, path: `/${basename(path)}`, query: `${id} ${side}` });

/** Edits that wait for approval, shown read-only in the diff editor. Nothing is on disk until then. */
export class EditPreviews implements vscode.Disposable {
  private readonly edits = new Map<number, ProposedEdit>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      this.edits.get(Number.parseInt(query))?.[query.endsWith('after') ? 'after' : 'before'] ?? '',
  });

  /** The prompt whose diff is in the active tab. */
  get activeId(): number | undefined {
    const uri = activeUri();
    return uri?.scheme === SCHEME ? Number.parseInt(uri.query) : undefined;
  }

  async show(id: number, edit: ProposedEdit): Promise<void> {
    this.edits.set(id, edit);
    const title = `${basename(edit.path)} (${edit.before === undefined ? 'proposed new file' : 'proposed edit'})`;
    await vscode.commands.executeCommand(
      'vscode.diff',
      uriOf(id, 'before', edit),
      uriOf(id, 'after', edit),
      title,
      { preserveFocus: true },
    );
    // The answer can come before the editor has opened.
    if (!this.edits.has(id)) await closeTabsOf(uriOf(id, 'after', edit));
  }

  async close(id: number): Promise<void> {
    const edit = this.edits.get(id);
    this.edits.delete(id);
    if (edit) await closeTabsOf(uriOf(id, 'after', edit));
  }

  dispose(): void {
    this.registration.dispose();
  }
}
