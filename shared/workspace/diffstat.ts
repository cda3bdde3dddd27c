// Lines added and removed in each changed file, as `git diff --numstat` counts them.
import { join } from 'node:path';
import { diffArrays } from 'diff';
import type { FileChange } from '../protocol/outcome';
import type { FileStat } from '../protocol/result';
import { splitLines } from './lines';
import { blobId } from './contents';
import { MAX_FILE_BYTES, tryLstat, tryRead } from './files';
import { earlierContent } from './git';

/** For all files together, since the result waits for it. */
const TIME_LIMIT_MS = 2000;
const MAX_BYTES = 4 * 1024 * 1024;

interface Place {
  root: string;
  /** The folder of earlier file contents. */
  store: string;
  redact?: (text: string) => string;
}

/** One entry for each change, in order. It never throws: a file that cannot be counted says why. */
export async function diffstat(changes: readonly FileChange[], place: Place): Promise<FileStat[]> {
  const deadline = Date.now() + TIME_LIMIT_MS;
  const stats: FileStat[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const status = before === null ? 'added' : after === null ? 'deleted' : 'modified';
    const counts = await countsOf(change, place, deadline).catch(() => 'not_kept' as const);
    stats.push({ path, status, ...(typeof counts === 'string' ? { uncounted: counts } : counts) });
  }
  return stats;
}

async function countsOf(
  { path, before, after }: FileChange,
  { root, store, redact = (text) => text }: Place,
  deadline: number,
): Promise<Pick<FileStat, 'lines' | 'holds_secret'> | NonNullable<FileStat['uncounted']>> {
  if (before === after) return { lines: { added: 0, removed: 0 } };
  const absolute = join(root, path);
  if (Date.now() > deadline || (tryLstat(absolute)?.size ?? 0) > MAX_FILE_BYTES) return 'too_large';
  const onDisk = tryRead(absolute);
  const contentOf = async (hash: string | null): Promise<Buffer | undefined> => {
    if (hash === null) return Buffer.alloc(0);
    return onDisk && blobId(onDisk) === hash ? onDisk : earlierContent(store, root, path, hash);
  };
  const [old, now] = [await contentOf(before), await contentOf(after)];
  if (old?.includes(0) || now?.includes(0)) return 'binary';
  if (!old || !now) return 'not_kept';
  if (Math.max(old.length, now.length) > MAX_BYTES) return 'too_large';

  const [from, to] = [splitLines(old.toString('latin1')), splitLines(now.toString('latin1'))];
  // A line that only one side has cannot be kept. Without those, even a rewritten file compares at once.
  const [inFrom, inTo] = [new Set(from), new Set(to)];
  const parts = diffArrays(
    from.filter((line) => inTo.has(line)),
    to.filter((line) => inFrom.has(line)),
    { timeout: Math.max(1, (deadline - Date.now()) / 2) },
  );
  if (!parts) return 'too_large';
  const kept = parts.reduce((sum, { added, removed, count }) => (added || removed ? sum : sum + count), 0);
  const holdsSecret = [old.toString(), now.toString()].some((text) => redact(text) !== text);
  return {
    lines: { added: to.length - kept, removed: from.length - kept },
    ...(holdsSecret && { holds_secret: true }),
  };
}
