import * as vscode from 'vscode';
import type { UserMessage } from '../../shared/agent/agent';
import type { Entry } from '../../shared/protocol/entry';
import type { PermissionMode } from '../../shared/protocol/outcome';
import type { Answer } from '../../shared/protocol/prompts';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { load } from '../load';
import { showFailure } from '../notify';
import type { Models } from '../setup';
import { Decisions } from './decisions';
import type { ChatState, Conversation, Holding, LiveChat, SessionPlace } from './live';
import { Memory } from './memory';
import { watchOwnWrites } from './own-writes';
import type { Listener, Thread } from './thread';

/** The window's one session. */
export class Chat implements LiveChat, vscode.Disposable {
  private readonly entryAdded = new vscode.EventEmitter<Entry>();
  private readonly wasReset = new vscode.EventEmitter<void>();
  private readonly stateChanged = new vscode.EventEmitter<ChatState>();
  private readonly takenBack = new vscode.EventEmitter<UserMessage>();
  readonly onEntry = this.entryAdded.event;
  readonly onReset = this.wasReset.event;
  readonly onState = this.stateChanged.event;
  readonly onTakenBack = this.takenBack.event;
  readonly decisions: Decisions;

  private readonly memory: Memory;
  private readonly saves = watchOwnWrites(() => this.thread?.session);
  private readonly listener: Listener = {
    onEntry: (entry) => this.follow(entry),
    onReset: () => {
      this.memory.open(this.thread?.id);
      this.announceReset();
    },
  };
  private thread: Thread | undefined;
  private run: { stopper: AbortController; ended: Promise<void> } | undefined;
  private queued: UserMessage[] = [];
  private lastStep: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly models: Models,
  ) {
    this.decisions = new Decisions(context.globalStorageUri.fsPath, () => this.announce());
    this.memory = new Memory(context);
  }

  get state(): ChatState {
    return {
      sessionId: this.thread?.id,
      left: this.memory.left,
      root: this.thread?.root,
      running: this.run !== undefined,
      mode: this.memory.mode,
      prompts: this.decisions.prompts.open,
      queued: this.queued.map(({ text }) => text),
    };
  }

  get entries(): readonly Entry[] {
    return this.thread?.entries ?? [];
  }

  /** Brings back the session that the window had before a reload. */
  restore(): void {
    void this.inTurn(async () => {
      // Lets the activation end first.
      await new Promise(setImmediate);
      await this.memory.load();
      const { sessionId, left } = this.memory;
      if (left) this.announceReset();
      else this.announce();
      if (sessionId === undefined) return;
      const { Thread } = await load('thread');
      try {
        this.thread = Thread.load(sessionId, this.listener);
        this.announceReset();
      } catch {
        // It has been pruned since, and an empty chat says as much.
        this.memory.switchTo(undefined);
      }
    });
  }

  async send(message: UserMessage): Promise<boolean> {
    const sent = await this.inTurn(async () => {
      if (!message.images?.length && this.decisions.prompts.answerWithWords(message.text)) return true;
      if (!this.run) return this.start(message);
      this.queued.push(message);
      this.thread?.session?.steer(message);
      this.announce();
      return true;
    });
    return sent ?? false;
  }

  async retry(): Promise<void> {
    if (!this.run) await this.send({ text: 'Go on.' });
  }

  async stop(): Promise<void> {
    this.run?.stopper.abort(new Error('stopped in the editor.'));
    await this.run?.ended;
  }

  answer(promptId: number, answer: Answer): void {
    this.decisions.prompts.answer(promptId, answer);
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
      if (stop) await this.stop();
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
    void this.stop().then(() => this.thread?.close());
    for (const each of [
      this.entryAdded,
      this.wasReset,
      this.stateChanged,
      this.takenBack,
      this.decisions,
      this.saves,
    ])
      each.dispose();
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
        if (message) this.takenBack.fire(message);
      },
      continueFrom: async (entryId) => {
        await thread.continueFrom(entryId);
        this.announceReset();
      },
    };
  }

  private async start(message: UserMessage): Promise<boolean> {
    const [{ Thread }, { editorConfig }, { chooseRoot }, { withSpareProviders }] = await Promise.all([
      load('thread'),
      load('config'),
      load('folder'),
      load('setup'),
    ]);
    const root = this.thread?.root ?? (await chooseRoot(this.context));
    const model = root === undefined ? undefined : await this.models.open(editorConfig(root));
    if (root === undefined || !model) return false;

    // Read again: choosing a model may have changed the settings.
    const stated = editorConfig(root);
    this.memory.follow(stated.permissions.mode);
    const config = { ...stated, permissions: { ...stated.permissions, mode: this.memory.workingMode } };
    const providers = await withSpareProviders(
      model.provider,
      config,
      async (name) => (await this.models.open({ ...config, model: name }))?.provider,
    );
    const thread = this.thread ?? new Thread(root, this.listener);
    const session = await thread.prepare(this.decisions, {
      ...providers,
      secrets: model.secrets,
      config,
      mode: this.memory.mode,
    });
    this.thread = thread;
    this.memory.open(thread.id);
    for (const text of this.memory.takeNotices()) session.inform(text);

    const all = [...this.queued.splice(0), message];
    const joined = {
      text: all.map(({ text }) => text).join('\n\n'),
      images: all.flatMap(({ images }) => images ?? []),
    };
    const stopper = new AbortController();
    this.run = {
      stopper,
      ended: thread.run(session, joined, stopper.signal).finally(() => this.afterRun(stopper.signal)),
    };
    this.announce();
    return true;
  }

  /** Messages that the run ended too early to read start the next, unless the person stopped it. */
  private afterRun({ aborted }: AbortSignal): void {
    this.run = undefined;
    const last = aborted ? undefined : this.queued.pop();
    if (last)
      void this.send(last).then((sent) => {
        if (sent) return;
        this.queued.push(last);
        this.announce();
      });
    this.announce();
  }

  private follow(entry: Entry): void {
    const { event } = entry;
    this.entryAdded.fire(entry);
    if (event.type === 'mode') this.memory.choose(event.mode);
    else if (event.type === 'user' && event.agent === MAIN_AGENT)
      this.queued = this.thread?.session?.unread ?? [];
    else return;
    this.announce();
  }

  private async switchTo(thread: Thread | undefined, left?: SessionPlace): Promise<void> {
    await this.stop();
    await this.thread?.close();
    this.thread = thread;
    this.queued = [];
    this.memory.switchTo(thread?.id, left);
    this.announceReset();
  }

  private announceReset(): void {
    this.wasReset.fire();
    this.announce();
  }

  private announce(): void {
    this.stateChanged.fire(this.state);
  }
}
