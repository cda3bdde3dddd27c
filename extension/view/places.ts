// Where the chat is shown: in its view, in any side bar, or as an editor tab. It is in one place at a time.
import * as vscode from 'vscode';
import { command } from '../notify';
import type { ChatView } from './view';

const VIEW = 'headway.chat';
const TAB = 'headway.chatTab';

const { executeCommand } = vscode.commands;

export class Places {
  private tab: vscode.WebviewPanel | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly chat: () => Promise<ChatView>,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(
        VIEW,
        { resolveWebviewView: (view) => this.fill(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      vscode.window.registerWebviewPanelSerializer(TAB, {
        deserializeWebviewPanel: (tab) => this.adopt(tab),
      }),
      command('openInEditor', () => this.openTab()),
      command('moveChat', async () => {
        await this.closeTab();
        await executeCommand('workbench.action.moveFocusedView', VIEW);
      }),
    );
  }

  async reveal(): Promise<void> {
    if (this.tab) this.tab.reveal();
    else await executeCommand(`${VIEW}.focus`);
  }

  /** A reload may restore the view before the tab, which then hides it. */
  private async fill(view: vscode.WebviewView): Promise<void> {
    const chat = await this.chat();
    if (!this.tab) chat.show(view);
  }

  private async openTab(): Promise<void> {
    if (!this.tab) {
      const options = { retainContextWhenHidden: true };
      await this.adopt(vscode.window.createWebviewPanel(TAB, 'Headway', vscode.ViewColumn.Beside, options));
      // Else each file, plan and diff would open on top of the chat.
      await executeCommand('workbench.action.lockEditorGroup');
    }
    await executeCommand('headway.focus');
  }

  private async adopt(tab: vscode.WebviewPanel): Promise<void> {
    if (this.tab) return void tab.dispose();
    this.tab = tab;
    tab.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'extension/media/icon.png');
    tab.onDidDispose(() => {
      this.tab = undefined;
      void executeCommand('setContext', 'headway.chatIsTab', false);
    });
    const [chat] = await Promise.all([this.chat(), executeCommand('setContext', 'headway.chatIsTab', true)]);
    if (this.tab === tab) chat.show(tab);
  }

  private async closeTab(): Promise<void> {
    this.tab?.dispose();
    await executeCommand('setContext', 'headway.chatIsTab', false);
    await executeCommand(`${VIEW}.focus`);
  }
}
