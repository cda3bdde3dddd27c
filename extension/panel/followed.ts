import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { JOURNAL_EXTENSION, journalPath } from '../../shared/journal/format';
import { isBeingWritten } from '../../shared/journal/list';
import { UsageError } from '../../shared/protocol/errors';
import type { MarkedEntry } from '../../shared/protocol/marked';
import { reportOf, summarise, whileLive } from '../../shared/views/summary';
import { type Timeline, Timelines } from '../../shared/views/timeline';
import type { LiveChat } from '../chat/live';
import type { Page } from './messages';
import { JournalTail } from './tail';

export interface ShownRun {
  /** Differs once the page would. */
  version: string;
  page: () => Extract<Page, { kind: 'run' }>;
  timeline: Timeline;
}

/** One journal as it grows. Even the chat's own is read from the file, as another process may have continued it. */
export class FollowedSession {
  private readonly timelines = new Timelines();
  private tail?: JournalTail;

  constructor(
    readonly path: string,
    private readonly home: string,
    private readonly chat: Pick<LiveChat, 'state' | 'entries'>,
  ) {}

  /** The latest run, unless one is named. Throws a `UsageError` that says why there is none. */
  run(wanted = Infinity): ShownRun {
    const { history, problems, isLive } = this.read();
    const { runs } = this.timelines.follow(history);
    const place = Math.min(wanted, runs.length - 1);
    const timeline = runs[place];
    if (!timeline) throw new UsageError(['This session has no run yet.', ...problems.slice(0, 1)].join(' '));
    const session = basename(this.path, JOURNAL_EXTENSION);
    return {
      timeline,
      version: [session, history.length, history.at(-1)?.at, problems.length, isLive].join(),
      page() {
        const summary = summarise(timeline, session, place);
        const report = reportOf(timeline, isLive && timeline === runs.at(-1) ? whileLive(summary) : summary);
        return { kind: 'run', report, runCount: runs.length, problems };
      },
    };
  }

  private read(): { history: readonly MarkedEntry[]; problems: string[]; isLive: boolean } {
    const { path, home, chat } = this;
    const { sessionId, running } = chat.state;
    const isChats = sessionId !== undefined && journalPath(home, sessionId) === path;
    // The chat goes on when its journal cannot be written.
    const unstored = { history: chat.entries, problems: [], isLive: running };
    if (!existsSync(path)) {
      if (isChats) return unstored;
      throw new UsageError(`This run's journal has been deleted or moved. It was ${path}.`);
    }
    const tail = (this.tail ??= new JournalTail(path));
    const start = tail.history.find(({ event }) => event.type === 'run_start')?.event;
    // Asked first, so that a run that ends in between is not taken for one that died.
    const isLive = isBeingWritten(home, path, start?.type === 'run_start' ? start.session_id : undefined);
    tail.refresh();
    const { history, problems } = tail;
    if (isChats && (chat.entries.at(-1)?.id ?? 0) > (history.at(-1)?.id ?? 0)) return unstored;
    return { history, problems, isLive };
  }
}
