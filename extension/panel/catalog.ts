import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { journalPath } from '../../shared/journal/format';
import { isHookedLately } from '../../shared/journal/hooked';
import { listSessions, type SessionSummary, storedSessions } from '../../shared/journal/list';
import { liveClaims } from '../../shared/journal/lock';
import { messageOf } from '../../shared/protocol/errors';
import { summariesOf, summarise, whileLive } from '../../shared/views/summary';
import { RunSummary } from '../../shared/views/summary-schema';
import { Timeline, Timelines } from '../../shared/views/timeline';
import { titleOf } from '../../shared/views/words';
import { JournalTail, stampOf } from './tail';

/** Raise it when a figure's definition changes. */
const CACHE_VERSION = 2;
const SLICE_MS = 15;
const REPORT_MS = 1000;
/** With more journals to read than this, the latest are first shown from their heads and tails. */
const SKETCH_ABOVE = 20;
/** As many as the list first draws. */
const MAX_SKETCHES = 50;

const Known = z.object({ stamp: z.string(), runs: z.array(RunSummary), problem: z.string().optional() });
type Known = z.infer<typeof Known>;
const Cache = z.object({
  version: z.literal(CACHE_VERSION),
  sessions: z.array(z.tuple([z.string(), Known])),
});

interface Listing {
  runs: RunSummary[];
  pending: number;
  problems: string[];
}

function sketch({ id, task, status, cwd, turns, costUsd, updatedAt }: SessionSummary): RunSummary {
  const spend = { turns, tokens: 0, cost: costUsd };
  return {
    ...summarise(new Timeline(), id, 0),
    task: titleOf(task ?? ''),
    ending: status,
    cwd: cwd ?? '',
    startedAt: updatedAt,
    spend,
  };
}

/** Lets the event loop turn between items. */
async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let since = Date.now();
  for (const item of items) {
    visit(item);
    if (Date.now() - since < SLICE_MS) continue;
    await setImmediate();
    since = Date.now();
  }
}

/** The summaries of every stored run. A journal is read again only when its size or time has changed. */
export class Catalog {
  private known = new Map<string, Known>();
  private live = new Set<string>();
  private readonly followed = new Map<string, { tail: JournalTail; timelines: Timelines }>();
  private readonly stale = new Set<string>();
  private isLoaded = false;
  private isUnsaved = false;
  private looking?: Promise<void>;
  private reading?: Promise<void>;
  /** Grows whenever the listing may have changed. */
  revision = 0;

  constructor(
    private readonly home: string,
    private readonly cachePath: string,
  ) {}

  get listing(): Listing {
    const runs = [...this.known].flatMap(([id, { runs }]) =>
      runs.map((run) => (this.live.has(id) && run === runs.at(-1) ? whileLive(run) : run)),
    );
    runs.sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
    return {
      runs,
      pending: this.stale.size,
      problems: [...this.known.values()].flatMap(({ problem }) => problem ?? []),
    };
  }

  /** Brings the list up to date quickly: of many new journals, only the heads and tails of the latest are read. */
  list(): Promise<void> {
    return (this.looking ??= this.look().finally(() => (this.looking = undefined)));
  }

  /** Not while a few journals are unread: they are soon read, and the list would lack them. */
  get isWorthShowing(): boolean {
    return this.stale.size === 0 || this.stale.size > SKETCH_ABOVE;
  }

  /** Reads in full what `list` found changed. `onPartial` is called while a long reading goes on. */
  readAll(onPartial?: () => void): Promise<void> {
    return (this.reading ??= this.readStale(onPartial).finally(() => (this.reading = undefined)));
  }

  private async look(): Promise<void> {
    if (!this.isLoaded) await this.load();
    const stored = storedSessions(this.home);
    const ids = new Set(stored.map(({ id }) => id));
    const live = new Set([...liveClaims(this.home), ...stored.filter(isHookedLately)].map(({ id }) => id));
    if ([...live].join() !== [...this.live].join()) this.revision++;
    this.live = live;
    for (const id of this.followed.keys()) if (!live.has(id)) this.followed.delete(id);
    for (const id of this.known.keys()) {
      if (ids.has(id)) continue;
      this.known.delete(id);
      this.isUnsaved = true;
      this.revision++;
    }
    const before = this.stale.size;
    for (const id of ids)
      if (this.known.get(id)?.stamp !== stampOf(journalPath(this.home, id))) this.stale.add(id);
    if (this.stale.size - before <= SKETCH_ABOVE) return;
    let looked = 0;
    for (const session of listSessions(this.home)) {
      if (session.task !== null && !this.known.has(session.id))
        this.known.set(session.id, { stamp: '', runs: [sketch(session)] });
      if (++looked === MAX_SKETCHES) break;
    }
    this.revision++;
  }

  private async readStale(onPartial?: () => void): Promise<void> {
    let reportedAt = Date.now();
    await inSlices(this.stale, (id) => {
      this.known.set(id, this.read(id));
      this.stale.delete(id);
      this.isUnsaved ||= !this.live.has(id);
      this.revision++;
      if (Date.now() - reportedAt < REPORT_MS) return;
      onPartial?.();
      reportedAt = Date.now();
    });
    if (this.isUnsaved) await this.save();
  }

  private read(id: string): Known {
    const path = journalPath(this.home, id);
    const stamp = stampOf(path);
    try {
      const { tail, timelines } = this.followed.get(id) ?? {
        tail: new JournalTail(path),
        timelines: new Timelines(),
      };
      if (this.live.has(id)) this.followed.set(id, { tail, timelines });
      tail.refresh();
      return {
        stamp,
        runs: summariesOf(timelines.follow(tail.history).runs, { session: id }),
      };
    } catch (error) {
      return { stamp, runs: [], problem: messageOf(error) };
    }
  }

  private async load(): Promise<void> {
    this.isLoaded = true;
    try {
      this.known = new Map(Cache.parse(JSON.parse(await readFile(this.cachePath, 'utf8'))).sessions);
    } catch {
      // A cache that is missing, torn or old is made anew from the journals.
    }
  }

  private async save(): Promise<void> {
    this.isUnsaved = false;
    try {
      await mkdir(dirname(this.cachePath), { recursive: true });
      await writeFile(this.cachePath, JSON.stringify({ version: CACHE_VERSION, sessions: [...this.known] }), {
        mode: 0o600,
      });
    } catch {
      // Without a cache the next opening is only slower.
    }
  }
}
