import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import type { Entry } from '../../shared/protocol/entry';
import { isLiveOnly } from '../../shared/protocol/stream';
import { GuardStatus } from '../../shared/views/guard-status';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import type { TreeProofs } from '../proof';
import { levelLook, type Look, lookOf, otherLook, proofToShow, tooltipOf, treeTooltipOf } from './describe';
import type { Freshness } from './freshness';
import type { OtherRun, OtherRuns } from './others';
import { RecentSessions } from './recent';

/** Polled, since file events are lost on network and container mounts. */
const POLL_MS = 3000;

interface Display extends Look {
  tooltip: string;
  command: string;
  id?: string;
}

/** Shows whichever is latest: the window's session, a proof of the working tree, or a run from elsewhere. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    'headway.status',
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly home = headwayHome(process.env);
  private readonly recent = new RecentSessions(this.home);
  private readonly listeners: { dispose(): unknown }[];
  private timer: NodeJS.Timeout | undefined;
  private guard = new GuardStatus();
  /** When the window's session last went on. */
  private activeAt = 0;
  private others: OtherRuns | undefined;
  private other: OtherRun | undefined;
  private ofSession: ((entries: readonly Entry[]) => Freshness) | undefined;
  /** By result. */
  private readonly freshness = new WeakMap<object, Freshness>();
  private isInUse = false;
  private shown: string | undefined;

  constructor(
    private readonly chat: LiveChat,
    private readonly proofs: TreeProofs,
  ) {
    this.item.name = 'Headway';
    const show = (): void => this.show();
    this.listeners = [
      this.item,
      chat.onReset(() => this.refold()),
      chat.onState(show),
      chat.onEntry(({ event, at }) => {
        if (isLiveOnly(event)) return;
        this.guard.add(event);
        this.activeAt = at;
        show();
      }),
      proofs.onChange(show),
      vscode.workspace.onWillSaveTextDocument(({ document: { uri } }) => {
        const kept = [this.guard, this.other?.guard].map((it) => it?.result && this.freshness.get(it.result));
        for (const each of uri.scheme === 'file' ? [...kept, proofs.latest?.freshness] : [])
          each?.beforeSave(uri.fsPath);
      }),
      vscode.workspace.onDidSaveTextDocument(show),
    ];
    this.timer = setTimeout(() => void this.poll());
  }

  /** Until then it shows nothing but runs from elsewhere. */
  async wake(): Promise<void> {
    this.isInUse = true;
    this.show();
    await this.loadFreshness();
    this.show();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const listener of this.listeners) listener.dispose();
  }

  private async loadFreshness(): Promise<void> {
    const { Freshness } = await load('freshness');
    this.ofSession = (entries) => Freshness.ofSession(entries);
  }

  private refold(): void {
    this.guard = new GuardStatus();
    for (const { event } of this.chat.entries) this.guard.add(event);
    // A new session leaves what came before it behind.
    this.activeAt = Math.max(this.activeAt, this.chat.entries.at(-1)?.at ?? Date.now());
    this.show();
  }

  private async poll(): Promise<void> {
    try {
      if (!this.chat.state.running) await this.lookElsewhere();
      this.show();
    } catch {
      // A sessions folder that cannot be read is reported by the panel and the history, not every few seconds.
    }
    if (this.timer) this.timer = setTimeout(() => void this.poll(), POLL_MS);
  }

  private async lookElsewhere(): Promise<void> {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const { sessionId } = this.chat.state;
    const found = folders.length > 0 ? await this.recent.within(folders) : [];
    const sessions = found.filter(({ id, isLive }) => id !== sessionId || isLive);
    if (sessions.length > 0 && !this.others) {
      await this.loadFreshness();
      this.others = new (await load('others')).OtherRuns(this.home);
    }
    this.other = this.others?.latest(sessions);
  }

  private isStale(guard: GuardStatus, entries: readonly Entry[]): boolean {
    const { result } = guard;
    if (!result || !proofToShow(guard)) return false;
    const freshness = this.freshness.get(result) ?? this.ofSession?.(entries);
    if (freshness) this.freshness.set(result, freshness);
    return freshness?.isStale ?? true;
  }

  private display(): Display | undefined {
    const { chat, guard, other } = this;
    const { state } = chat;
    const { isRunning, latest } = this.proofs;
    if (isRunning)
      return {
        icon: 'sync~spin',
        label: 'proving',
        tooltip: 'Running the checks.',
        command: 'notifications.showList',
      };
    if (
      !state.running &&
      other &&
      (other.isLive || other.updatedAt > Math.max(this.activeAt, latest?.at ?? 0))
    ) {
      const isStale = this.isStale(other.guard, other.entries);
      const look = otherLook(other, isStale);
      const tooltip = tooltipOf(look.label, other.guard, isStale);
      return { ...look, tooltip, command: 'headway.openSession', id: other.id };
    }
    if (!state.running && state.mode !== 'plan' && latest && latest.at > this.activeAt) {
      const { isStale } = latest.freshness;
      const look = levelLook(latest.proof.level, isStale);
      const tooltip = treeTooltipOf(look.label, latest.proof, isStale);
      return { ...look, tooltip, command: isStale ? 'headway.prove' : 'headway.showProof' };
    }
    if (!this.isInUse) return undefined;
    const isStale = this.isStale(guard, chat.entries);
    const look = lookOf(state, guard, isStale);
    return { ...look, tooltip: tooltipOf(look.label, guard, isStale), command: 'headway.openPanel' };
  }

  private show(): void {
    const display = this.display();
    // Setting the same again would close an open tooltip.
    const key = display && JSON.stringify(display);
    if (key === this.shown) return;
    this.shown = key;
    const { item } = this;
    if (!display) {
      item.hide();
      return;
    }
    const { icon, label, attention, isGood, tooltip, command, id } = display;
    item.command = { title: 'Open', command, arguments: id === undefined ? [] : [id] };
    item.text = `$(${icon}) Headway: ${label}`;
    item.color = isGood ? new vscode.ThemeColor('charts.green') : undefined;
    item.backgroundColor = attention && new vscode.ThemeColor(`statusBarItem.${attention}Background`);
    item.accessibilityInformation = { label: `Headway: ${label}`, role: 'button' };
    item.tooltip = new vscode.MarkdownString(tooltip);
    item.show();
  }
}
