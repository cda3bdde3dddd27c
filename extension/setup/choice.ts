// Keeps the chosen model in the settings. The editor writes one setting at a time, so a choice first goes whole
// into `pendingModel`, which stands in for the others until they all agree with it.
import * as vscode from 'vscode';
import { messageOf } from '../../shared/protocol/errors';
import { warn } from '../notify';
import { type Choice, configFrom, pendingIn, withPending } from './layers';
import { CHOICE_KEYS, MODEL_KEYS } from './model-keys';
import type { Picked } from './picker';

type Scope = 'Global' | 'Workspace';

/** A value may need removing from a remote window's two files of user settings, or another window may write too. */
const MAX_WRITES = 3 * MODEL_KEYS.length;

const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('headway');

/** Without trust, a workspace has no say. */
function writtenIn(scope: Scope): unknown {
  const set = vscode.workspace.getConfiguration().inspect('headway');
  if (scope === 'Global') return set?.globalValue;
  return vscode.workspace.isTrusted ? set?.workspaceValue : undefined;
}

export function chosenEditorModel(): string | undefined {
  const id = withPending(writtenIn('Workspace')).editorModel ?? withPending(writtenIn('Global')).editorModel;
  return typeof id === 'string' && id !== '' ? id : undefined;
}

/** The single writes that the settings still lack. */
function writesFor(choice: Choice, scope: Scope): [key: string, value: string | undefined][] {
  return CHOICE_KEYS.flatMap((key): [string, string | undefined][] => {
    if (choice[key] === undefined) return [];
    // In a workspace, the empty text hides the user's own editor model.
    const value = key === 'editorModel' && scope === 'Workspace' ? choice[key] : choice[key] || undefined;
    const set = settings().inspect(key);
    return value === set?.[scope === 'Global' ? 'globalValue' : 'workspaceValue'] ? [] : [[key, value]];
  });
}

async function spread(scope: Scope): Promise<void> {
  for (let count = 0; count < MAX_WRITES; count++) {
    const pending = pendingIn(writtenIn(scope));
    if (!pending) return;
    const [key, value] = writesFor(pending, scope)[0] ?? ['pendingModel', undefined];
    await settings().update(key, value, vscode.ConfigurationTarget[scope]);
  }
  throw new Error('Something else keeps changing them.');
}

/** Moves a pending choice into the single settings. The model in use is the same before, during and after. */
export async function finishChoice(): Promise<void> {
  try {
    await spread('Global');
    await spread('Workspace');
  } catch (error) {
    const state =
      'The chosen model is in use, and stays in headway.pendingModel until its settings can be written.';
    warn(`${state} ${messageOf(error)}`);
  }
}

/** Whether a weaker source would fill this setting if it were left open. */
function isSetBeneath(key: 'provider' | 'baseUrl', scope: Scope, context: vscode.ExtensionContext): boolean {
  const roots = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const sources = {
    env: process.env,
    trusted: vscode.workspace.isTrusted,
    userSettings: scope === 'Workspace' ? writtenIn('Global') : undefined,
    workspaceSettings: [],
  };
  return [...roots, context.globalStorageUri.fsPath].some(
    (root) => configFrom({ ...sources, root }).config[key] !== undefined,
  );
}

function choiceOf(picked: Picked, scope: Scope, context: vscode.ExtensionContext): Choice {
  if ('editorModel' in picked) return picked;
  const { implied, ...chosen } = picked;
  const open = implied && !isSetBeneath(implied, scope, context) ? { [implied]: '' } : {};
  return { ...chosen, ...open, editorModel: '' };
}

/**
 * Takes effect with its first write, or throws and changes nothing. Writes the editor's settings only, which the
 * runner never reads, and where no other setting hides them.
 */
export async function saveChoice(picked: Picked, context: vscode.ExtensionContext): Promise<void> {
  const workspace = withPending(writtenIn('Workspace'));
  const scope = CHOICE_KEYS.some((key) => workspace[key] !== undefined) ? 'Workspace' : 'Global';
  const earlier = pendingIn(writtenIn(scope));
  const choice = { ...earlier, ...choiceOf(picked, scope, context) };
  const writes = writesFor(choice, scope);
  const [key, value] = (earlier || writes.length > 1 ? (['pendingModel', choice] as const) : writes[0]) ?? [];
  if (key) await settings().update(key, value, vscode.ConfigurationTarget[scope]);
  await finishChoice();
}
