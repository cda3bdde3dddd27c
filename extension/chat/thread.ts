import { statSync } from 'node:fs';
import type { UserMessage } from '../../shared/agent/agent';
import { Session } from '../../shared/agent/session';
import { headerSecrets } from '../../shared/config/headers';
import { headwayHome } from '../../shared/config/home';
import type { Config } from '../../shared/config/schema';
import { journalPath } from '../../shared/journal/format';
import { contentStore, Journal, type JournalOptions, newSessionId } from '../../shared/journal/journal';
import { readJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import { UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import { isLiveOnly } from '../../shared/protocol/stream';
import type { PermissionMode } from '../../shared/protocol/outcome';
import type { Provider } from '../../shared/providers/provider';
import { notify } from '../notify';
import type { Desk } from './desk';
import { EditorPerson } from './person';

export interface Listener {
  onEntry: (entry: Entry) => void;
  onReset: () => void;
}

export interface Setting {
  config: Config;
  provider: Provider;
  rescueProvider: Provider | undefined;
  fallbackProvider: Provider | undefined;
  secrets: string[];
  mode: PermissionMode;
}

const warn = (message: string): void => void notify('warning', `Headway: ${message}`);
const hasTask = (entries: Entry[]): boolean => entries.some(({ event }) => event.type === 'user');

/** One stored conversation and the session that continues it. Its journal is locked only during a run or an undo. */
export class Thread {
  session: Session | undefined;
  private readonly home = headwayHome(process.env);
  private readonly granted: string[] = [];
  private journal: Journal | undefined;
  /** The person's work under the lock of a run, which must outlast it. */
  private held: Promise<unknown> | undefined;
  /** What `session` was opened with. */
  private openedWith = '';

  constructor(
    readonly root: string,
    private readonly listener: Listener,
    public id = newSessionId(),
    public entries: Entry[] = [],
  ) {}

  static load(id: string, listener: Listener): Thread {
    const { entries, problems } = readJournal(journalPath(headwayHome(process.env), id));
    if (problems[0]) warn(problems[0]);
    const start = entries.findLast(({ event }) => event.type === 'run_start')?.event;
    if (start?.type !== 'run_start') throw new UsageError(`Session ${id} holds no run.`);
    return new Thread(start.cwd, listener, id, entries);
  }

  /** Throws a `UsageError` if the run cannot start. Otherwise the journal is ours until `run` has ended. */
  async prepare(desk: Desk, setting: Setting): Promise<Session> {
    if (!statSync(this.root, { throwIfNoEntry: false }))
      throw new UsageError(`The folder ${this.root} is gone.`);
    const resumed = await this.resumeJournal();
    try {
      const session = await this.sessionFor(desk, setting);
      // Before the journal listens: the run's first event names the mode anyway.
      session.setMode(setting.mode);
      this.journal = resumed ?? Journal.create(this.journalOptions);
      return session;
    } catch (error) {
      resumed?.close();
      throw error;
    }
  }

  async run(session: Session, message: UserMessage, signal: AbortSignal): Promise<void> {
    try {
      await session.run(message, signal);
    } finally {
      await this.held;
      this.release();
    }
  }

  /** The person's message that this entry is, or whose run it starts. */
  messageAt(entryId: number): UserMessage | undefined {
    const [first, ...later] = this.entries.filter(({ id }) => id >= entryId).map(({ event }) => event);
    const event = first?.type === 'run_start' ? later.find(({ type }) => type === 'user') : first;
    return event?.type === 'user' ? event : undefined;
  }

  /**
   * Runs `work`, in which the person writes `paths`, with the session locked and `entries` as they are stored.
   * Throws before that if another process has the session.
   */
  async hold<Value>(paths: string[], work: () => Promise<Value>): Promise<Value> {
    if (this.journal && this.session) {
      const result = this.session.byPerson(paths, work);
      this.held = result.catch(() => undefined);
      return result;
    }
    this.journal = await this.resumeJournal();
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  /** For work under `hold`. Answers false, changing nothing, if no message would be left. */
  async rewind(entryId: number): Promise<boolean> {
    const kept = this.entries.filter(({ id }) => id < entryId);
    if (!hasTask(kept)) return false;
    await this.continueFrom(kept.at(-1)?.id ?? 0);
    return true;
  }

  /** For work under `hold`. The conversation becomes what it was when that entry was its last. */
  async continueFrom(entryId: number): Promise<void> {
    if (!this.journal) throw new Error('The session is not held.');
    this.journal.rewindTo(entryId);
    this.journal.append({ type: 'rewind' });
    this.entries = readJournal(this.journal.path).entries;
    await this.close();
  }

  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.close();
  }

  private release(): void {
    this.journal?.close();
    this.journal = undefined;
  }

  private get journalOptions(): JournalOptions {
    return { home: this.home, id: this.id, onFailure: warn };
  }

  private async resumeJournal(): Promise<Journal | undefined> {
    if (this.entries.length === 0) return undefined;
    if (!hasTask(this.entries) || !statSync(journalPath(this.home, this.id), { throwIfNoEntry: false }))
      return this.startAfresh();
    const { journal, entries } = await Journal.resume(this.journalOptions);
    // The runner or another window may have gone on with it meanwhile.
    if (entries.at(-1)?.id !== this.entries.at(-1)?.id) {
      await this.close();
      this.entries = entries;
      this.listener.onReset();
    }
    return journal;
  }

  /** The journal was pruned, or never got its task. What is known is stored again under a new id. */
  private async startAfresh(): Promise<Journal> {
    await this.close();
    this.id = newSessionId();
    const journal = Journal.create(this.journalOptions);
    this.entries = this.entries.map((entry) => ({ ...entry, id: journal.append(entry.event) ?? 0 }));
    this.listener.onReset();
    return journal;
  }

  /** Kept from one message to the next, and its MCP servers with it, until the model or a setting changes. */
  private async sessionFor(
    desk: Desk,
    { config, provider, rescueProvider, fallbackProvider, secrets }: Setting,
  ): Promise<Session> {
    const key = JSON.stringify([config, provider.name, provider.model, secrets]);
    if (this.session && key === this.openedWith) return this.session;
    await this.close();
    const { id, root, home, granted } = this;
    const { permissions } = config;
    this.session = await Session.open({
      id,
      root,
      provider,
      rescueProvider,
      fallbackProvider,
      config: { ...config, permissions: { ...permissions, allow: [...permissions.allow, ...granted] } },
      env: process.env,
      secrets: [...secrets, ...headerSecrets(config.headers)],
      store: contentStore(home),
      journalPath: journalPath(home, id),
      history: this.entries.map(({ event }) => event),
      person: new EditorPerson(desk, root, granted),
      onEvent: (event) => this.record(event),
    });
    this.openedWith = key;
    return this.session;
  }

  private record(event: AgentEvent): void {
    if (!this.journal) return;
    const entry = { id: this.journal.append(event) ?? 0, at: Date.now(), event };
    if (!isLiveOnly(event)) this.entries.push(entry);
    this.listener.onEntry(entry);
  }
}
