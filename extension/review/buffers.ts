// Unsaved text, as undo reads and changes it.
import { utimesSync } from 'node:fs';
import * as vscode from 'vscode';
import { differences, splitLines } from '../../shared/workspace/lines';
import type { Buffers } from '../../shared/undo/undo';
import { tryLstat } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';

const realPathOf = ({ uri }: vscode.TextDocument): string => locate(uri.fsPath, '').absolute;

const unsavedDocuments = (): vscode.TextDocument[] =>
  vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');

const unsavedAt = (absolute: string): vscode.TextDocument | undefined =>
  unsavedDocuments().find((document) => realPathOf(document) === absolute);

export const buffers: Buffers = {
  unsaved: (absolute) => unsavedAt(absolute)?.getText(),
  async replace(absolute, expected, text) {
    const document = unsavedAt(absolute);
    if (document?.getText() !== expected) throw new Error('it changed just now; try again');
    if (!(await vscode.workspace.applyEdit(editTo(document, text))))
      throw new Error('the editor refused the edit');
  },
};

/** Only the lines that differ, so that cursors and folds stay. */
function editTo(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  const lines = splitLines(text.replace(/\r\n?|\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n'));
  for (const { from, to, start, end } of differences(splitLines(document.getText()), lines)) {
    const range = document.validateRange(new vscode.Range(from, 0, to, 0));
    edit.replace(document.uri, range, lines.slice(start, end).join(''));
  }
  return edit;
}

/**
 * For work that changes a file and its unsaved text alike. The editor refuses to save over a newer file,
 * so such a file keeps its time until the text is saved or thrown away.
 */
export async function keepingSavable<Value>(work: () => Promise<Value>): Promise<Value> {
  const before = unsavedDocuments().map((document) => {
    const path = realPathOf(document);
    return { document, path, version: document.version, time: tryLstat(path)?.mtime };
  });
  const result = await work();
  for (const { document, path, version, time } of before) {
    if (!time || document.version === version) continue;
    setTime(path, time);
    const end = (): void => {
      if (document.isDirty && !document.isClosed) return;
      listeners.dispose();
      // Build tools go by the time.
      setTime(path, new Date());
    };
    const { onDidChangeTextDocument, onDidCloseTextDocument } = vscode.workspace;
    const listeners = vscode.Disposable.from(onDidChangeTextDocument(end), onDidCloseTextDocument(end));
  }
  return result;
}

function setTime(path: string, time: Date): void {
  try {
    utimesSync(path, time, time);
  } catch {
    // It is gone, or the editor asks before it saves.
  }
}
