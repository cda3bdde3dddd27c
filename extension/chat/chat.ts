import * as vscode from 'vscode';
import type { UserMessage } from '../../shared/agent/agent';
import type { Entry } from '../../shared/protocol/entry';
import type { PermissionMode } from '../../shared/protocol/outcome';
import type { Answer } from '../../shared/protocol/prompts';
import type { Fault } from '../../shared/protocol/result';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { load } from '../load';
import { showFailure } from '../notify';
import type { Models } from '../setup';
import { ActiveRun } from './active-run';
import { Decisions } from './decisions';
import { windowFile } from './kept';
import type { ChatState, Conversation, Holding, LiveChat, SessionPlace, StopCause } from './live';
import { Memory } from './memory';
import { Outbox } from './outbox';
import { watchOwnWrites } from './own-writes';
import { runSettings } from './run-settings';
import type { Listener, Thread } from './thread';

/** The window's one session. */
export class Chat implements LiveChat, vscode.Disposable {
  private readonly entryAdded = new vscode.EventEmitter<Entry>();
  private readonly wasReset = new vscode.EventEmitter<void>();
  private readonly stateChanged = new vscode.EventEmitter<ChatState>();
  private readonly returned = new vscode.EventEmitter<void>();
  readonly onEntry = this.entryAdded.event;
  readonly onReset = this.wasReset.event;
  readonly onState = this.stateChanged.event;
  readonly onReturned = this.returned.event;
  readonly decisions: Decisions;

  private readonly memory: Memory;
  private readonly saves = watchOwnWrites(() => this.thread?.session);
  private readonly outbox: Outbox;
  private readonly listener: Listener;
  private thread: Thread | undefined;
  private run: ActiveRun | undefined;
  private isDisposed = false;
  private lastStep: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly models: Models,
  ) {
    this.decisions = new Decisions(context.globalStorageUri.fsPath, () => this.announce());
    this.memory = new Memory(context);
    this.outbox = new Outbox(windowFile(context, 'unsent.json'), () => this.returned.fire());
    this.listener = {
      decisions: this.decisions,
      onEntry: (entry) => this.follow(entry),
      onReset: () => {
        this.memory.open(this.thread?.id);
        this.announceReset();
      },
    };
  }

  get state(): ChatState {
    return {
      sessionId: this.thread?.id,
      left: this.memory.left,
      root: this.thread?.root,
      running: this.run !== undefined,
      mode: this.memory.mode,
      prompts: this.decisions.prompts.open,
      queued: this.outbox.queued,
      models: this.run?.models(this.models.label),
    };
  }

  get entries(): readonly Entry[] {
    return this.thread?.entries ?? [];
  }

  get grantedForSession(): string[] {
    return this.thread?.grants.forSession ?? [];
  }

  /** Brings back the session that the window had before a reload. */
  restore(): void {
    void this.inTurn(async () => {
      // Lets the activation end first.
      await new Promise(setImmediate);
      await Promise.all([this.memory.load(), this.outbox.load()]);
      const { sessionId, left } = this.memory;
      if (left) this.announceReset();
      else this.announce();
      if (sessionId === undefined) return;
      const { Thread } = await load('thread');
      try {
        this.thread = Thread.load(sessionId, this.listener);
        this.announceReset();
        this.offerPlan();
      } catch {
        // It has been pruned since, and an empty chat says as much.
        this.memory.switchTo(undefined);
      }
    });
  }

  async send(message: UserMessage): Promise<boolean> {
    return (await this.inTurn(async () => (this.run ? this.steer(message) : this.start(message)))) ?? false;
  }

  /** With `fault`, only if the last run failed for that. */
  async retry(fault?: Fault): Promise<void> {
    await this.inTurn(async () => {
      const { run, thread } = this;
      if (!run && thread?.canRetry && (!fault || thread.lastResult?.fault === fault)) await this.start();
    });
  }

  withdraw(id: number, toEdit: boolean): void {
    const message = this.outbox.take(id, (queued) => this.thread?.session?.withdraw(queued) ?? true);
    if (message && toEdit) this.outbox.giveBack(message);
    this.announce();
  }

  collectReturned(store: (messages: UserMessage[]) => void): void {
    this.outbox.collect(store);
  }

  async stop(cause: StopCause = 'window'): Promise<void> {
    await this.run?.stop(cause);
  }

  answer(promptId: number, answer: Answer): void {
    if (!this.decisions.prompts.answer(promptId, answer) && answer.text)
      this.outbox.giveBack({ text: answer.text });
  }

  answerWithWords(promptId: number, words: UserMessage): boolean {
    return this.decisions.prompts.answerWithWords(promptId, words);
  }

  reveal(promptId: number): void {
    this.decisions.prompts.reveal(promptId);
  }

  setMode(mode: PermissionMode): void {
    this.memory.choose(mode);
    if (this.run) this.thread?.session?.setMode(mode);
    this.announce();
  }

  togglePlanMode(): void {
    this.setMode(this.memory.mode === 'plan' ? this.memory.workingMode : 'plan');
  }

  async newSession(): Promise<void> {
    await this.inTurn(() => this.switchTo(undefined));
  }

  async resume(sessionId: string): Promise<void> {
    await this.inTurn(async () => {
      if (sessionId !== this.thread?.id)
        await this.switchTo((await load('thread')).Thread.load(sessionId, this.listener));
    });
  }

  hold<Value>(
    { paths = [], stop = false }: Holding,
    work: (conversation: Conversation) => Promise<Value>,
  ): Promise<Value> {
    const { thread } = this;
    const result = this.lastStep.then(async () => {
      if (!thread || thread !== this.thread) throw new Error('That session is no longer open.');
      if (stop) await this.stop('undo');
      return thread.hold(paths, () => work(this.conversationOf(thread)));
    });
    this.lastStep = result.catch(() => undefined);
    return result;
  }

  inform(text: string): void {
    if (this.run) this.thread?.session?.inform(text);
    else this.memory.addNotice(text);
  }

  dispose(): void {
    this.isDisposed = true;
    void this.stop().then(() => this.thread?.close());
    const { entryAdded, wasReset, stateChanged, returned, decisions, saves } = this;
    vscode.Disposable.from(entryAdded, wasReset, stateChanged, returned, decisions, saves).dispose();
  }

  /** One change of session at a time. A failure is shown, and gives undefined. */
  private inTurn<Value>(step: () => Promise<Value>): Promise<Value | undefined> {
    const result = this.lastStep.then(step).catch(showFailure);
    this.lastStep = result;
    return result;
  }

  private conversationOf(thread: Thread): Conversation {
    return {
      rewind: async (entryId) => {
        const message = thread.messageAt(entryId);
        if (await thread.rewind(entryId)) this.announceReset();
        else await this.switchTo(undefined, { sessionId: thread.id, root: thread.root });
        if (message) this.outbox.giveBack({ text: message.text, images: message.images });
      },
      continueFrom: async (entryId) => {
        await thread.continueFrom(entryId);
        this.announceReset();
      },
    };
  }

  private steer(message: UserMessage): true {
    this.outbox.add(message);
    this.thread?.session?.steer(message);
    this.announce();
    return true;
  }

  /** With all that is in the outbox, and `last`. With neither, the conversation goes on as it is. */
  private async start(last?: UserMessage, approvesPlan = false): Promise<boolean> {
    const [{ Thread }, { chooseRoot }] = await Promise.all([load('thread'), load('folder')]);
    const root = this.thread?.root ?? (await chooseRoot(this.context));
    const settings = root === undefined ? undefined : await runSettings(root, this.models, this.memory);
    if (root === undefined || !settings) return false;
    const thread = this.thread ?? new Thread(root, this.listener);
    const session = await thread.prepare(settings);
    this.thread = thread;
    this.memory.open(thread.id);
    for (const text of this.memory.takeNotices()) session.inform(text);

    this.decisions.withdrawOffer();
    const message = this.outbox.open(last);
    this.run = new ActiveRun(settings.provider.model, this.models.label, (signal) =>
      thread.run(session, message, signal, approvesPlan).finally(() => this.afterRun(signal)),
    );
    this.announce();
    return true;
  }

  /** Messages that a run finished too early to read start the next. After any other ending they return to the box. */
  private afterRun({ aborted }: AbortSignal): void {
    this.run = undefined;
    // The window that takes this one's place finds all as it was stored.
    if (this.isDisposed) return;
    if (!aborted && this.thread?.lastResult?.subtype === 'success' && this.outbox.canGoOn) void this.goOn();
    else this.rest();
    this.announce();
  }

  private async goOn(approval?: UserMessage): Promise<void> {
    const { thread } = this;
    await this.inTurn(async () => {
      if (!this.run && thread === this.thread && (approval ?? this.outbox.canGoOn))
        await this.start(approval, approval !== undefined);
    });
    if (!this.run) this.rest();
  }

  private rest(): void {
    this.outbox.giveAllBack();
    this.offerPlan();
    this.announce();
  }

  private offerPlan(): void {
    this.decisions.offerPlan(this.thread?.plan, ({ choice, text, images }) => {
      if (choice !== 'approve') this.outbox.add({ text: text || 'Revise the plan.', images });
      void this.goOn(choice === 'approve' ? { text: 'Carry out the plan.' } : undefined);
    });
  }

  private follow(entry: Entry): void {
    const { event } = entry;
    this.entryAdded.fire(entry);
    if (event.type === 'mode') this.memory.choose(event.mode);
    else if (event.type === 'user' && event.agent === MAIN_AGENT) this.outbox.delivered();
    else if (!this.run?.follow(event)) return;
    this.announce();
  }

  private async switchTo(thread: Thread | undefined, left?: SessionPlace): Promise<void> {
    await this.stop('session');
    this.decisions.withdrawOffer();
    await this.thread?.plan?.close().catch(showFailure);
    await this.thread?.close();
    this.thread = thread;
    this.memory.switchTo(thread?.id, left);
    this.wasReset.fire();
    this.rest();
  }

  private announceReset(): void {
    this.wasReset.fire();
    this.announce();
  }

  private announce(): void {
    this.stateChanged.fire(this.state);
  }
}
