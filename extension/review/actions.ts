import { posix } from 'node:path';
import * as vscode from 'vscode';
import { stepsByPath } from '../../shared/undo/steps';
import type { Hunk, Item } from '../../shared/undo/undo';
import type { LiveChat } from '../chat/live';
import { notify } from '../notify';
import { evidentRoot } from '../setup/folder';
import { compare } from './compare';
import { type Request, undoWithConsent } from './consent';
import { baselineUri, rangeOf, whatHappened } from './display';
import { pointsOf } from './points';
import { bookmarkBefore } from './redo';
import type { Change, Review } from './review';
import { countDone, isDone, named, report } from './words';

export { redo } from './redo';

export async function open(change: Change): Promise<void> {
  const { path, uri, kind, baseline, outcome, reason = '' } = change;
  const title = `${path} (${whatHappened(change)})`;
  if (baseline === undefined) {
    const why =
      outcome === 'cannot' ? `It cannot be reverted: ${reason}.` : 'It can be kept or reverted whole.';
    void notify('information', `There are no lines to compare for ${title}. ${why}`, 'OK');
    if (!['deleted', 'folder', 'link'].includes(kind))
      await vscode.commands.executeCommand('vscode.open', uri);
    return;
  }
  const right = kind === 'deleted' ? baselineUri(change).with({ query: '' }) : uri;
  await vscode.commands.executeCommand('vscode.diff', baselineUri(change), right, title);
}

/** The change that awaits a decision, else all that the session did to the file, else the file. */
export async function showChange(chat: LiveChat, pending: Change[], given: unknown): Promise<void> {
  const root = chat.state.root ?? evidentRoot();
  if (typeof given !== 'string' || root === undefined)
    throw new Error('headway.showChange needs a path in an open folder.');
  const path = posix.normalize(given);
  const change = pending.find(({ paths }) => paths.includes(path));
  if (change?.baseline !== undefined) return open(change);
  const [first] = stepsByPath(chat.entries).get(path) ?? [];
  return compare(root, path, first?.before);
}

function offerRedo(summary: string, items: Item[]): void {
  void report(summary, items, 'Redo').then(
    (pressed) => pressed && vscode.commands.executeCommand('headway.redo'),
  );
}

async function revertFor(chat: LiveChat, review: Review, request: Request, hunk?: Hunk): Promise<void> {
  const items = await undoWithConsent(chat, review, request);
  if (!items) return;
  const done = items.filter(isDone);
  if (done.length === 0) return void report('Nothing was reverted.', items);
  const what = hunk ? `your change at line ${hunk.start + 1} of` : 'your unkept changes to';
  chat.inform(`The user reverted ${what} ${named(done)}. Read a file again before you edit it.`);
  offerRedo(`Reverted ${countDone(done)}.`, items);
}

export function revert(chat: LiveChat, review: Review, { path }: Change, hunk?: Hunk): Promise<void> {
  const scope = { paths: [path], mark: hunk?.marks[0] };
  return revertFor(
    chat,
    review,
    { scope, clicked: path, question: `Revert ${path}?`, button: 'Revert' },
    hunk,
  );
}

export const revertAll = (chat: LiveChat, review: Review): Promise<void> =>
  revertFor(chat, review, {
    scope: {},
    question: 'Revert all changes that are not kept?',
    button: 'Revert All',
  });

/** The hunk that a lens names, or else the one at the cursor. */
export function hunkOf({ hunks }: Change, mark: unknown): Hunk | undefined {
  if (typeof mark === 'string') return hunks.find(({ marks }) => marks.includes(mark));
  const editor = vscode.window.activeTextEditor;
  const hunk =
    editor && hunks.find((hunk) => rangeOf(hunk, editor.document).contains(editor.selection.active));
  if (!hunk) void notify('information', 'Put the cursor in a change that the agent made.');
  return hunk;
}

async function pickPoint(chat: LiveChat): Promise<number | undefined> {
  const items = pointsOf(chat.entries).map(({ id, kind, title, summary }) => ({
    id,
    label: title,
    description: summary,
    iconPath: new vscode.ThemeIcon(kind === 'message' ? 'account' : 'debug-step-back'),
  }));
  const options = { title: 'Go Back', placeHolder: 'Go back to just before…', matchOnDescription: true };
  return (await vscode.window.showQuickPick(items.reverse(), options))?.id;
}

export async function rewind(chat: LiveChat, review: Review, given: unknown): Promise<void> {
  const { sessionId } = chat.state;
  const from = typeof given === 'number' ? given : await pickPoint(chat);
  if (from === undefined) return;
  const point = pointsOf(chat.entries).find(({ id }) => id === from);
  const items = await undoWithConsent(chat, review, {
    scope: { from },
    question: `Go back to before ${point?.title.toLowerCase() ?? 'this point'}?`,
    button: 'Go Back',
    preface: () => [
      point?.summary ? `“${point.summary}”` : '',
      `${chat.state.running ? 'The run stops. ' : ''}This and all that follows leaves the conversation. The lists include changes that you kept.`,
    ],
    check() {
      if (chat.state.sessionId !== sessionId || !chat.entries.some(({ id }) => id === from))
        throw new Error('That point is not in this conversation.');
      return bookmarkBefore(chat.entries, from);
    },
    finish: (conversation) => conversation.rewind(from),
  });
  if (!items) return;
  const left = items.filter(({ outcome }) => outcome !== 'undo');
  if (left.length > 0)
    chat.inform(`The user went back to this point, but later changes remain in: ${named(left)}.`);
  offerRedo(`Went back, and undid ${countDone(items)}.`, items);
}
