// From the settings to a provider, through the picker where they name no model that works.
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Config } from '../../shared/config/schema';
import { openProvider } from '../../shared/host/setup';
import { UsageError } from '../../shared/protocol/errors';
import type { ModelChoice } from '../../shared/providers/select';
import { windowConfig } from './config';
import { editorProvider } from './editor-provider';
import type { OpenModel } from './index';
import { askKey } from './keys';
import { MODEL_KEYS } from './model-keys';
import { editorModelId, type Picked, type PickedServer, pickModel } from './picker';
import { needsKey, resolveModel } from './servers';

/** Without trust, a workspace has no say. */
export function chosenEditorModel(): string | undefined {
  const set = vscode.workspace.getConfiguration('headway').inspect('editorModel');
  const id = (vscode.workspace.isTrusted ? set?.workspaceValue : undefined) ?? set?.globalValue;
  return typeof id === 'string' && id !== '' ? id : undefined;
}

/** Writes the editor's settings only, which the runner never reads, and where no other setting hides them. */
async function remember(picked: Picked, context: vscode.ExtensionContext): Promise<void> {
  const settings = vscode.workspace.getConfiguration('headway');
  const inWorkspace =
    vscode.workspace.isTrusted &&
    MODEL_KEYS.some((key) => settings.inspect(key)?.workspaceValue !== undefined);
  const target = vscode.ConfigurationTarget[inWorkspace ? 'Workspace' : 'Global'];
  if ('editorModel' in picked) return settings.update('editorModel', picked.editorModel, target);
  const { implied, ...chosen } = picked;
  const values = {
    ...chosen,
    ...(implied && { [implied]: undefined }),
    editorModel: inWorkspace ? '' : undefined,
  };
  for (const [key, value] of Object.entries(values)) await settings.update(key, value, target);
  // Left open, it would be filled from a config file or the user's settings, which name another server.
  if (implied && windowConfig(context)[implied] !== undefined)
    await settings.update(implied, picked[implied], target);
}

export async function chooseModel(
  context: vscode.ExtensionContext,
  reason?: string,
): Promise<Picked | undefined> {
  const picked = await pickModel(context.secrets, reason);
  if (picked) await remember(picked, context);
  return picked;
}

function withPicked(config: Config, { implied, ...chosen }: PickedServer): Config {
  return { ...config, ...chosen, ...(implied && { [implied]: undefined }) };
}

/** Where `apiKeyCommand` runs. An untrusted folder could supply the script or module that it names. */
function commandFolder(): string {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file');
  return folder && vscode.workspace.isTrusted ? folder.uri.fsPath : homedir();
}

/** The server and model that the window's first folder would use. */
export function currentChoice(context: vscode.ExtensionContext): Promise<ModelChoice | undefined> {
  return resolveModel(windowConfig(context), context.secrets, process.env).catch(() => undefined);
}

async function openServer(
  choice: ModelChoice,
  config: Config,
  secrets: vscode.SecretStorage,
): Promise<OpenModel | undefined> {
  const { provider, baseUrl } = choice;
  const options = { root: commandFolder(), config, env: process.env, warnings: [] };
  if (provider === 'replay') return { provider: await openProvider(choice, options), secrets: [] };
  let { apiKey } = choice;
  if (!apiKey && !choice.offer && !config.apiKeyCommand && needsKey({ provider, baseUrl })) {
    apiKey = await askKey(secrets, baseUrl);
    if (!apiKey) return undefined;
  }
  return {
    provider: await openProvider({ ...choice, apiKey }, options),
    secrets: apiKey ? [apiKey] : [],
  };
}

export async function openModel(
  config: Config,
  context: vscode.ExtensionContext,
  editorModel: string | undefined,
): Promise<OpenModel | undefined> {
  const { secrets } = context;
  let reason: string | undefined;
  if (editorModel) {
    const model = (await vscode.lm.selectChatModels()).find((it) => editorModelId(it) === editorModel);
    if (model) return { provider: editorProvider(vscode, model, config.streamTimeout), secrets: [] };
    reason = `The editor does not offer ${editorModel} now. Sign in to its provider, or choose another.`;
  } else {
    const choice = await resolveModel(config, secrets, process.env).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      // What follows the cause is advice for a command line.
      reason = error.message.split(/\n|: (?:pass |set |--)/)[0];
    });
    if (choice) return openServer(choice, config, secrets);
  }
  const picked = await chooseModel(context, reason);
  if (!picked) return undefined;
  if ('editorModel' in picked) return openModel(config, context, picked.editorModel);
  return openModel(withPicked(config, picked), context, undefined);
}
