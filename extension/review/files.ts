import * as vscode from 'vscode';
import { differences, splitLines } from '../../shared/undo/lines';
import type { Buffers } from '../../shared/undo/undo';
import { locate } from '../../shared/workspace/paths';

/** The path that a session's journal would give this file. */
export const pathOf = (root: string, uri: vscode.Uri): string | undefined =>
  uri.scheme === 'file' ? locate(root, uri.fsPath).relative : undefined;

const unsavedAt = (absolute: string): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) =>
      isDirty && uri.scheme === 'file' && locate(absolute, uri.fsPath).absolute === absolute,
  );

export const buffers: Buffers = {
  unsaved: (absolute) => unsavedAt(absolute)?.getText(),
  async replace(absolute, expected, text) {
    const document = unsavedAt(absolute);
    if (document?.getText() !== expected) throw new Error('it changed just now; try again');
    if (!(await vscode.workspace.applyEdit(editTo(document, text))))
      throw new Error('the editor refused the edit');
  },
};

const withEndsOf = ({ eol }: vscode.TextDocument, text: string): string =>
  text.replace(/\r\n?|\n/g, eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');

/** Only the lines that differ, so that cursors and folds stay. */
function editTo(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  const lines = splitLines(withEndsOf(document, text));
  for (const { from, to, start, end } of differences(splitLines(document.getText()), lines)) {
    const range = document.validateRange(new vscode.Range(from, 0, to, 0));
    edit.replace(document.uri, range, lines.slice(start, end).join(''));
  }
  return edit;
}
