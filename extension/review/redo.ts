// Takes back the latest Revert or Go back.
import * as z from 'zod';
import { headwayHome } from '../../shared/config/home';
import { journalPath } from '../../shared/journal/format';
import { lockSession } from '../../shared/journal/lock';
import { readJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import type { Item, Undo } from '../../shared/undo/undo';
import type { Conversation, LiveChat, SessionPlace } from '../chat/live';
import { notify } from '../notify';
import { keepingSavable } from './buffers';
import { countDone, isDone, named, report } from './words';

/** The conversation's last entry before going back, and what was said last after it. */
const Bookmark = z.object({ tip: z.number(), base: z.number() });
type Bookmark = z.infer<typeof Bookmark>;

const lastSaid = (entries: readonly Entry[]): number =>
  entries.findLast(({ event }) => event.type !== 'rewind')?.id ?? 0;

export const bookmarkBefore = (entries: readonly Entry[], from: number): Bookmark => ({
  tip: entries.at(-1)?.id ?? 0,
  base: lastSaid(entries.filter(({ id }) => id < from)),
});

interface Redone {
  items: Item[];
  /** Unset after a Revert. */
  hasConversation?: boolean;
}

export async function redo(chat: LiveChat, undoOf: (place: SessionPlace) => Undo): Promise<void> {
  const { sessionId, root, left } = chat.state;
  const places = [sessionId !== undefined && root !== undefined && { sessionId, root }, left];
  const candidates = places.flatMap((place) => {
    const redoable = place && undoOf(place).redoable();
    return place && redoable ? { place, ...redoable } : [];
  });
  const next = candidates.find(({ isRetry }) => !isRetry) ?? candidates[0];
  if (!next) return void notify('information', 'There is nothing to redo.');
  const { place, paths } = next;
  if (sessionId === undefined) await chat.resume(place.sessionId);
  const undo = undoOf(place);
  const { items, hasConversation } = await chat.hold({ paths }, (conversation) =>
    keepingSavable(() =>
      place.sessionId === chat.state.sessionId
        ? inOpenSession(chat, undo, conversation)
        : inLeftSession(place, undo),
    ),
  );
  const done = items.filter(isDone);
  if (done.length > 0)
    chat.inform(
      `The user brought back the undone changes to ${named(done)}. Read a file again before you edit it.`,
    );
  const conversation = hasConversation
    ? ' and the conversation.'
    : '. The conversation has gone on, and stays as it is.';
  void report(`Brought back ${countDone(done)}${hasConversation === undefined ? '.' : conversation}`, items);
}

async function inOpenSession(chat: LiveChat, undo: Undo, conversation: Conversation): Promise<Redone> {
  const bookmark = Bookmark.safeParse(undo.redoable()?.note).data;
  const items = await undo.redo(chat.entries);
  if (!bookmark) return { items };
  // Going back to before the first message leaves the stored conversation whole.
  const isWhole =
    lastSaid(chat.entries) <= bookmark.tip && chat.entries.some(({ id }) => id === bookmark.tip);
  const hasConversation = !chat.state.running && (isWhole || lastSaid(chat.entries) === bookmark.base);
  if (hasConversation) await conversation.continueFrom(bookmark.tip);
  return { items, hasConversation };
}

async function inLeftSession({ sessionId }: SessionPlace, undo: Undo): Promise<Redone> {
  const home = headwayHome(process.env);
  const unlock = lockSession(home, sessionId);
  try {
    return {
      items: await undo.redo(readJournal(journalPath(home, sessionId)).entries),
      hasConversation: false,
    };
  } finally {
    unlock();
  }
}
