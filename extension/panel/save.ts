import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { ExportFormat } from '../../shared/views/export';

export async function chooseFormat(): Promise<ExportFormat | undefined> {
  const choices = [
    { label: 'CSV', description: 'A row for each run', format: 'csv' },
    { label: 'JSON', description: 'Each run, and the figures across them', format: 'json' },
  ] as const;
  return (
    await vscode.window.showQuickPick(choices, { title: "Export all runs, whatever the panel's filter" })
  )?.format;
}

export async function saveExport(name: string, format: ExportFormat, text: string): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, `${name}.${format}`),
    filters: { [format.toUpperCase()]: [format] },
  });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  vscode.window.setStatusBarMessage(`Exported to ${target.fsPath}`, 5000);
}
