import * as vscode from 'vscode';
import * as z from 'zod';
import { headwayHome } from '../../shared/config/home';
import { isJournal } from '../../shared/journal/files';
import { journalPath } from '../../shared/journal/format';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { isUnderWay } from '../../shared/views/endings';
import { type ExportFormat, exportRun, exportRuns } from '../../shared/views/export';
import { NO_FILTER } from '../../shared/views/figures';
import { LATEST_FIRST, sortRuns } from '../../shared/views/sorting';
import type { Timeline } from '../../shared/views/timeline';
import type { LiveChat } from '../chat/live';
import { panelHtml, webviewOptions } from '../html';
import { showFailure } from '../notify';
import { Catalog } from './catalog';
import { FollowedSession, type ShownRun } from './followed';
import { type Page, Route, ToHost, type ToView } from './messages';
import { chooseFormat, saveExport } from './save';

const TITLE = 'Headway Guard';
/** Polled, since file events are lost on network and container mounts. */
const POLL_MS = { quick: 400, slow: 1500 };
const Saved = z.object({ route: Route });

/** The window's one panel. It reads nothing while it is out of sight. */
export class GuardPanel {
  private readonly home = headwayHome(process.env);
  private readonly catalog: Catalog;
  private view?: vscode.WebviewPanel;
  /** Whether the view has drawn a page. What is posted before it has loaded waits for it. */
  private isDrawn = false;
  private route: Route = { page: 'runs' };
  private followed?: FollowedSession;
  /** The transcript on show, which is read once unless its run is under way. */
  private replayed?: Promise<ShownRun>;
  /** What the view was last sent. `version` differs when it needs sending again. */
  private shown?: { version: string; makePage: () => Page; timeline?: Timeline };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly chat: LiveChat,
    private readonly viewType: string,
  ) {
    this.catalog = new Catalog(this.home, vscode.Uri.joinPath(context.globalStorageUri, 'runs.json').fsPath);
    context.subscriptions.push({ dispose: () => clearTimeout(this.timer) });
  }

  open(): void {
    this.reveal({ page: this.chat.entries.length > 0 ? 'editor' : 'runs' });
  }

  openSession(session: string): void {
    this.reveal({ page: 'stored', session });
  }

  async openJournal(given?: vscode.Uri): Promise<void> {
    const filters = { 'Journal or transcript': ['jsonl', 'json', 'traj', 'gz'], 'All files': ['*'] };
    const title = "Open a Headway journal or another agent's transcript";
    const path = (given ?? (await vscode.window.showOpenDialog({ title, filters }))?.[0])?.fsPath;
    if (path === undefined) return;
    if (isJournal(path)) {
      this.reveal({ page: 'file', path });
      return;
    }
    const place = await (await import('./transcript')).chooseRun(path, this.context);
    if (place !== undefined) this.reveal({ page: 'transcript', path, place });
  }

  async exportAll(): Promise<void> {
    const format = await chooseFormat();
    if (format) await this.exportListed(format);
  }

  restore(view: vscode.WebviewPanel, state: unknown): void {
    this.view?.dispose();
    this.route = Saved.safeParse(state).data?.route ?? this.route;
    this.adopt(view);
  }

  private reveal(route: Route): void {
    if (this.view) this.view.reveal();
    else
      this.adopt(
        vscode.window.createWebviewPanel(this.viewType, TITLE, vscode.ViewColumn.Active, {
          retainContextWhenHidden: true,
        }),
      );
    this.go(route);
  }

  private adopt(view: vscode.WebviewPanel): void {
    const { extensionUri } = this.context;
    this.view = view;
    this.isDrawn = false;
    view.iconPath = vscode.Uri.joinPath(extensionUri, 'extension/media/icon.png');
    view.webview.options = webviewOptions(extensionUri);
    view.webview.html = panelHtml(extensionUri, TITLE);
    view.webview.onDidReceiveMessage((raw) => {
      const message = ToHost.safeParse(raw).data;
      if (message) this.receive(message).catch(showFailure);
    });
    view.onDidChangeViewState(() => void this.poll());
    view.onDidDispose(() => {
      this.view = this.followed = this.replayed = this.shown = undefined;
    });
  }

  private async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready':
        // A view that has loaded anew has lost its page.
        if (this.isDrawn) this.go(this.route);
        return;
      case 'drawn':
        this.isDrawn = true;
        return this.poll();
      case 'showRuns':
        this.go({ page: 'runs' });
        return;
      case 'showRun':
        this.go({ page: 'stored', session: message.session, run: message.run });
        return;
      case 'turnTo':
        this.go(this.route.page === 'runs' ? this.route : { ...this.route, run: message.run });
        return;
      case 'details': {
        const details = message.steps.flatMap((step) => this.shown?.timeline?.detail(step) ?? []);
        this.post({ type: 'details', request: message.request, details });
        return;
      }
      case 'export': {
        const page = this.shown?.makePage();
        if (page?.kind !== 'run') return this.exportListed(message.format, message.filter, message.sort);
        return saveExport('headway-run', message.format, exportRun(page.report, message.format));
      }
      case 'openJournal':
        return this.openJournal();
      case 'openChat':
        await vscode.commands.executeCommand('headway.focus');
    }
  }

  private async exportListed(format: ExportFormat, filter = NO_FILTER, sort = LATEST_FIRST): Promise<void> {
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Reading runs' },
      () => this.catalog.list().then(() => this.catalog.readAll()),
    );
    await saveExport(
      'headway-runs',
      format,
      exportRuns(sortRuns(this.catalog.listing.runs, sort), format, filter),
    );
  }

  private go(route: Route): void {
    if (route !== this.route) this.replayed = undefined;
    this.route = route;
    this.shown = undefined;
    void this.poll();
  }

  private async poll(): Promise<void> {
    if (!this.view?.visible) return;
    const { route } = this;
    try {
      if (route.page === 'runs') {
        await this.catalog.list();
        const { isWorthShowing } = this.catalog;
        if (isWorthShowing) this.showRuns();
        // Many journals wait until the list is drawn, which needs the processor more.
        if (this.isDrawn || !isWorthShowing) await this.catalog.readAll(() => this.showRuns());
        if (this.catalog.isWorthShowing) this.showRuns();
      } else if (route.page === 'transcript') {
        this.replayed ??= import('./transcript').then(({ replay }) =>
          replay(route.path, route.place, this.context),
        );
        if (!this.shown) this.showNotice('Reading the transcript…');
        const replayed = await this.replayed;
        if (route === this.route) {
          this.showRun(replayed);
          if (isUnderWay(replayed.page().report.summary)) this.replayed = undefined;
        }
      } else this.showRun(this.sessionAt(route).run(route.run));
    } catch (error) {
      if (route === this.route) this.showNotice(messageOf(error));
    }
    clearTimeout(this.timer);
    const isSlow = this.route.page === 'runs' || this.route.page === 'transcript';
    // Until the view has drawn a page, the last one may have been lost, and so is sent again.
    const again = (): void => (this.isDrawn ? void this.poll() : this.go(this.route));
    this.timer = setTimeout(again, isSlow ? POLL_MS.slow : POLL_MS.quick);
  }

  private sessionAt(route: Exclude<Route, { page: 'runs' | 'transcript' }>): FollowedSession {
    const { sessionId, left } = this.chat.state;
    const id = route.page === 'stored' ? route.session : (sessionId ?? left?.sessionId);
    let path: string;
    if (route.page === 'file') path = route.path;
    else if (id === undefined) throw new UsageError('This session has no run yet.');
    else path = journalPath(this.home, id);
    if (this.followed?.path !== path) this.followed = new FollowedSession(path, this.home, this.chat);
    return this.followed;
  }

  private showRuns(): void {
    if (this.route.page === 'runs')
      this.show(`runs ${this.catalog.revision}`, () => ({ kind: 'runs', ...this.catalog.listing }));
  }

  private showRun({ version, page, timeline }: ShownRun): void {
    this.show(version, page, timeline);
  }

  private showNotice(text: string): void {
    this.show(text, () => ({ kind: 'notice', text }));
  }

  private show(version: string, makePage: () => Page, timeline?: Timeline): void {
    if (this.shown?.version === version) return;
    this.shown = { version, makePage, timeline };
    this.post({ type: 'page', route: this.route, page: makePage() });
  }

  private post(message: ToView): void {
    void this.view?.webview.postMessage(message);
  }
}
