import * as vscode from 'vscode';
import { messageOf } from '../../shared/protocol/errors';
import type { LiveChat } from '../chat/live';
import type { Models } from '../setup';
import type { Chip } from './messages';
import type { ChatView } from './view';

const VIEW = 'headway.chat';

type Context = typeof import('./context');

export function registerChatView(context: vscode.ExtensionContext, chat: LiveChat, models: Models): void {
  let loading: Promise<ChatView> | undefined;
  const view = (): Promise<ChatView> =>
    (loading ??= import('./view').then(({ ChatView }) => new ChatView(context, chat, models)));

  async function focus(chips: Chip[]): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    (await view()).focus(chips);
  }

  async function attach(take: (from: Context) => Chip[]): Promise<void> {
    try {
      await focus(take(await import('./context')));
    } catch (error) {
      void vscode.window.showWarningMessage(messageOf(error));
    }
  }

  const { registerCommand } = vscode.commands;
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView: async (webviewView) => (await view()).show(webviewView) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    registerCommand('headway.focus', () => focus([])),
    registerCommand('headway.addSelection', () => attach((from) => [from.selectionChip()])),
    registerCommand('headway.addProblems', () => attach((from) => [from.problemsChip()])),
    registerCommand('headway.addFile', (clicked: unknown, selected: unknown) =>
      attach((from) => from.fileChips(Array.isArray(selected) && selected.length ? selected : [clicked])),
    ),
  );
}
