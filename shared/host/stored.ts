// A session together with its journal. The command, the library and the editor all open theirs through this.
import { headerSecrets } from '../config/headers';
import { headwayHome } from '../config/home';
import { journalPath } from '../journal/format';
import { contentStore, Journal, type JournalOptions, newSessionId } from '../journal/journal';
import type { StoredJournal } from '../journal/read';
import { Session, type SessionOptions } from './session';

export type OpenOptions = Omit<SessionOptions, 'id' | 'env' | 'store' | 'journalPath'>;

/**
 * Call `resume` to go on with a stored session, then `open`, then `startJournal`, and append each event to `journal`.
 * In that order, a session that cannot be opened leaves no empty journal.
 */
export class StoredSession {
  readonly home: string;
  session: Session | undefined;
  /** Set while this process holds the session's lock. */
  journal: Journal | undefined;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    /** Told if the journal cannot be written. The run goes on. */
    private readonly onFailure: (message: string) => void,
    public id = newSessionId(),
  ) {
    this.home = headwayHome(env);
  }

  get journalPath(): string {
    return journalPath(this.home, this.id);
  }

  /** Locks and reads the journal. Throws a `UsageError` if it is in use or holds no message. */
  async resume(id = this.id): Promise<StoredJournal> {
    const { journal, ...stored } = await Journal.resume({ home: this.home, id, onFailure: this.onFailure });
    this.id = id;
    this.journal = journal;
    return stored;
  }

  /** Throws a `UsageError` for a configuration that cannot work. */
  async open(options: OpenOptions): Promise<Session> {
    const { id, env, home, journalPath } = this;
    const secrets = [...(options.secrets ?? []), ...headerSecrets(options.config.headers)];
    this.session = await Session.open({
      ...options,
      id,
      env,
      secrets,
      journalPath,
      store: contentStore(home),
    });
    return this.session;
  }

  /** Creates the journal, unless one was resumed. `copy` gets all of it, past and future. */
  startJournal(copy?: JournalOptions['copy']): Journal {
    if (copy) this.journal?.copyTo(copy);
    return (this.journal ??= Journal.create({
      home: this.home,
      id: this.id,
      copy,
      onFailure: this.onFailure,
    }));
  }

  /** Closes the journal, so that another process may resume it. The session stays open. */
  unlock(): void {
    this.journal?.close();
    this.journal = undefined;
  }

  /** Ends the session's MCP servers and sandbox. The lock stays as it is. */
  async closeSession(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.close();
  }

  close(): Promise<void> {
    this.unlock();
    return this.closeSession();
  }
}
