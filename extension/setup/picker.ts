// The steps of choosing a model. Each gives undefined if the user cancels.
import * as vscode from 'vscode';
import { ollamaUrl } from '../../shared/providers/ollama-host';
import type { Config } from '../../shared/config/schema';
import { type Offer, PROTOCOLS } from '../../shared/protocol/providers';
import { offersIn, settingsOf } from '../../shared/providers/accounts/find';
import { openAccount } from '../../shared/providers/select';
import { askKey } from './keys';
import {
  compatibleUrl,
  describeModel,
  keyFor,
  listModels,
  needsKey,
  type Server,
  vendorModels,
  VENDORS,
} from './servers';

export interface PickedServer {
  provider: NonNullable<Config['provider']>;
  baseUrl: string;
  model: string;
  /** What the user did not choose. As a setting, it would keep Headway from finding a better value later. */
  implied?: 'provider' | 'baseUrl';
}

export type Picked = { editorModel: string } | PickedServer;

interface Source extends vscode.QuickPickItem {
  /** `typed` is what stood in the filter. */
  next?: (typed: string) => Promise<Picked | undefined>;
}

const heading = (label: string): Source => ({ label, kind: vscode.QuickPickItemKind.Separator });

export const editorModelId = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

function pickOf(title: string, placeholder: string, items: Source[]): vscode.QuickPick<Source> {
  return Object.assign(vscode.window.createQuickPick<Source>(), {
    title,
    placeholder,
    items,
    ignoreFocusOut: true,
  });
}

/** Shows the pick, and takes the chosen item's next step. */
async function follow(pick: vscode.QuickPick<Source>): Promise<Picked | undefined> {
  const source = await new Promise<Source | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  const typed = pick.value;
  pick.dispose();
  return source?.next?.(typed);
}

async function askName(title: string, value: string): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined =>
    text.trim() ? undefined : "Type the model's name.";
  return (await vscode.window.showInputBox({ title, value, ignoreFocusOut: true, validateInput }))?.trim();
}

function whyNone({ provider }: Server, listed: string[] | undefined): string {
  if (provider === 'ollama')
    return listed
      ? 'Ollama has no model yet. Run "ollama pull NAME".'
      : 'Ollama does not answer. Start it with "ollama serve".';
  return listed
    ? 'The server lists no models.'
    : 'No list of models came back. Check the URL, the key and the connection.';
}

function typeName(title: string, named: (model: string) => Promise<Picked>): Source {
  return {
    label: "$(edit) Type a model's name…",
    alwaysShow: true,
    async next(typed) {
      const model = await askName(title, typed);
      return model ? named(model) : undefined;
    },
  };
}

async function pickAt(server: Server, secrets: vscode.SecretStorage): Promise<Picked | undefined> {
  const { provider, baseUrl } = server;
  const isVendor = needsKey(server);
  const key =
    (await keyFor(server, secrets, process.env)) ?? (isVendor ? await askKey(secrets, baseUrl) : undefined);
  if (isVendor && !key) return undefined;

  const { host } = new URL(baseUrl);
  const progress = { location: vscode.ProgressLocation.Notification, title: `Asking ${host} for its models` };
  const listed = await vscode.window.withProgress(progress, () => listModels(server, key, process.env));
  const { defaultModel } = PROTOCOLS[provider];
  const names = isVendor ? vendorModels({ protocol: provider, defaultModel }, listed) : (listed ?? []);
  const isListed = listed !== undefined && names.length > 0;

  const title = `Model at ${host}`;
  const named = (model: string): Promise<Picked> =>
    Promise.resolve({ ...server, model, implied: isGuess(server, model) ? 'provider' : undefined });
  const items: Source[] = [
    ...names.map((name) => ({
      label: name,
      description: isVendor ? describeModel(name) : undefined,
      next: () => named(name),
    })),
    heading(''),
    ...(isListed ? [] : [{ label: '$(refresh) Try again', next: () => pickAt(server, secrets) }]),
    {
      label: '$(key) Enter an API key…',
      next: async () =>
        (await askKey(secrets, baseUrl, 'Leave it empty for none.')) === undefined
          ? undefined
          : pickAt(server, secrets),
    },
    typeName(title, named),
  ];
  return follow(pickOf(title, isListed ? 'Choose one that can call tools' : whyNone(server, listed), items));
}

/** Another vendor's model stays with chat completions: that vendor's key, if stored later, would change the guess. */
function isGuess({ provider }: Server, model: string): boolean {
  const vendor = Object.values(PROTOCOLS).find(({ models }) => models?.test(model));
  return provider === 'openai' && (vendor === undefined || vendor === PROTOCOLS.openai);
}

function pickInAccount(offer: Offer): Promise<Picked | undefined> {
  const settings = settingsOf(offer, {}, process.env);
  const named = async (model: string): Promise<Picked> => {
    const { baseUrl } = await openAccount(offer, { ...settings, model }, process.env);
    return { provider: offer.account, model, baseUrl, implied: 'baseUrl' };
  };
  const names = [...new Set([settings.model ?? [], vendorModels(offer)].flat())];
  const items = [
    ...names.map((name) => ({ label: name, description: describeModel(name), next: () => named(name) })),
    heading(''),
    typeName(offer.label, named),
  ];
  const hint = offer.models
    ? 'Choose one that your account may use'
    : 'Choose or type the name of a deployment';
  return follow(pickOf(offer.label, hint, items));
}

async function pickCompatible(secrets: vscode.SecretStorage): Promise<Picked | undefined> {
  const typed = await vscode.window.showInputBox({
    title: 'URL of the OpenAI-compatible server',
    placeHolder: 'http://localhost:8080/v1',
    prompt: 'It usually ends in /v1.',
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:\/\//i.test(text.trim()) && URL.canParse(text.trim())
        ? undefined
        : 'Type a URL that starts with http:// or https://.',
  });
  if (typed === undefined) return undefined;
  return pickAt({ provider: 'openai', baseUrl: await compatibleUrl(typed, process.env) }, secrets);
}

function serverSources(secrets: vscode.SecretStorage): Source[] {
  const { OLLAMA_HOST } = process.env;
  const accounts = offersIn(process.env).map((offer) => ({
    label: `$(organization) ${offer.label}`,
    next: () => pickInAccount(offer),
  }));
  return [
    ...(accounts.length > 0 ? [heading("Your company's account"), ...accounts] : []),
    heading('With an API key'),
    ...VENDORS.map((provider) => ({
      label: `$(cloud) ${PROTOCOLS[provider].label}`,
      next: () => pickAt({ provider, baseUrl: PROTOCOLS[provider].ownUrl }, secrets),
    })),
    heading('Your own server'),
    {
      label: '$(server) Ollama',
      next: () =>
        pickAt(
          { provider: 'ollama', baseUrl: OLLAMA_HOST ? ollamaUrl(OLLAMA_HOST) : PROTOCOLS.ollama.ownUrl },
          secrets,
        ),
    },
    {
      label: '$(plug) OpenAI-compatible server',
      description: 'llama.cpp, LM Studio, vLLM, OpenRouter, a gateway',
      next: () => pickCompatible(secrets),
    },
  ];
}

/** The pick opens at once; the editor's models, which may be slow to come, join it at the top. */
export async function pickModel(secrets: vscode.SecretStorage, reason?: string): Promise<Picked | undefined> {
  const servers = serverSources(secrets);
  const pick = pickOf('Choose a model', reason ?? 'Where should the model come from?', servers);
  pick.busy = true;
  const addOwn = (models: vscode.LanguageModelChat[]): void => {
    pick.busy = false;
    const own = models.map((model) => ({
      label: `$(sparkle) ${model.name}`,
      description: model.vendor,
      next: () => Promise.resolve({ editorModel: editorModelId(model) }),
    }));
    if (own.length > 0) pick.items = [heading('In this editor, no key needed'), ...own, ...servers];
  };
  vscode.lm.selectChatModels().then(addOwn, () => addOwn([]));
  return follow(pick);
}
