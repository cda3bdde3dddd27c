import type { Run } from './run';

/** Notices what background commands have changed, which no call would report. */
export async function catchUp({ workspace, leftRunning, emit }: Run): Promise<void> {
  if (!leftRunning) return;
  await workspace.beforeCommand();
  const changes = await workspace.look();
  if (changes.length > 0) emit({ type: 'changes', changes });
}
