import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../shared/protocol/errors';
import { Transcript } from '../../shared/views/chat';
import type { ChatItem } from '../../shared/views/chat-items';
import type { LiveChat } from '../chat/live';
import { chatHtml, webviewOptions } from '../html';
import { showFailure } from '../notify';
import { suggestedCheck } from '../proof/checks';
import type { Models } from '../setup';
import { evidentRoot } from '../setup/folder';
import { editorUri } from '../uri';
import { draftOf, messageFrom } from './context';
import { joined } from './drafts';
import { KeptDraft } from './kept-draft';
import { type Chip, type Draft, FromView, type ToView } from './messages';
import { Suggestions } from './suggest';

const PAGE_ITEMS = 100;
const BATCH_MS = 40;

type Place = vscode.WebviewView | vscode.WebviewPanel;

/** The host's half of the chat view. */
export class ChatView {
  private view: Place | undefined;
  /** Whether the page is listening. */
  private ready = false;
  private transcript = new Transcript();
  /** The index of the first item that the page has. */
  private first = 0;
  private batch: NodeJS.Timeout | undefined;
  /** A request for the focus that waits for the page to load. */
  private wanted: Chip[] | undefined;
  private readonly suggestions = new Suggestions();
  private readonly draft: KeptDraft;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly chat: LiveChat,
    private readonly models: Models,
  ) {
    this.draft = new KeptDraft(context);
    this.refold();
    this.takeReturned();
    context.subscriptions.push(
      chat.onEntry((entry) => {
        this.transcript.add(entry);
        this.batch ??= setTimeout(() => this.flush(), BATCH_MS);
      }),
      chat.onReset(() => this.refold()),
      chat.onReturned(() => this.takeReturned()),
      chat.onState(() => this.postStatus()),
      models.onChange(() => this.postStatus()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('headway.checks')) this.postStatus();
      }),
      { dispose: () => clearTimeout(this.batch) },
    );
  }

  show(view: Place): void {
    const { webview } = view;
    this.view = view;
    this.ready = false;
    webview.options = webviewOptions(this.context.extensionUri);
    webview.html = chatHtml(webview, this.context.extensionUri);
    webview.onDidReceiveMessage((message: unknown) => {
      const { data } = FromView.safeParse(message);
      if (data && this.view === view) this.handle(data).catch(showFailure);
    });
    view.onDidDispose(() => {
      if (this.view !== view) return;
      this.view = undefined;
      this.ready = false;
    });
  }

  focus(chips: Chip[]): void {
    if (this.ready) this.post({ type: 'focus', chips });
    else this.wanted = [...(this.wanted ?? []), ...chips];
  }

  private post(message: ToView): void {
    if (this.ready) void this.view?.webview.postMessage(message);
  }

  private postItems(items: ChatItem[], reset = false): void {
    this.post({ type: 'items', reset, items, earlier: this.first, summary: this.transcript.summary });
  }

  private postPage(end: number, reset: boolean): void {
    this.first = this.transcript.pageStart(end, PAGE_ITEMS);
    this.postItems(this.transcript.items.slice(this.first, end), reset);
  }

  private refold(): void {
    this.transcript = new Transcript(this.chat.entries);
    if (!this.chat.state.running) this.transcript.closeLostRun();
    this.postPage(this.transcript.items.length, true);
  }

  private flush(): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    this.postItems(this.transcript.takeChanges().filter(({ index }) => index >= this.first));
  }

  private postStatus(): void {
    const { state } = this.chat;
    const value = state.prompts.length;
    const waiting = 'Headway is waiting for you';
    if (this.view && 'reveal' in this.view) this.view.title = value > 0 ? waiting : 'Headway';
    else if (this.view) this.view.badge = { value, tooltip: value > 0 ? waiting : '' };
    // A prompt must not be seen before the call that it is about.
    if (this.batch) this.flush();
    const root = state.running || !vscode.workspace.isTrusted ? undefined : (state.root ?? evidentRoot());
    const check = root && suggestedCheck(root);
    this.post({ type: 'status', status: { ...state, model: this.models.label, suggestedCheck: check } });
  }

  private greet(): void {
    this.ready = true;
    this.postPage(this.transcript.items.length, true);
    this.post({ type: 'draft', draft: this.draft.value });
    this.postStatus();
    if (this.wanted) this.focus(this.wanted);
    this.wanted = undefined;
  }

  private takeReturned(): void {
    this.chat.collectReturned((messages) => {
      const draft = joined(...messages.map(draftOf));
      this.draft.putFirst(draft);
      this.post({ type: 'draft', draft });
    });
  }

  private async send(draft: Draft, promptId: number | undefined): Promise<void> {
    try {
      const message = await messageFrom(draft);
      if (promptId !== undefined && !this.chat.answerWithWords(promptId, message))
        throw new Error('What it answers is no longer waiting.');
      const accepted = promptId !== undefined || (await this.chat.send(message));
      if (accepted) this.draft.dropSent(draft);
      this.post({ type: 'sent', accepted });
    } catch (error) {
      this.post({ type: 'sent', accepted: false, problem: messageOf(error) });
    }
  }

  private async handle(message: FromView): Promise<unknown> {
    const { chat } = this;
    const { executeCommand } = vscode.commands;
    switch (message.type) {
      case 'ready':
        this.greet();
        break;
      case 'earlier':
        this.postPage(this.first, false);
        break;
      case 'answer':
        chat.answer(message.promptId, message.answer);
        break;
      case 'reveal':
        chat.reveal(message.promptId);
        break;
      case 'mode':
        chat.setMode(message.mode);
        break;
      case 'suggest':
        this.post({
          ...message,
          type: 'suggestions',
          items: await this.suggestions.for(message.query, chat.state.root),
        });
        break;
      case 'send':
        return this.send(message.draft, message.promptId);
      case 'draft':
        this.draft.set(message.draft);
        break;
      case 'withdraw':
        chat.withdraw(message.id, message.toEdit);
        break;
      case 'stop':
        return chat.stop('person');
      case 'retry':
        return chat.retry();
      case 'showChange':
        return executeCommand('headway.showChange', message.path);
      case 'chooseModel':
      case 'setKey':
      case 'history':
      case 'useTestCommand':
        return executeCommand(`headway.${message.type}`);
      case 'runHeadless':
        return executeCommand('headway.plan.runHeadless');
      case 'rewind':
        return executeCommand('headway.rewind', message.entryId);
      case 'openFile': {
        const { path, line } = message;
        const place = line === undefined ? {} : { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
        return executeCommand('vscode.open', editorUri(resolve(chat.state.root ?? '', path)), place);
      }
      case 'openLink':
        return vscode.env.openExternal(vscode.Uri.parse(message.url));
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
    }
    return undefined;
  }
}
