import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Entry } from '../../shared/protocol/entry';
import { UsageError } from '../../shared/protocol/errors';
import { entriesOf } from '../../shared/transcripts/entries';
import { judgeRun } from '../../shared/transcripts/judge';
import { readRuns } from '../../shared/transcripts/read';
import { clip, counted } from '../../shared/views/words';
import { windowConfig } from '../setup/config';

const MAX_TASK = 200;

export interface Replayed {
  id: string;
  entries: Entry[];
  problems: string[];
}

/** The place in the file of the run that the person chose. Only the list is kept, as a file may be large. */
export async function chooseRun(path: string): Promise<number | undefined> {
  const items: (vscode.QuickPickItem & { place: number })[] = [];
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Reading the transcript',
    cancellable: true,
  };
  const isCancelled = await vscode.window.withProgress(options, async (_progress, token) => {
    // Damage is shown with the run.
    for await (const { id, turns } of readRuns(path, { onProblem: () => undefined })) {
      if (token.isCancellationRequested) break;
      const task = turns.find(({ user }) => user)?.user?.trim() ?? '';
      const detail = clip(task, MAX_TASK).replace(/\s+/g, ' ');
      items.push({ label: id, description: counted(turns.length, 'turn'), detail, place: items.length });
    }
    return token.isCancellationRequested;
  });
  if (isCancelled) return undefined;
  if (items.length === 0) throw new UsageError(`${path} holds no run.`);
  if (items.length === 1) return 0;
  const title = `${counted(items.length, 'run')} in ${basename(path)}`;
  return (await vscode.window.showQuickPick(items, { title, matchOnDetail: true }))?.place;
}

/** One run of a transcript, judged with the window's settings. */
export async function replay(
  path: string,
  place: number,
  context: vscode.ExtensionContext,
): Promise<Replayed> {
  const { guard } = windowConfig(context);
  const problems: string[] = [];
  let passed = 0;
  for await (const run of readRuns(path, { onProblem: (problem) => problems.push(problem) })) {
    // The question is what the guard would have done, so it is on whatever its mode.
    if (passed++ === place)
      return { id: run.id, entries: entriesOf(run, judgeRun(run, { ...guard, mode: 'enforce' })), problems };
  }
  throw new UsageError(`${path} no longer holds this run.`);
}
