// The steps of choosing a model. Each gives undefined if the user cancels.
import * as vscode from 'vscode';
import { ollamaUrl } from '../../shared/providers/ollama-host';
import { PROTOCOLS } from '../../shared/protocol/providers';
import { askKey } from './keys';
import { compatibleUrl, keyFor, listModels, needsKey, type Server, VENDORS } from './servers';

export type Picked = { editorModel: string } | (Server & { model: string });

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

async function pickAt(server: Server, secrets: vscode.SecretStorage): Promise<Picked | undefined> {
  const { provider, baseUrl } = server;
  const isVendor = needsKey(server);
  const key =
    (await keyFor(server, secrets, process.env)) ?? (isVendor ? await askKey(secrets, baseUrl) : undefined);
  if (isVendor && !key) return undefined;

  const { host } = new URL(baseUrl);
  const progress = { location: vscode.ProgressLocation.Notification, title: `Asking ${host} for its models` };
  const listed = await vscode.window.withProgress(progress, () => listModels(server, key, process.env));
  const { defaultModel, models: ownNames } = PROTOCOLS[provider];
  const usual = isVendor && defaultModel && listed?.includes(defaultModel) ? [defaultModel] : [];
  const names = [
    ...new Set([...usual, ...(listed ?? []).filter((name) => !isVendor || ownNames?.test(name))]),
  ];

  const title = `Model at ${host}`;
  const named = (model: string | undefined): Picked | undefined => (model ? { ...server, model } : undefined);
  const items: Source[] = [
    ...names.map((name) => ({ label: name, next: () => Promise.resolve(named(name)) })),
    heading(''),
    ...(names.length > 0 ? [] : [{ label: '$(refresh) Try again', next: () => pickAt(server, secrets) }]),
    {
      label: '$(key) Enter an API key…',
      next: async () =>
        (await askKey(secrets, baseUrl, 'Leave it empty for none.')) === undefined
          ? undefined
          : pickAt(server, secrets),
    },
    {
      label: "$(edit) Type a model's name…",
      alwaysShow: true,
      next: async (typed) => named(await askName(title, typed)),
    },
  ];
  const placeHolder = names.length > 0 ? 'Choose one that can call tools' : whyNone(server, listed);
  return follow(pickOf(title, placeHolder, items));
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
  return [
    heading('With an API key'),
    ...VENDORS.map(({ provider, name }) => ({
      label: `$(cloud) ${name}`,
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
