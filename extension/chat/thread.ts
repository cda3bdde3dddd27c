import { statSync } from 'node:fs';
import type { UserMessage } from '../../shared/agent/agent';
import { headwayHome } from '../../shared/config/home';
import type { Config } from '../../shared/config/schema';
import type { Providers } from '../../shared/host/resources';
import type { Session } from '../../shared/host/session';
import { StoredSession } from '../../shared/host/stored';
import { journalPath } from '../../shared/journal/format';
import { newSessionId } from '../../shared/journal/journal';
import { readJournal } from '../../shared/journal/read';
import type { Entry } from '../../shared/protocol/entry';
import { UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import { isLiveOnly } from '../../shared/protocol/stream';
import type { PermissionMode } from '../../shared/protocol/outcome';
import type { Result } from '../../shared/protocol/result';
import { warn } from '../notify';
import { aside } from './aside';
import type { Decisions } from './decisions';
import { Grants } from './grants';
import { EditorPerson } from './person';
import { PlanDocument } from './plan-document';

/** The window in which a thread is open. */
export interface Listener {
  decisions: Decisions;
  onEntry: (entry: Entry) => void;
  onReset: () => void;
}

export interface RunSettings extends Providers {
  config: Config;
  secrets: string[];
  mode: PermissionMode;
}

const hasTask = (entries: Entry[]): boolean => entries.some(({ event }) => event.type === 'user');

/** One stored conversation and the session that continues it. Its journal is locked only during a run or an undo. */
export class Thread {
  private readonly stored: StoredSession;
  readonly grants: Grants;
  /** A change of mode before a run is not stored, since the run's first event names the mode anyway. */
  private isRunning = false;
  /** The person's work under the lock of a run, which must outlast it. */
  private held: Promise<unknown> | undefined;
  /** What `session` was opened with. */
  private openedWith = '';

  constructor(
    readonly root: string,
    private readonly listener: Listener,
    id?: string,
    public entries: Entry[] = [],
  ) {
    this.stored = new StoredSession(process.env, warn, id);
    this.grants = new Grants(listener.decisions.storage, this.id, root);
  }

  get id(): string {
    return this.stored.id;
  }

  get session(): Session | undefined {
    return this.stored.session;
  }

  /** The plan that is under review, or was when its run was cut short. */
  get plan(): PlanDocument | undefined {
    return PlanDocument.find(this.listener.decisions.storage, this.id);
  }

  /** Undefined if the last run left none. */
  get lastResult(): Result | undefined {
    const last = this.entries.findLast(({ event }) => ['result', 'run_start'].includes(event.type))?.event;
    return last?.type === 'result' ? last : undefined;
  }

  get canRetry(): boolean {
    return hasTask(this.entries) && this.lastResult?.subtype !== 'success';
  }

  static load(id: string, listener: Listener): Thread {
    const { entries, problems } = readJournal(journalPath(headwayHome(process.env), id));
    if (problems[0]) warn(problems[0]);
    const start = entries.findLast(({ event }) => event.type === 'run_start')?.event;
    if (start?.type !== 'run_start') throw new UsageError(`Session ${id} holds no run.`);
    return new Thread(start.cwd, listener, id, entries);
  }

  /** Throws a `UsageError` if the run cannot start. Otherwise the journal is ours until `run` has ended. */
  async prepare(setting: RunSettings): Promise<Session> {
    if (!statSync(this.root, { throwIfNoEntry: false }))
      throw new UsageError(`The folder ${this.root} is gone.`);
    await this.resumeJournal();
    try {
      const session = await this.sessionFor(setting);
      session.setMode(setting.mode);
      this.stored.startJournal();
      this.isRunning = true;
      return session;
    } catch (error) {
      this.stored.unlock();
      throw error;
    }
  }

  /** A plan that was left under review goes to the model with this run, approved or not. */
  async run(
    session: Session,
    message: UserMessage | undefined,
    signal: AbortSignal,
    approvesPlan: boolean,
  ): Promise<void> {
    try {
      const { plan } = this;
      const text = plan?.text;
      const standing = approvesPlan ? 'has approved' : 'has not approved';
      if (text) session.inform(`The user ${standing} the plan. As they left it, it reads:\n\n${text}`);
      aside(plan?.discard());
      await session.run(message, signal, approvesPlan ? text : undefined);
    } finally {
      await this.held;
      this.isRunning = false;
      this.stored.unlock();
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
    if (this.stored.journal && this.session) {
      const result = this.session.byPerson(paths, work);
      this.held = result.catch(() => undefined);
      return result;
    }
    await this.resumeJournal();
    try {
      return await work();
    } finally {
      this.stored.unlock();
    }
  }

  /** For work under `hold`. Answers false, and only marks the session as left, if no message would remain. */
  async rewind(entryId: number): Promise<boolean> {
    const kept = this.entries.filter(({ id }) => id < entryId);
    if (!hasTask(kept)) {
      this.stored.journal?.append({ type: 'rewind', to_start: true });
      return false;
    }
    await this.continueFrom(kept.at(-1)?.id ?? 0);
    return true;
  }

  /** For work under `hold`. The conversation becomes what it was when that entry was its last. */
  async continueFrom(entryId: number): Promise<void> {
    const { journal } = this.stored;
    if (!journal) throw new Error('The session is not held.');
    journal.rewindTo(entryId);
    journal.append({ type: 'rewind' });
    this.entries = readJournal(journal.path).entries;
    await this.close();
  }

  close(): Promise<void> {
    return this.stored.closeSession();
  }

  private async resumeJournal(): Promise<void> {
    if (this.entries.length === 0) return;
    if (!hasTask(this.entries) || !statSync(this.stored.journalPath, { throwIfNoEntry: false }))
      return this.startAfresh();
    const { entries } = await this.stored.resume();
    // The runner or another window may have gone on with it meanwhile.
    if (entries.at(-1)?.id !== this.entries.at(-1)?.id) {
      await this.close();
      this.entries = entries;
      this.listener.onReset();
    }
  }

  /** The journal was pruned, or never got its task. What is known is stored again under a new id. */
  private async startAfresh(): Promise<void> {
    await this.close();
    this.stored.id = newSessionId();
    const journal = this.stored.startJournal();
    this.entries = this.entries.map((entry) => ({ ...entry, id: journal.append(entry.event) ?? 0 }));
    this.listener.onReset();
  }

  /** Kept from one message to the next, and its MCP servers with it, until the model or a setting changes. */
  private async sessionFor(setting: RunSettings): Promise<Session> {
    const { provider, secrets } = setting;
    const config = this.grants.without(setting.config);
    const key = JSON.stringify([config, provider.name, provider.model, secrets]);
    if (this.session && key === this.openedWith) return this.session;
    await this.close();
    const { root, listener } = this;
    const session = await this.stored.open({
      ...setting,
      root,
      config,
      history: this.entries.map(({ event }) => event),
      person: new EditorPerson(listener.decisions, this),
      onEvent: (event) => this.record(event),
    });
    this.openedWith = key;
    return session;
  }

  private record(event: AgentEvent): void {
    if (!this.isRunning) return;
    const entry = { id: this.stored.journal?.append(event) ?? 0, at: Date.now(), event };
    if (!isLiveOnly(event)) this.entries.push(entry);
    this.listener.onEntry(entry);
  }
}
