import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { isList } from '../../shared/config/layer';
import type { LoadedConfig } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { isObject } from '../../shared/protocol/json';
import { notify, warn } from '../notify';
import { editorUri } from '../uri';
import { configFrom } from './layers';
import { itemProblem, type Problem } from './lenient';

/** More than this at once would bury the window. The rest show once these are fixed. */
const MAX_NOTICES = 5;

/** By folder, what the last reading told the user. A problem that is fixed and comes back shows again. */
const told = new Map<string, Set<string>>();

async function showProblem({ message, source }: Problem): Promise<void> {
  const buttons =
    source === 'environment' ? [] : [typeof source === 'string' ? 'Open Settings' : 'Open File'];
  if (!(await notify('error', `Headway: ${message}`, ...buttons))) return;
  if (typeof source !== 'string') await vscode.window.showTextDocument(vscode.Uri.file(source.file));
  else if (source === 'user settings')
    await vscode.commands.executeCommand('workbench.action.openSettings', 'headway.');
  else await vscode.commands.executeCommand('workbench.action.openWorkspaceSettingsFile');
}

async function showSkipped(message: string): Promise<void> {
  if (await notify('warning', message, 'Manage Workspace Trust'))
    await vscode.commands.executeCommand('workbench.trust.manage');
}

/** What is wrong with the configuration is shown and left out. */
function load(root: string): LoadedConfig {
  const set = vscode.workspace.getConfiguration(undefined, editorUri(root)).inspect('headway');
  const { problems, ...loaded } = configFrom({
    root,
    env: process.env,
    trusted: vscode.workspace.isTrusted,
    userSettings: set?.globalValue,
    workspaceSettings: [set?.workspaceValue, set?.workspaceFolderValue],
  });

  const { skipped } = loaded;
  const earlier = told.get(root);
  const now = new Set<string>();
  const isNew = (message: string): boolean => !now.has(message) && !earlier?.has(message);
  for (const problem of problems) {
    if (now.size === MAX_NOTICES) break;
    if (isNew(problem.message)) void showProblem(problem);
    now.add(problem.message);
  }
  const untrusted = `Headway skips these settings of the folder until you trust it: ${skipped.join(', ')}.`;
  if (skipped.length > 0 && isNew(untrusted)) void showSkipped(untrusted);
  told.set(root, now.add(untrusted));
  return loaded;
}

/** Each is shown once in a window, since a file that was written for another tool may well stay as it is. */
const mentioned = new Set<string>();

/** The configuration for a session in `root`. */
export function editorConfig(root: string): Config {
  const { config, warnings, skippedServers } = load(root);
  const isNew = (message: string): boolean => mentioned.size < mentioned.add(`${root} ${message}`).size;
  for (const warning of warnings.slice(0, MAX_NOTICES).filter(isNew)) warn(warning);
  const untrusted = `Headway skips the MCP servers of ${skippedServers.join(' and ')} until you trust the folder.`;
  if (skippedServers.length > 0 && isNew(untrusted)) void showSkipped(untrusted);
  return config;
}

/** For what belongs to no session: that of the window's first folder, or the user's own if it has none. */
export function windowConfig({ globalStorageUri }: vscode.ExtensionContext): Config {
  const folder = vscode.workspace.workspaceFolders?.find(
    ({ uri }) => uri.scheme === 'file' && existsSync(uri.fsPath),
  );
  return load(folder ? realpathSync.native(folder.uri.fsPath) : globalStorageUri.fsPath).config;
}

function storedRules(root: string): { byFolder: object; rules: unknown[] } {
  const stored = vscode.workspace.getConfiguration('headway').inspect('alwaysAllowed')?.globalValue;
  const byFolder = isObject(stored) ? stored : {};
  const rules = byFolder[root];
  return { byFolder, rules: isList(rules) ? rules : [] };
}

/** Without those that are malformed, which `editorConfig` reports. */
export function alwaysAllowed(root: string): string[] {
  return storedRules(root).rules.filter(
    (rule): rule is string => typeof rule === 'string' && !itemProblem('permissions.allow', rule),
  );
}

/** The rules go into the user's own settings, which a checkout cannot write. */
export async function allowAlways(root: string, added: string[]): Promise<void> {
  const { byFolder, rules } = storedRules(root);
  const all = { ...byFolder, [root]: [...new Set([...rules, ...added])] };
  await vscode.workspace
    .getConfiguration('headway')
    .update('alwaysAllowed', all, vscode.ConfigurationTarget.Global);
}
