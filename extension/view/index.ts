import * as vscode from 'vscode';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { command } from '../notify';
import type { Models } from '../setup';
import type { Chip } from './messages';
import type { ChatView } from './view';

const VIEW = 'headway.chat';

type Context = typeof import('./context');

export function registerChatView(context: vscode.ExtensionContext, chat: LiveChat, models: Models): void {
  let loading: Promise<ChatView> | undefined;
  const view = (): Promise<ChatView> =>
    (loading ??= load('view').then(({ ChatView }) => new ChatView(context, chat, models)));

  async function focus(chips: Chip[]): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    (await view()).focus(chips);
  }

  async function attach(take: (from: Context) => Chip[]): Promise<void> {
    await focus(take(await load('context')));
  }

  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView: async (webviewView) => (await view()).show(webviewView) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    command('focus', () => focus([])),
    command('addSelection', () => attach((from) => [from.selectionChip()])),
    command('addProblems', () => attach((from) => [from.problemsChip()])),
    command('addFile', (clicked, selected) =>
      attach((from) => from.fileChips(Array.isArray(selected) && selected.length ? selected : [clicked])),
    ),
  );
}
