import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { hookedAgent } from '../../shared/journal/hooked';
import { listSessions, type SessionSummary } from '../../shared/journal/list';
import { withoutIcons } from '../../shared/views/editor-words';
import { spendText } from '../../shared/views/spend';
import { clip, spoken, titleOf } from '../../shared/views/words';
import { locate } from '../../shared/workspace/paths';

const MAX_LISTED = 200;
const MAX_LABEL = 100;
const ICONS: Partial<Record<string, string>> = {
  success: 'pass',
  running: 'sync',
  paused: 'debug-pause',
  error_interrupted: 'debug-stop',
  interrupted: 'debug-stop',
};

function itemOf({
  id,
  task,
  status,
  turns,
  costUsd,
  isCostPartial,
  updatedAt,
}: SessionSummary): vscode.QuickPickItem & { id: string } {
  const spend = spendText({ turns, tokens: 0, cost: costUsd, unpriced: Number(isCostPartial ?? false) });
  return {
    id,
    iconPath: new vscode.ThemeIcon(ICONS[status] ?? 'warning'),
    label: withoutIcons(clip(titleOf(task ?? '').replace(/\n.*/s, ''), MAX_LABEL)),
    detail: [new Date(updatedAt).toLocaleString(), spoken(status), spend].join(' · '),
  };
}

/** Only this window's folders: the trust given to it says nothing of any other. */
export async function pickSession({
  globalStorageUri,
}: vscode.ExtensionContext): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [
    globalStorageUri.fsPath,
  ];
  const items: ReturnType<typeof itemOf>[] = [];
  for (const session of listSessions(headwayHome(process.env))) {
    const { id, cwd, task } = session;
    if (hookedAgent(id)) continue;
    if (cwd === null || task === null || !folders.some((folder) => locate(folder, cwd).inside)) continue;
    if (items.push(itemOf(session)) === MAX_LISTED) break;
  }
  const placeHolder =
    items.length > 0
      ? 'Resume a session, from the editor or the runner'
      : 'This workspace has no stored session yet';
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true }))?.id;
}
