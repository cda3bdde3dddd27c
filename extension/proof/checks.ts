// Gives a folder that has no check its own test command.
import { realpath } from 'node:fs/promises';
import * as vscode from 'vscode';
import { testCommand } from '../../shared/workspace/test-command';
import type { LiveChat } from '../chat/live';
import { notify } from '../notify';
import { editorConfig } from '../setup/config';
import { evidentRoot } from '../setup/folder';
import { editorUri } from '../uri';

/** Undefined where a check is set, or the project's files name no test command. */
export function suggestedCheck(root: string): string | undefined {
  return editorConfig(root).checks.length > 0 ? undefined : testCommand(root);
}

/** The real path of the folder that is meant, or undefined if the user picks none. */
export async function folderToCheck(): Promise<string | undefined> {
  if (!vscode.workspace.workspaceFolders?.length) throw new Error('Open a folder first.');
  const placeHolder = 'Which folder should be checked?';
  const path = evidentRoot() ?? (await vscode.window.showWorkspaceFolderPick({ placeHolder }))?.uri.fsPath;
  return path && realpath(path);
}

/** False, after saying why, until the user trusts the folder. */
export function mayRunChecks(): boolean {
  if (vscode.workspace.isTrusted) return true;
  const message = "Headway: Checks run this folder's code, so you must trust the folder first.";
  void notify('error', message, 'Manage Workspace Trust').then(
    (pressed) => pressed && vscode.commands.executeCommand('workbench.trust.manage'),
  );
  return false;
}

async function store(root: string, check: string): Promise<void> {
  const uri = editorUri(root);
  if (!vscode.workspace.getWorkspaceFolder(uri)) throw new Error(`${root} is not open in this window.`);
  const settings = vscode.workspace.getConfiguration('headway', uri);
  await settings.update('checks', [check], vscode.ConfigurationTarget.WorkspaceFolder);
}

export async function useTestCommand(chat: LiveChat): Promise<void> {
  const root = mayRunChecks() ? (chat.state.root ?? (await folderToCheck())) : undefined;
  if (root === undefined) return;
  const { checks } = editorConfig(root);
  if (checks.length > 0) return void notify('information', `A check is already set: ${checks.join('; ')}`);
  const check = testCommand(root);
  if (check === undefined)
    throw new Error('Found no test command here. Put yours in the setting headway.checks.');
  await store(root, check);
  void notify('information', `${check} is now this folder's check, in the setting headway.checks.`);
}

/** Whether the folder has a check, after offering one if it had none. */
export async function ensureCheck(root: string): Promise<boolean> {
  if (editorConfig(root).checks.length > 0) return true;
  const check = testCommand(root);
  const use = check === undefined ? [] : [`Use ${check}`];
  const detail = check
    ? `This project's tests run with ${check}. Headway can keep that in the folder's setting headway.checks.`
    : 'Put the command that runs your tests in the setting headway.checks.';
  const question = 'A proof needs a check, and none is set.';
  const answer = await vscode.window.showInformationMessage(
    question,
    { modal: true, detail },
    ...use,
    'Open Settings',
  );
  if (answer === 'Open Settings')
    await vscode.commands.executeCommand('workbench.action.openWorkspaceSettings', 'headway.checks');
  if (check === undefined || answer !== use[0]) return false;
  await store(root, check);
  return true;
}
