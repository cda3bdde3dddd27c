import { posix } from 'node:path';
import * as vscode from 'vscode';
import { counted } from '../../shared/views/words';
import type { Hunk } from '../../shared/undo/hunks';
import type { Change } from './review';

export const BASELINE_SCHEME = 'headway-baseline';
const ICONS = { added: 'diff-added', changed: 'diff-modified', deleted: 'diff-removed' };
const COLOURS = { added: 'added', changed: 'modified', deleted: 'deleted' };

/** The query names the file; with none the document is empty. */
export const baselineUri = ({ uri, path }: Change): vscode.Uri =>
  uri.with({ scheme: BASELINE_SCHEME, query: path });

export function treeItem(change: Change): vscode.TreeItem {
  const { path, kind, lines, uri, hunks } = change;
  const item = new vscode.TreeItem(posix.basename(path));
  const folder = path.includes('/') ? posix.dirname(path) : '';
  const size = lines && [lines.added > 0 && `+${lines.added}`, lines.removed > 0 && `−${lines.removed}`];
  const overlap = hunks.some(({ overlaps }) => overlaps) && 'also edited by you';
  const facts = [size?.filter(Boolean).join(' '), kind !== 'changed' && kind, overlap, folder];
  const look = kind === 'added' || kind === 'deleted' ? kind : 'changed';
  item.id = path;
  item.resourceUri = uri;
  item.contextValue = 'change';
  item.description = facts.filter(Boolean).join(' · ');
  item.tooltip = `${path}: ${kind} by the agent`;
  item.iconPath = new vscode.ThemeIcon(
    ICONS[look],
    new vscode.ThemeColor(`editorGutter.${COLOURS[look]}Background`),
  );
  item.accessibilityInformation = {
    label: `${path}, ${kind}${lines ? `, ${counted(lines.added, 'line')} added, ${lines.removed} removed` : ''}`,
  };
  item.command = { command: 'headway.review.open', title: 'Open Changes', arguments: [uri] };
  return item;
}

export function lenses({ uri, kind, hunks }: Change): vscode.CodeLens[] {
  const lens = (line: number, title: string, command: string, mark?: string): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
      title,
      command: command && `headway.review.${command}`,
      arguments: [uri, mark],
    });
  if (kind === 'added') return [lens(0, 'Keep', 'keep'), lens(0, 'Revert', 'revert')];
  return hunks.flatMap(({ start, end, old, marks: [mark], overlaps }) => [
    lens(start, 'Keep', 'keepHunk', mark),
    overlaps ? lens(start, 'Also edited by you', 'open') : lens(start, 'Revert', 'revertHunk', mark),
    ...(old.length > 0
      ? [lens(start, `${counted(old.length, 'line')} ${end > start ? 'replaced' : 'removed'}`, 'open')]
      : []),
  ]);
}

/** A hunk that only removes lines counts as lying on the line after them, or on the last. */
export function rangeOf({ start, end }: Hunk, document: vscode.TextDocument): vscode.Range {
  return document.validateRange(
    new vscode.Range(start, 0, Math.max(start, end - 1), Number.MAX_SAFE_INTEGER),
  );
}

/** Tints the agent's lines, and draws a rule where it only removed some. */
export class Decorations implements vscode.Disposable {
  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.insertedLineBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.addedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: 'solid',
    borderWidth: '2px 0 0 0',
    borderColor: new vscode.ThemeColor('editorGutter.deletedBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.deletedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });

  show(editor: vscode.TextEditor, hunks: Hunk[]): void {
    const ranges = (empty: boolean): vscode.Range[] =>
      hunks
        .filter(({ start, end }) => (start === end) === empty)
        .map((hunk) => rangeOf(hunk, editor.document));
    editor.setDecorations(this.added, ranges(false));
    editor.setDecorations(this.removed, ranges(true));
  }

  dispose(): void {
    this.added.dispose();
    this.removed.dispose();
  }
}
