// From the settings to a provider, through the picker where they name no model that works.
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Config } from '../../shared/config/schema';
import { openProvider } from '../../shared/host/setup';
import { UsageError } from '../../shared/protocol/errors';
import type { ModelChoice } from '../../shared/providers/select';
import { chosenEditorModel, finishChoice, saveChoice } from './choice';
import { windowConfig } from './config';
import { editorProvider } from './editor-provider';
import type { OpenModel } from './index';
import { askKey, storeKey } from './keys';
import { editorModelId, type Picked, pickModel } from './picker';
import type { PickedServer } from './server-picker';
import { needsKey, resolveModel } from './servers';

export { chosenEditorModel, finishChoice };

/** These settings name no server, so they would follow the user to one that they were not meant for. */
async function maySendSecrets(config: Config, from: string | undefined, to: string): Promise<boolean> {
  const { host, origin } = new URL(to);
  const set = [
    ...(config.apiKeyCommand ? ['the key from apiKeyCommand'] : []),
    ...Object.keys(config.headers).map((name) => `the header ${name}`),
  ];
  if (set.length === 0 || (from && new URL(from).origin === origin)) return true;
  const detail = `Your configuration sends ${set.join(' and ')} with every request. If that is meant for another server, cancel and remove it first.`;
  const question = `Send your configured credentials to ${host} too?`;
  return (
    (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Send Them')) !== undefined
  );
}

export async function chooseModel(
  context: vscode.ExtensionContext,
  reason?: string,
): Promise<Picked | undefined> {
  const current = await currentChoice(context);
  const picked = await pickModel({ context, current }, reason);
  if (!picked) return undefined;
  const config = windowConfig(context);
  const from = current?.baseUrl || config.baseUrl;
  if ('baseUrl' in picked && !(await maySendSecrets(config, from, picked.baseUrl))) return undefined;
  await saveChoice(picked, context);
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
    const typed = await askKey(baseUrl);
    if (typeof typed !== 'string') return undefined;
    await storeKey(secrets, baseUrl, (apiKey = typed));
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
