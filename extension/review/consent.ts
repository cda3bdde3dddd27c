// The one way to an undo: plan it, show the plan, and carry out no more than was shown.
import * as vscode from 'vscode';
import type { Item, Scope } from '../../shared/undo/undo';
import type { Conversation, LiveChat } from '../chat/live';
import { keepingSavable } from './buffers';
import type { Review } from './review';
import { isDone, listed, report } from './words';

export interface Request {
  scope: Scope;
  question: string;
  button: string;
  /** The dialog's first paragraphs. */
  preface?: () => string[];
  /** The path that the user clicked. If it alone is undone, and wholly, they are not asked. */
  clicked?: string;
  /** Throws if the request no longer makes sense. Gives the note for a redo. */
  check?: () => unknown;
  /** Follows the files, with the session still held. The run is stopped for it. */
  finish?: (conversation: Conversation) => Promise<void>;
}

interface Consent {
  items: Item[];
  includeUnknown: boolean;
}

const promiseOf = ({ paths, outcome, mayBeUsers }: Item): string =>
  JSON.stringify([paths, outcome, mayBeUsers]);

/** Gives the items as they turned out, or undefined if nothing was done. */
export async function undoWithConsent(
  chat: LiveChat,
  review: Review,
  request: Request,
): Promise<Item[] | undefined> {
  const { scope, check, finish } = request;
  const { undo } = review;
  const { sessionId } = chat.state;
  const verify = (): unknown => {
    if (chat.state.sessionId !== sessionId) throw new Error('The session has changed meanwhile. Try again.');
    return check?.();
  };
  // Nobody is asked about what would be refused, or about a session that has gone on elsewhere.
  await chat.hold({}, () => {
    undo.recover();
    return Promise.resolve();
  });
  for (let isAgain = false; ; isAgain = true) {
    verify();
    const consent = await ask(chat, review, request, isAgain);
    if (!consent) return undefined;
    verify();
    const paths = consent.items.flatMap(({ paths }) => paths);
    const promised = new Set(consent.items.map(promiseOf));
    const done = await chat.hold({ paths, stop: finish !== undefined }, async (conversation) => {
      const note = verify();
      // Later changes of other files can be reverted later, unless they leave with the conversation.
      const again = { ...(!finish && { paths }), ...scope, includeUnknown: consent.includeUnknown };
      const items = await undo.plan(chat.entries, again);
      if (!items.every((item) => promised.has(promiseOf(item)))) return undefined;
      const applied = await keepingSavable(() => undo.apply(chat.entries, items, note));
      await finish?.(conversation);
      return applied;
    });
    if (done) return done;
  }
}

async function ask(
  chat: LiveChat,
  { undo, caveat }: Review,
  request: Request,
  isAgain: boolean,
): Promise<Consent | undefined> {
  const { scope, question, button, preface, clicked, finish } = request;
  const sure = await undo.plan(chat.entries, scope);
  const hasDoubt = sure.some(({ mayBeUsers }) => mayBeUsers);
  const all = hasDoubt ? await undo.plan(chat.entries, { ...scope, includeUnknown: true }) : sure;
  const doubtful = all.filter((item) => item.mayBeUsers && isDone(item));
  const canDoSure = finish !== undefined || sure.some(isDone);
  const anyway = canDoSure ? 'Undo Those Too' : 'Revert Anyway';
  const buttons = [...(canDoSure ? [button] : []), ...(doubtful.length > 0 ? [anyway] : [])];
  if (buttons.length === 0) return void report('Nothing was reverted.', all);
  const isAsClicked = ({ outcome, kind, paths }: Item): boolean =>
    outcome === 'undo' && (kind === 'folder' || paths.every((path) => path === clicked));
  if (clicked !== undefined && !isAgain && !hasDoubt && sure.every(isAsClicked))
    return { items: sure, includeUnknown: false };

  const offered = new Set(doubtful.map(({ path }) => path));
  const detail = [
    isAgain && 'Files have changed meanwhile, so nothing was undone yet. This is how things stand now.',
    ...(preface?.() ?? []),
    sure.length === 0 && 'No tracked file has a change to undo.',
    listed('Will be undone:', sure.filter(isDone)),
    listed(
      'Cannot be undone:',
      sure.filter((item) => !isDone(item) && !offered.has(item.path)),
    ),
    listed(`May be your own, and stays unless you choose “${anyway}”:`, doubtful),
    clicked === undefined &&
      `Commits, and what commands wrote to ignored files or outside the folder, are not undone. ${caveat ?? ''}`,
    'Redo brings back what this removes.',
  ];
  const options = { modal: true, detail: detail.filter(Boolean).join('\n\n') };
  const answer = await vscode.window.showWarningMessage(question, options, ...buttons);
  if (answer === undefined) return undefined;
  return answer === anyway ? { items: all, includeUnknown: true } : { items: sure, includeUnknown: false };
}
