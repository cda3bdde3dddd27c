// Finds uncommitted work that a run met and one of its commands threw away, as `git checkout -- FILE` does.
import type { FileChange } from '../protocol/outcome';
import type { Contents } from './contents';
import type { Repository } from './git';

/** Git may hold other line ends than the file had. */
const linesOf = (content: Buffer): string[] => content.toString('latin1').split(/\r?\n/);
const isSameText = (a: Buffer, b: Buffer): boolean => linesOf(a).join('\n') === linesOf(b).join('\n');

interface Changes {
  record: readonly FileChange[];
  byPrograms: ReadonlySet<FileChange>;
  /** How each file differs from the start. */
  net: FileChange[];
}

/** `head` is the commit at the start. Empty if git cannot tell. */
export async function discardedWork(
  { record, byPrograms, net }: Changes,
  contents: Contents,
  { repository, head }: { repository: Repository; head: string | undefined },
): Promise<string[]> {
  const moved = new Set(record.map(({ moved_from }) => moved_from));
  const found = net.filter(
    ({ path, before, after }) =>
      before !== null && before !== after && !moved.has(path) && !path.includes('\n'),
  );
  if (found.length === 0) return [];
  const names = found.map(({ path }) => `${head ?? 'no-commit'}:./${path}`);
  const committed = await repository.objects(names).catch(() => undefined);
  const steps = new Map(found.map(({ path }) => [path, [] as FileChange[]]));
  for (const change of record) steps.get(change.path)?.push(change);

  const isLost = ({ path, before }: FileChange, index: number): boolean => {
    const [work, base] = [contents.get(before ?? ''), committed?.[index]];
    if (!work || work.length === 0 || (base && isSameText(work, base))) return false;
    const history = steps.get(path) ?? [];
    // A stash that was popped again lost nothing.
    const comesBack = (step: FileChange, at: number): boolean =>
      history.slice(at + 1).some(({ after }) => after === step.before);
    return history.some(
      (step, at) => byPrograms.has(step) && wipes(step, base, contents) && !comesBack(step, at),
    );
  };
  return committed ? found.filter(isLost).map(({ path }) => path) : [];
}

/** It deleted the file, put the committed one back, or left none of its several lines. */
function wipes({ before, after }: FileChange, committed: Buffer | undefined, contents: Contents): boolean {
  if (after === null) return true;
  const [old, now] = [contents.get(before ?? ''), contents.get(after)];
  if (!old || !now) return false;
  if (committed && isSameText(now, committed)) return true;
  const kept = new Set(linesOf(now));
  const lines = linesOf(old).filter((line) => line.trim());
  return lines.length > 1 && !lines.some((line) => kept.has(line));
}
