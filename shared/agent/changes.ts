import type { FileChange } from '../protocol/outcome';
import type { Run } from './run';

/** What programs have changed since the last look. A file that the person saved meanwhile is theirs. */
export async function changedByPrograms({ workspace, savedByPerson }: Run): Promise<FileChange[]> {
  // A subagent beside this one may have used up the scan.
  await workspace.beforeCommand();
  const changes = (await workspace.look()).filter(({ path }) => !savedByPerson.has(path));
  savedByPerson.clear();
  return changes;
}

/** Notices what background commands have changed, which no call would report. */
export async function catchUp(run: Run): Promise<void> {
  const changes = run.leftRunning ? await changedByPrograms(run) : [];
  if (changes.length > 0) run.emit({ type: 'changes', changes });
}

/** A person goes on working between calls, and that must not be put down to the next command. */
export async function beforePrograms(run: Run): Promise<void> {
  const { workspace } = run;
  await workspace.beforeCommand();
  if (!run.person || run.programsRunning > 0) return;
  await catchUp(run);
  await workspace.absorb();
  run.savedByPerson.clear();
}
