// A run's diff, from the contents that its record names, or else from the edits that its journal shows.
import { join } from 'node:path';
import { changesIn, NetChanges } from '../../shared/protocol/changes';
import type { AgentEvent } from '../../shared/protocol/events';
import type { FileChange } from '../../shared/protocol/outcome';
import type { FileStat } from '../../shared/protocol/result';
import type { FileDiff, RunDiff } from '../../shared/views/components/diff-card';
import { changedFilesOf } from '../../shared/views/proof-words';
import { blobId } from '../../shared/workspace/contents';
import { tryRead } from '../../shared/workspace/files';
import { earlierContent } from '../../shared/workspace/git';
import { textHunks } from '../sinks/patch-format';

const MAX_FILES = 200;
const MAX_LINES = 2000;
const MAX_LINE = 1000;

export interface DiffPlace {
  /** The folder of earlier contents. */
  store: string;
  redact: (text: string) => string;
}

/** The hunks of the file tools' edits in attempt `kept`, or else the last, by path. They were stored redacted. */
function editsIn(events: readonly AgentEvent[], kept: number | undefined): Map<string, string> {
  const edits = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'attempt' && event.attempt === kept) break;
    if (event.type === 'compaction' && event.attempt) edits.clear();
    if (event.type !== 'tool_result' || event.kind !== 'ok' || !event.diff) continue;
    const path = event.written ?? event.changes[0]?.path;
    const start = event.diff.search(/^(@@|\[)/m);
    if (path !== undefined && start !== -1)
      edits.set(path, (edits.get(path) ?? '') + event.diff.slice(start));
  }
  return edits;
}

/** Contents are stored unredacted, and only the run knew its secrets. So they are shown only if it found none. */
function whyWithheld(stat: Partial<FileStat>): string | undefined {
  if (stat.holds_secret) return "it holds a secret's value";
  if (stat.uncounted === 'binary') return 'it is binary';
  if (stat.uncounted === 'too_large') return 'it is too large';
  if (stat.uncounted === 'not_kept') return 'its contents were not kept';
  return stat.lines ? undefined : 'the run did not search it for secrets';
}

async function wholeDiff(change: FileChange, root: string, store: string): Promise<string | Error> {
  const { path, before, after } = change;
  if (before === after) return new Error('only its permissions changed');
  async function contentOf(hash: string | null): Promise<Buffer | undefined> {
    if (hash === null) return Buffer.alloc(0);
    const onDisk = tryRead(join(root, path));
    return onDisk && blobId(onDisk) === hash ? onDisk : earlierContent(store, root, path, hash);
  }
  const now = await contentOf(after);
  const old = now && (await contentOf(before));
  if (!old) return new Error('its contents are not on this machine');
  const hunks = textHunks(old, now);
  return hunks === undefined ? new Error('it is too large') : Buffer.from(hunks, 'latin1').toString();
}

function bounded(text: string): Pick<FileDiff, 'lines' | 'moreLines'> {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  return {
    lines: lines
      .slice(0, MAX_LINES)
      .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}… [line cut]` : line)),
    moreLines: Math.max(0, lines.length - MAX_LINES),
  };
}

/** `events` are those of one run. Undefined if it changed no file. */
export async function diffOf(
  events: readonly AgentEvent[],
  { store, redact }: DiffPlace,
): Promise<RunDiff | undefined> {
  const net = new NetChanges();
  for (const event of events) for (const change of changesIn(event)) net.add(change);
  const changes = new Map(net.list().map((change) => [change.path, change]));
  const root = events.find((event) => event.type === 'run_start')?.cwd ?? '';
  const result = events.find((event) => event.type === 'result');
  const changed = changedFilesOf(result ?? { files_changed: [...changes.keys()] });
  if (changed.length === 0) return undefined;

  const edits = editsIn(events, result?.attempts?.find(({ kept }) => kept)?.attempt);
  const files: FileDiff[] = [];
  for (const file of changed.slice(0, MAX_FILES)) {
    const change = changes.get(file.path);
    const withheld = whyWithheld(file);
    const whole =
      change && !withheld
        ? await wholeDiff(change, root, store)
        : new Error(withheld ?? 'the journal has no record of it');
    if (typeof whole === 'string') {
      files.push({ file, ...bounded(redact(whole)) });
      continue;
    }
    const shown = edits.get(file.path) ?? '';
    const missing = shown
      ? `The file tools' edits, in order and without what commands did. The whole diff is missing, as ${whole.message}.`
      : `No diff, as ${whole.message}.`;
    files.push({ file, missing, ...bounded(redact(shown)) });
  }
  return { files, moreFiles: changed.length - files.length };
}
