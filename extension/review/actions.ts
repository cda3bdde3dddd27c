import * as vscode from 'vscode';
import { counted } from '../../shared/views/words';
import type { LiveChat } from '../chat/live';
import { notify } from '../notify';
import { baselineUri, rangeOf } from './display';
import type { Hunk } from '../../shared/undo/hunks';
import { pointsOf } from './points';
import type { Change, Reverted, Review } from './review';

const MAX_NAMED_FILES = 10;

function named(paths: string[]): string {
  const rest = paths.length - MAX_NAMED_FILES;
  return (
    paths.slice(0, MAX_NAMED_FILES).join(', ').replace(/\s/g, ' ') + (rest > 0 ? ` and ${rest} more` : '')
  );
}

function report({ notes }: Reverted): void {
  const rest = notes.length - MAX_NAMED_FILES;
  const text =
    notes.slice(0, MAX_NAMED_FILES).join(' ') + (rest > 0 ? ` Likewise ${counted(rest, 'more file')}.` : '');
  // A notification without a button is cut to one line.
  if (text) void notify('warning', text, 'OK');
}

export async function open(change: Change): Promise<void> {
  const { path, uri, kind, baseline } = change;
  if (baseline === undefined) {
    const left = change.reason;
    const why = left ? `It cannot be reverted: ${left}.` : 'It is binary, and can be kept or reverted whole.';
    void notify('information', `There is no comparison for ${path}. ${why}`);
    if (kind !== 'deleted') await vscode.commands.executeCommand('vscode.open', uri);
    return;
  }
  const right = kind === 'deleted' ? baselineUri(change).with({ query: '' }) : uri;
  await vscode.commands.executeCommand(
    'vscode.diff',
    baselineUri(change),
    right,
    `${path} (${kind} by Headway)`,
  );
}

export async function revert(chat: LiveChat, review: Review, changes: Change[], hunk?: Hunk): Promise<void> {
  const reverted = await review.revert(
    changes.map(({ path }) => path),
    { mark: hunk?.marks[0] },
  );
  if (reverted.paths.length > 0) {
    const what = hunk ? `your change at line ${hunk.start + 1} of` : 'your unkept changes to';
    chat.inform(`The user reverted ${what} ${named(reverted.paths)}. Read a file again before you edit it.`);
  }
  report(reverted);
}

export async function revertAll(chat: LiveChat, review: Review): Promise<void> {
  const changes = [...review.changes.values()];
  if (changes.length === 0) return;
  const detail = `${named(changes.map(({ path }) => path))}\n\nFiles that it created are deleted. Your own edits stay.`;
  const question = `Revert the agent's changes to ${counted(changes.length, 'file')}?`;
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Revert All')) {
    await revert(chat, review, changes);
  }
}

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
  const isThere = (): boolean =>
    chat.state.sessionId === sessionId && chat.entries.some(({ id }) => id === from);
  if (!isThere()) throw new Error('That point is not in this conversation.');
  const point = pointsOf(chat.entries).find(({ id }) => id === from);
  const paths = review.pathsSince(from);
  const detail = [
    point?.summary && `“${point.summary}”`,
    `${chat.state.running ? 'The run stops. ' : ''}This and all that follows leaves the conversation.`,
    paths.length > 0
      ? `The agent's changes since then are undone, even those you kept, in ${named(paths)}. Your own edits stay.`
      : 'The agent has changed no file since then.',
    'Commits, ignored files that commands wrote, and anything outside the folder are not undone.',
  ];
  const question = `Go back to before ${point?.title.toLowerCase() ?? 'this point'}?`;
  const options = { modal: true, detail: detail.filter(Boolean).join('\n\n') };
  if (!(await vscode.window.showWarningMessage(question, options, 'Go Back')) || !isThere()) return;
  await chat.stop();
  const reverted = await review.revert(review.pathsSince(from), { from });
  report(reverted);
  await chat.rewind(from);
  if (reverted.notes.length > 0) {
    chat.inform(`The user went back to this point, but later changes may remain in: ${named(paths)}.`);
  }
}
