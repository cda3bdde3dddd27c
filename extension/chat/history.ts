import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { hookedAgent } from '../../shared/journal/hooked';
import { listSessions, type SessionSummary } from '../../shared/journal/list';
import { locate } from '../../shared/workspace/paths';

const MAX_LISTED = 200;
const ICONS: Partial<Record<string, string>> = {
  success: 'pass',
  running: 'sync',
  error_interrupted: 'debug-stop',
  interrupted: 'debug-stop',
};

function itemOf({
  id,
  task,
  status,
  turns,
  costUsd,
  updatedAt,
}: SessionSummary): vscode.QuickPickItem & { id: string } {
  const facts = [
    status.replace('error_', ''),
    `${turns} ${turns === 1 ? 'turn' : 'turns'}`,
    costUsd !== null && `$${costUsd.toFixed(2)}`,
  ];
  return {
    id,
    iconPath: new vscode.ThemeIcon(ICONS[status] ?? 'warning'),
    label: (task ?? '').trim().replace(/\n.*/s, '').slice(0, 100).replaceAll('$(', '\\$('),
    detail: [new Date(updatedAt).toLocaleString(), ...facts].filter(Boolean).join(' · '),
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
