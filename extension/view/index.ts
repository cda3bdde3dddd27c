import type * as vscode from 'vscode';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { command } from '../notify';
import type { Models } from '../setup';
import type { Chip } from './messages';
import { Places } from './places';
import type { ChatView } from './view';

type Context = typeof import('./context');

export function registerChatView(context: vscode.ExtensionContext, chat: LiveChat, models: Models): void {
  let loading: Promise<ChatView> | undefined;
  const view = (): Promise<ChatView> =>
    (loading ??= load('view').then(({ ChatView }) => new ChatView(context, chat, models)));
  const places = new Places(context, view);

  async function focus(chips: Chip[]): Promise<void> {
    await places.reveal();
    (await view()).focus(chips);
  }

  async function attach(take: (from: Context) => Chip[]): Promise<void> {
    await focus(take(await load('context')));
  }

  context.subscriptions.push(
    command('focus', () => focus([])),
    command('addSelection', () => attach((from) => [from.selectionChip()])),
    command('addProblems', () => attach((from) => [from.problemsChip()])),
    command('addFile', (clicked, selected) =>
      attach((from) => from.fileChips(Array.isArray(selected) && selected.length ? selected : [clicked])),
    ),
  );
}
