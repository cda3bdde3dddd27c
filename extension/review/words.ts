// How changes, and what an undo makes of them, are put to the user and the model.
import * as vscode from 'vscode';
import { counted } from '../../shared/views/words';
import { foldersAbove } from '../../shared/undo/disk';
import type { Item } from '../../shared/undo/undo';
import { locate } from '../../shared/workspace/paths';
import { notify } from '../notify';
import { whatHappened } from './display';

const MAX_NAMED = 10;

const oneLine = (text: string): string => text.replace(/\s/g, ' ');

function firstFew(texts: string[], separator: string): string {
  const rest = texts.length - MAX_NAMED;
  return [...texts.slice(0, MAX_NAMED).map(oneLine), ...(rest > 0 ? [`and ${rest} more`] : [])].join(
    separator,
  );
}

/** A folder that came or went with a file is no news of its own. */
export function withoutImpliedFolders<Some extends Item>(items: Some[]): Some[] {
  const implied = new Set(items.flatMap(({ paths }) => paths.flatMap(foldersAbove)));
  return items.filter(({ kind, path }) => kind !== 'folder' || !implied.has(path));
}

export const isDone = ({ outcome }: Item): boolean => outcome === 'undo' || outcome === 'partly';

export const named = (items: Item[]): string =>
  firstFew(
    withoutImpliedFolders(items).flatMap(({ paths }) => paths),
    ', ',
  );

export function otherFoldersNote(root: string): string | undefined {
  const hasOthers = vscode.workspace.workspaceFolders?.some(({ uri }) => !locate(root, uri.fsPath).inside);
  return hasOthers ? 'What commands change in the other open folders is not tracked.' : undefined;
}

function effectOn({ kind, outcome, reason, writes, mayBeUsers }: Item): string | undefined {
  if (outcome === 'partly') return `in part, as ${reason ?? ''}`;
  if (outcome === 'cannot' || kind !== 'added' || mayBeUsers) return reason;
  return writes.some(({ target }) => target.mode !== 0) ? 'only your own lines stay' : 'it is deleted';
}

/** A dialog's list. Empty if there are no items. */
export function listed(heading: string, items: Item[]): string {
  const lines = withoutImpliedFolders(items).map((item) =>
    [`• ${item.path} (${whatHappened(item)})`, effectOn(item)].filter(Boolean).join(': '),
  );
  return lines.length > 0 ? `${heading}\n${firstFew(lines, '\n')}` : '';
}

/** Says what was done, then what was left and why. Gives the button pressed. */
export function report(summary: string, items: Item[], button = 'OK'): Thenable<string | undefined> {
  const left = items.flatMap(({ path, outcome, reason }) =>
    outcome === 'undo'
      ? []
      : `${outcome === 'partly' ? 'Part of ' : ''}${path} was left as it is: ${reason ?? ''}.`,
  );
  // A notification without a button is cut to one line.
  return notify(
    left.length > 0 ? 'warning' : 'information',
    `${summary} ${firstFew(left, ' ')}`.trim(),
    button,
  );
}

export const countDone = (items: Item[]): string =>
  counted(withoutImpliedFolders(items.filter(isDone)).length, 'change');
