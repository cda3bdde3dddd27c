// Takes a run's own changes back while it is still going, as changes of the run's, so that the record stays true.
import { join } from 'node:path';
import type { Person } from '../agent/person';
import { headwayHome } from '../config/home';
import { isOutside, touchesFile, workOf } from '../protocol/changes';
import type { Entry } from '../protocol/entry';
import type { FileChange } from '../protocol/outcome';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';

export interface TakeBackOptions {
  /** The session's. */
  id: string;
  store: string;
  env: NodeJS.ProcessEnv;
  workspace: Workspace;
  shell: Shell;
  person?: Person;
  /** The run's record, in the batches in which it grows. */
  batches: readonly FileChange[][];
}

/** Ends the jobs, and brings the record up to date. */
export async function comeToRest({ shell, workspace }: TakeBackOptions): Promise<void> {
  await shell.close();
  await workspace.look();
}

/** Undoes the batches from this one on. Answers with the paths that had to stay as they are. */
export async function takeBack(options: TakeBackOptions, from: number): Promise<string[]> {
  const { id: sessionId, store, env, workspace, person, batches } = options;
  const { root } = workspace;
  const entries = batches.slice(from).map((changes, index): Entry => ({
    id: index + 1,
    at: 0,
    event: { type: 'changes', changes: changes.filter((change) => !isOutside(change)) },
  }));
  const changes = batches.slice(from).flat();
  // Once saved, what the person has typed is an edit of theirs, which an undo keeps.
  for (const path of new Set(changes.flatMap(({ path, actor }) => (actor === 'person' ? [] : path))))
    await person?.saveBuffer?.(join(root, path));

  const { Undo } = await import('../undo/undo');
  const undo = new Undo({ home: headwayHome(env), sessionId, root, store });
  const planned = await undo.planWithinRun(entries);
  const paths = planned.flatMap(({ writes }) => writes.map(({ path }) => path));
  // A report that only checks have written must not become the model's work by being removed.
  const models = new Set(changes.flatMap((change) => (workOf(change) === 'model' ? change.path : [])));
  const files = new Set(changes.filter(touchesFile).map(({ path }) => path));
  const reports = paths.filter((path) => files.has(path) && !models.has(path));
  const absolute = (list: string[]): string[] => list.map((path) => join(root, path));
  const done = await workspace.during({ actor: 'model', paths: absolute(paths) }, () =>
    workspace.during({ actor: 'check', paths: absolute(reports) }, () =>
      undo.applyWithinRun(planned).finally(() => workspace.look()),
    ),
  );
  return done.flatMap((item) => (item.outcome === 'undo' ? [] : item.paths));
}
