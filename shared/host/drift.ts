// What has changed between a stored session's last run and its resumption.
import { join } from 'node:path';
import { Baseline } from '../proof/baseline';
import { listed } from '../proof/verifiers';
import { changesIn, FILE_MODE, kindOf, NetChanges } from '../protocol/changes';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import { blobId } from '../workspace/contents';
import { tryLstat, tryRead } from '../workspace/files';
import { earlierContent } from '../workspace/git';

/** For the person. */
export function lostChecks(history: readonly AgentEvent[], checks: readonly string[]): string | undefined {
  const earlier = history.findLast((event) => event.type === 'result')?.checks ?? [];
  const lost = earlier.flatMap(({ command }) => (checks.includes(command) ? [] : `\`${command}\``));
  return lost.length > 0 ? `This run lacks checks that the session had: ${listed(lost)}.` : undefined;
}

/** For the person, when a session comes without its store of contents. */
export async function lostContents(
  history: readonly AgentEvent[],
  root: string,
  store: string,
): Promise<string | undefined> {
  const baseline = new Baseline();
  for (const event of history) baseline.observe(event);
  const lost: string[] = [];
  for (const change of baseline.changes()) {
    const { path, before } = change;
    const isNeeded = before !== null && asItIs(root, change).after !== before;
    if (isNeeded && !(await earlierContent(store, root, path, before))) lost.push(path);
  }
  return lost.length > 0
    ? `Git does not have these files as the session found them, so no check can be tried without their changes: ${listed(lost)}.`
    : undefined;
}

/** For the model, whose history shows the files as it left them. */
export function movedFiles(history: readonly AgentEvent[], root: string): string | undefined {
  const net = new NetChanges();
  for (const event of history) for (const change of changesIn(event)) net.add(change);
  const moved = net.list().filter((change) => asItIs(root, change).after !== change.after);
  const paths = moved.map(({ path }) => path);
  return paths.length > 0 ? `[These files differ from how you left them: ${listed(paths)}]` : undefined;
}

/** A recorded change, ending in what the file holds now. */
export function asItIs(root: string, change: FileChange): FileChange {
  if (kindOf(change.after_mode ?? FILE_MODE) !== FILE_MODE) return change;
  const file = join(root, change.path);
  const content = tryRead(file);
  return { ...change, after: content ? blobId(content) : null, after_mode: content && tryLstat(file)?.mode };
}
