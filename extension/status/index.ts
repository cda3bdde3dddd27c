import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { isLiveOnly } from '../../shared/protocol/stream';
import { GuardStatus } from '../../shared/views/guard-status';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { hookedLook, lookOf, tooltipOf } from './describe';
import type { HookedRun, HookedWatch } from './hooked';

/** Polled, since file events are lost on network and container mounts. */
const POLL_MS = 3000;

export function registerStatusBar(context: vscode.ExtensionContext, chat: LiveChat): void {
  const item = vscode.window.createStatusBarItem('headway.status', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Headway';
  let guard = new GuardStatus();
  let watch: HookedWatch | undefined;
  let hooked: HookedRun | undefined;

  function show(): void {
    const other = chat.state.running ? undefined : hooked;
    const { icon, label, attention } = other
      ? hookedLook(other.agent, other.guard)
      : lookOf(chat.state, guard);
    item.command = other
      ? { title: 'Open the run', command: 'headway.openSession', arguments: [other.id] }
      : 'headway.openPanel';
    item.text = `$(${icon}) Headway: ${label}`;
    item.backgroundColor = attention && new vscode.ThemeColor(`statusBarItem.${attention}Background`);
    item.accessibilityInformation = { label: `Headway: ${label}`, role: 'button' };
    item.tooltip = new vscode.MarkdownString(tooltipOf(label, other?.guard ?? guard));
  }

  function refold(): void {
    guard = new GuardStatus();
    for (const { event } of chat.entries) guard.add(event);
    show();
  }

  async function poll(): Promise<void> {
    if (chat.state.running) return;
    const before = hooked;
    watch ??= new (await load('hooked')).HookedWatch(headwayHome(process.env));
    hooked = watch.latest(vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? []);
    if (hooked ?? before) show();
  }

  // A sessions folder that cannot be read is reported by the panel and the history, not every few seconds.
  const timer = setInterval(() => void poll().catch(() => undefined), POLL_MS);
  context.subscriptions.push(
    { dispose: () => clearInterval(timer) },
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
