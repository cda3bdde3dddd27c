import * as vscode from 'vscode';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { command, showFailure } from '../notify';
import type { GuardPanel } from './panel';

const VIEW_TYPE = 'headway.panel';

export function registerPanel(context: vscode.ExtensionContext, chat: LiveChat): void {
  let loading: Promise<GuardPanel> | undefined;

  async function withPanel(act: (panel: GuardPanel) => unknown): Promise<void> {
    loading ??= load('panel').then(({ GuardPanel }) => new GuardPanel(context, chat, VIEW_TYPE));
    await act(await loading);
  }

  context.subscriptions.push(
    command('openPanel', () => withPanel((panel) => panel.open())),
    // The status bar's own, and so not in the manifest.
    command('openSession', (id) => withPanel((panel) => panel.openSession(String(id)))),
    command('openJournal', (uri) =>
      withPanel((panel) => panel.openJournal(uri instanceof vscode.Uri ? uri : undefined)),
    ),
    command('exportRuns', () => withPanel((panel) => panel.exportAll())),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (view, state) =>
        withPanel((panel) => panel.restore(view, state)).catch(showFailure),
    }),
  );
}
