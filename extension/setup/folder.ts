import { mkdir, realpath } from 'node:fs/promises';
import * as vscode from 'vscode';

const OPEN = 'Open a Folder';
const SCRATCH = 'Use a Scratch Folder';

async function withoutFolder(context: vscode.ExtensionContext): Promise<string | undefined> {
  const detail = 'A scratch folder is kept with the extension, away from your projects.';
  const answer = await vscode.window.showInformationMessage(
    'Headway works in a folder, and none is open.',
    { modal: true, detail },
    OPEN,
    SCRATCH,
  );
  if (answer === OPEN) await vscode.commands.executeCommand('vscode.openFolder');
  if (answer !== SCRATCH) return undefined;
  const { fsPath } = vscode.Uri.joinPath(context.globalStorageUri, 'scratch');
  await mkdir(fsPath, { recursive: true });
  return fsPath;
}

const openFolders = (): vscode.WorkspaceFolder[] =>
  vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === 'file') ?? [];

/** The folder that a new session would work in, if that takes no question. */
export function evidentRoot(): string | undefined {
  const folders = openFolders();
  if (folders.length === 1) return folders[0]?.uri.fsPath;
  const file = vscode.window.activeTextEditor?.document.uri;
  return file?.scheme === 'file' ? vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath : undefined;
}

async function among(folders: vscode.WorkspaceFolder[]): Promise<string | undefined> {
  const items = folders.map(({ name, uri }) => ({ label: name, description: uri.fsPath }));
  const options = { title: 'Which folder should Headway work in?', ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.description;
}

/** The real path of the folder for a new session, or undefined if the user gives none. */
export async function chooseRoot(context: vscode.ExtensionContext): Promise<string | undefined> {
  const folders = openFolders();
  const path = evidentRoot() ?? (await (folders.length === 0 ? withoutFolder(context) : among(folders)));
  return path && realpath(path);
}
