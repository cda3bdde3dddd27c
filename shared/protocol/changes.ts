// The record of changes, as every reader of it needs it. Kept apart from the schemas, which are slow to load.
import type { AgentEvent } from './events';
import type { Actor, FileChange } from './outcome';

const KIND_BITS = 0o170000;
export const FILE_MODE = 0o100000;
export const FOLDER_MODE = 0o040000;
export const LINK_MODE = 0o120000;

/** Stands for a file of which it is not known what it held, or whether it was there. No content has this hash. */
export const UNKNOWN_CONTENT = '0'.repeat(40);

export const kindOf = (mode = 0): number => mode & KIND_BITS;
export const isFolderMode = (mode = 0): boolean => kindOf(mode) === FOLDER_MODE;
export const isLinkMode = (mode = 0): boolean => kindOf(mode) === LINK_MODE;

/** What an event adds to the record. A call's result only repeats it, except in journals that name no actors. */
export function changesIn(event: AgentEvent): FileChange[] {
  if (event.type === 'changes') return event.changes;
  return event.type === 'tool_result' ? event.changes.filter(({ actor }) => actor === undefined) : [];
}

/** Whose work was under way, whether or not the change is surely theirs. */
export const workOf = ({ actor = 'model', during }: FileChange): Actor => during ?? actor;

/** False for a change from or to nothing but a folder. */
export const touchesFile = ({ before, after }: FileChange): boolean => before !== null || after !== null;

export const isOutside = ({ path }: FileChange): boolean => /^(\/|[a-z]:\/)/i.test(path);

/** Whether it may count as progress, or as a receipt. */
export const isModelsWork = (change: FileChange): boolean =>
  workOf(change) === 'model' && touchesFile(change) && !isOutside(change);

/** How a run has changed the files of its workspace, from its first change of each to the latest. */
export class NetChanges {
  private readonly byPath = new Map<string, FileChange>();

  /** A person's change counts only on top of the run's. */
  add(change: FileChange): void {
    const { path, after, after_mode } = change;
    const first = this.byPath.get(path) ?? (change.actor === 'person' ? undefined : change);
    if (!first || isOutside(change)) return;
    const { before, before_mode } = first;
    if (before === after && before_mode === after_mode) this.byPath.delete(path);
    else this.byPath.set(path, { path, before, before_mode, after, after_mode });
  }

  /** Sorted by path, without mere folders. */
  list(): FileChange[] {
    return [...this.byPath.values()].filter(touchesFile).sort((a, b) => (a.path < b.path ? -1 : 1));
  }
}
