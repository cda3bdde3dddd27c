// Any file but a plain journal: another agent's transcript, or a run of ours in another form.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { UsageError } from '../../shared/protocol/errors';
import { type Run, runsIn } from '../../shared/runs/read';
import { endingOf } from '../../shared/views/endings';
import { spendText } from '../../shared/views/spend';
import { clip, counted } from '../../shared/views/words';
import { windowConfig } from '../setup/config';
import type { ShownRun } from './followed';

const MAX_TASK = 200;

/** Judged and priced with the window's settings. */
function runsOf(
  path: string,
  context: vscode.ExtensionContext,
  problems: string[] = [],
): AsyncGenerator<Run> {
  const config = windowConfig(context);
  return runsIn(path, {
    home: headwayHome(process.env),
    config: () => config,
    onProblem: (problem) => problems.push(problem),
  });
}

/** The place in the file of the run that the person chose. Only the list is kept, as a file may be large. */
export async function chooseRun(path: string, context: vscode.ExtensionContext): Promise<number | undefined> {
  const items: (vscode.QuickPickItem & { place: number })[] = [];
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Reading the transcript',
    cancellable: true,
  };
  const isCancelled = await vscode.window.withProgress(options, async (_progress, token) => {
    for await (const { report } of runsOf(path, context)) {
      if (token.isCancellationRequested) break;
      const { session, task, spend } = report.summary;
      items.push({
        label: session,
        description: `${endingOf(report.summary).label} · ${spendText(spend)}`,
        detail: clip(task, MAX_TASK).replace(/\s+/g, ' '),
        place: items.length,
      });
    }
    return token.isCancellationRequested;
  });
  if (isCancelled) return undefined;
  if (items.length === 0) throw new UsageError(`${path} holds no run.`);
  if (items.length === 1) return 0;
  const title = `${counted(items.length, 'run')} in ${basename(path)}`;
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true, matchOnDetail: true }))
    ?.place;
}

export async function replay(
  path: string,
  place: number,
  context: vscode.ExtensionContext,
): Promise<ShownRun> {
  const problems: string[] = [];
  let passed = 0;
  for await (const { report, timeline } of runsOf(path, context, problems)) {
    if (passed++ !== place) continue;
    return {
      timeline,
      version: [timeline.entries.length, report.summary.ending].join(),
      page: () => ({ kind: 'run', report, runCount: 1, problems }),
    };
  }
  throw new UsageError(`${path} no longer holds this run.`);
}
