import * as vscode from 'vscode';
import { messageOf } from '../../shared/protocol/errors';
import type { LiveChat } from '../chat/live';
import type { GuardPanel } from './panel';

const VIEW_TYPE = 'headway.panel';

export function registerPanel(context: vscode.ExtensionContext, chat: LiveChat): void {
  let loading: Promise<GuardPanel> | undefined;

  async function withPanel(act: (panel: GuardPanel) => unknown): Promise<void> {
    try {
      loading ??= import('./panel').then(({ GuardPanel }) => new GuardPanel(context, chat, VIEW_TYPE));
      await act(await loading);
    } catch (error) {
      void vscode.window.showErrorMessage(messageOf(error));
    }
  }

  context.subscriptions.push(
    vscode.commands.registerCommand('headway.openPanel', () => withPanel((panel) => panel.open())),
    // The status bar's own, and so not in the manifest.
    vscode.commands.registerCommand('headway.openSession', (id: string) =>
      withPanel((panel) => panel.openSession(id)),
    ),
    vscode.commands.registerCommand('headway.openJournal', (uri: unknown) =>
      withPanel((panel) => panel.openJournal(uri instanceof vscode.Uri ? uri : undefined)),
    ),
    vscode.commands.registerCommand('headway.exportRuns', () => withPanel((panel) => panel.exportAll())),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (view, state) => withPanel((panel) => panel.restore(view, state)),
    }),
  );
}
