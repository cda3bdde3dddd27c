import { posix } from 'node:path';
import * as vscode from 'vscode';
import { kindOf } from '../../shared/protocol/changes';
import type { Hunk, Item } from '../../shared/undo/undo';
import { counted } from '../../shared/views/words';
import type { Change } from './review';

export const BASELINE_SCHEME = 'headway-baseline';
export const EARLIER_SCHEME = 'headway-earlier';
const LOOKS: Record<Item['kind'], [icon: string, colour: string]> = {
  added: ['diff-added', 'added'],
  changed: ['diff-modified', 'modified'],
  deleted: ['diff-removed', 'deleted'],
  moved: ['diff-renamed', 'modified'],
  mode: ['key', 'modified'],
  link: ['link', 'modified'],
  folder: ['folder', 'modified'],
};

/** The query names the file; with none the document is empty. */
export const baselineUri = ({ uri, path }: Change): vscode.Uri =>
  uri.with({ scheme: BASELINE_SCHEME, query: path });

const octal = (mode: number): string => (mode & 0o7777).toString(8);

/** In a few words, such as `added` or `moved from docs`. */
export function whatHappened({ path, kind, moves, writes }: Item): string {
  const write = writes.find((it) => it.path === path);
  const [before, after] = [write?.target.mode, write?.now.mode];
  const isSameKind = before && after && kindOf(before) === kindOf(after);
  const mode = isSameKind && before !== after ? `mode ${octal(before)} → ${octal(after)}` : undefined;
  if (kind === 'moved')
    return moves.length > 0
      ? `moved from ${[...new Set(moves.map(({ from }) => from))].join(', ')}`
      : 'moved here';
  if (kind === 'mode') return mode ?? 'mode changed';
  if (kind !== 'link' && kind !== 'folder') return mode ? `${kind}, ${mode}` : kind;
  return `${kind} ${mode ?? (before === 0 ? 'added' : after === 0 ? 'deleted' : 'changed')}`;
}

export function treeItem(change: Change): vscode.TreeItem {
  const { path, kind, lines, uri, hunks, actors, mayBeUsers, role, outcome, reason = '' } = change;
  const item = new vscode.TreeItem(posix.basename(path));
  const folder = path.includes('/') ? posix.dirname(path) : '';
  const size = lines && [lines.added > 0 && `+${lines.added}`, lines.removed > 0 && `−${lines.removed}`];
  const what = whatHappened(change);
  const remarks = [
    role,
    mayBeUsers && 'may be yours',
    hunks.some(({ overlaps }) => overlaps) && 'also edited by you',
    ...actors.map(
      (actor) =>
        (actor === 'check' || actor === 'hook') && `${actors.length > 1 ? 'also ' : ''}by a ${actor}`,
    ),
  ].filter(Boolean);
  const [icon, colour] = LOOKS[kind];
  item.id = path;
  item.resourceUri = uri;
  item.contextValue = 'change';
  // A narrow view cuts the end off, so the remarks come first.
  item.description = [...remarks, size?.filter(Boolean).join(' '), what !== 'changed' && what, folder]
    .filter(Boolean)
    .join(' · ');
  item.tooltip = `${path}: ${[what, ...remarks].join(', ')}${outcome === 'cannot' ? `\nIt cannot be reverted: ${reason}.` : ''}`;
  item.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(`editorGutter.${colour}Background`));
  const counts = lines ? [`${counted(lines.added, 'line')} added`, `${lines.removed} removed`] : [];
  item.accessibilityInformation = { label: [path, what, ...remarks, ...counts].join(', ') };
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
