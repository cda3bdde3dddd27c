import * as vscode from 'vscode';
import { decode, encode, UTF8 } from '../../shared/tools/text-file';
import { committedMode } from '../../shared/workspace/git';
import { locate } from '../../shared/workspace/paths';
import { isSame, placeOf, readPlace, replacePlace } from './disk';
import { differences, splitLines } from './lines';

/** The path that a session's journal would give this file. */
export const pathOf = (root: string, uri: vscode.Uri): string | undefined =>
  uri.scheme === 'file' ? locate(root, uri.fsPath).relative : undefined;

export const openDocuments = (root: string): Map<string | undefined, vscode.TextDocument> =>
  new Map(vscode.workspace.textDocuments.map((document) => [pathOf(root, document.uri), document]));

/** A file as the user has it at one moment: its unsaved buffer if there is one, or else what is on disk. */
export class Snapshot {
  readonly content: Buffer | null;
  readonly isUnsaved: boolean;
  private readonly absolute: string;
  private readonly onDisk: Buffer | null;
  private readonly version: number | undefined;

  /** Throws the reason why the file cannot be reverted. */
  constructor(
    private readonly root: string,
    private readonly path: string,
    private readonly document: vscode.TextDocument | undefined,
  ) {
    this.absolute = placeOf(root, path);
    this.content = this.onDisk = readPlace(this.absolute);
    this.version = document?.version;
    this.isUnsaved = document?.isDirty ?? false;
    if (!document?.isDirty) return;
    const encoding = (this.onDisk && decode(this.onDisk)?.encoding) ?? UTF8;
    const buffer = encode({ text: document.getText(), encoding });
    if (!buffer) throw new Error('it has unsaved edits and is not in UTF-8; save it first');
    this.content = buffer;
  }

  /** Throws, and changes nothing, if the file has moved on since. */
  async replace(content: Buffer | null): Promise<void> {
    const { root, path, absolute, onDisk, isUnsaved } = this;
    const gitMode = onDisk ? undefined : await committedMode(root, path);
    const document = openDocuments(root).get(path);
    const typedIn = document === this.document ? document?.version !== this.version : document?.isDirty;
    if (typedIn || !isSame(readPlace(absolute), onDisk)) throw new Error('it changed just now; try again');
    const text = content && decode(content)?.text;
    if (document && typeof text === 'string' && (isUnsaved || this.savesExactly(document, text, content))) {
      if (!(await vscode.workspace.applyEdit(editTo(document, text))))
        throw new Error('the editor refused the edit');
      if (!isUnsaved && !(await saveAsItIs(document, text)))
        throw new Error('it is reverted in the editor, but could not be saved');
    } else if (isUnsaved) throw new Error('it has unsaved edits');
    else replacePlace(absolute, onDisk, content, gitMode);
  }

  /** A buffer has one encoding and one kind of line end, and may lag behind the disk. */
  private savesExactly(document: vscode.TextDocument, text: string, content: Buffer | null): boolean {
    const file = this.onDisk && decode(this.onDisk);
    return (
      file?.text === document.getText() &&
      text === withEndsOf(document, text) &&
      isSame(encode({ ...file, text }) ?? null, content)
    );
  }
}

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

/** Format-on-save and its kind would rewrite the user's lines. Only the active editor can be saved without them. */
async function saveAsItIs(document: vscode.TextDocument, text: string): Promise<boolean> {
  if (vscode.window.activeTextEditor?.document !== document) await vscode.window.showTextDocument(document);
  // What the user has typed meanwhile is theirs to save.
  if (document.getText() !== text) return false;
  await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
  return !document.isDirty;
}
