// Tells a running session what the person saves, creates, renames and deletes in this window.
import * as vscode from 'vscode';
import type { Session } from '../../shared/host/session';

/** A save that fails is followed by no event. */
const MAX_WRITE_MS = 10_000;

export function watchOwnWrites(current: () => Session | undefined): vscode.Disposable {
  const underWay = new Map<string, () => void>();
  const keyOf = (uris: readonly vscode.Uri[]): string => uris.join('\n');

  /** Resolves once the session has looked at the files as they were before. */
  function begin(uris: readonly vscode.Uri[], texts?: () => string[]): Promise<void> {
    const session = current();
    const paths = uris.flatMap(({ scheme, fsPath }) => (scheme === 'file' ? fsPath : []));
    if (!session || paths.length === 0) return Promise.resolve();
    end(uris);
    const written = new Promise<void>((resolve) => {
      underWay.set(keyOf(uris), resolve);
      setTimeout(resolve, MAX_WRITE_MS).unref();
    });
    return new Promise((ready) => {
      const wait = (): Promise<void> => (ready(), written);
      session.byPerson(paths, wait, texts).catch(() => ready());
    });
  }

  /** A formatter may still change the text before it is written, and the person may go on typing after. */
  function beginSave(document: vscode.TextDocument): Promise<void> {
    const asked = document.getText();
    return begin([document.uri], () =>
      document.isDirty ? [asked, document.getText()] : [document.getText(), asked],
    );
  }

  function end(uris: readonly vscode.Uri[]): void {
    underWay.get(keyOf(uris))?.();
    underWay.delete(keyOf(uris));
  }

  const ends = (files: vscode.FileRenameEvent['files']): vscode.Uri[] =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument((event) => event.waitUntil(beginSave(event.document))),
    workspace.onDidSaveTextDocument(({ uri }) => end([uri])),
    workspace.onWillCreateFiles((event) => event.waitUntil(begin(event.files))),
    workspace.onDidCreateFiles(({ files }) => end(files)),
    workspace.onWillDeleteFiles((event) => event.waitUntil(begin(event.files))),
    workspace.onDidDeleteFiles(({ files }) => end(files)),
    workspace.onWillRenameFiles((event) => event.waitUntil(begin(ends(event.files)))),
    workspace.onDidRenameFiles(({ files }) => end(ends(files))),
  );
}
