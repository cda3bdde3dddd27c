import * as vscode from 'vscode';
import { isLiveOnly } from '../../shared/protocol/stream';
import { GuardStatus } from '../../shared/views/guard-status';
import type { LiveChat } from '../chat/live';
import { lookOf, tooltipOf } from './describe';

export function registerStatusBar(context: vscode.ExtensionContext, chat: LiveChat): void {
  const item = vscode.window.createStatusBarItem('headway.status', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Headway';
  item.command = 'headway.openPanel';
  let guard = new GuardStatus();

  function show(): void {
    const { icon, label, attention } = lookOf(chat.state, guard);
    item.text = `$(${icon}) Headway: ${label}`;
    item.backgroundColor = attention && new vscode.ThemeColor(`statusBarItem.${attention}Background`);
    item.accessibilityInformation = { label: `Headway: ${label}`, role: 'button' };
    item.tooltip = new vscode.MarkdownString(tooltipOf(label, guard));
  }

  function refold(): void {
    guard = new GuardStatus();
    for (const { event } of chat.entries) guard.add(event);
    show();
  }

  context.subscriptions.push(
    item,
    chat.onReset(refold),
    chat.onState(show),
    chat.onEntry(({ event }) => {
      if (isLiveOnly(event)) return;
      guard.add(event);
      show();
    }),
  );
  refold();
  item.show();
}
