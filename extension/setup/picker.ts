// The first step of choosing a model: where it comes from.
import * as vscode from 'vscode';
import { type Offer, PROTOCOLS } from '../../shared/protocol/providers';
import { offersIn, settingsOf } from '../../shared/providers/accounts/find';
import { ollamaUrl } from '../../shared/providers/ollama-host';
import { openAccount } from '../../shared/providers/select';
import { type Answer, BACK, choose, heading, type Row } from './prompts';
import { chooseName, pickAt, pickCompatible, type PickedServer, type Picking } from './server-picker';
import { describeModel, vendorModels, VENDORS } from './servers';

export type Picked = { editorModel: string } | PickedServer;

export const editorModelId = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

function pickInAccount(offer: Offer): Promise<Answer<PickedServer>> {
  const settings = settingsOf(offer, {}, process.env);
  const named = async (model: string): Promise<PickedServer> => {
    const { baseUrl } = await openAccount(offer, { ...settings, model }, process.env);
    return { provider: offer.account, model, baseUrl, implied: 'baseUrl' };
  };
  const names = [...new Set([settings.model ?? [], vendorModels(offer)].flat())];
  const rows = names.map((name) => ({
    label: name,
    description: describeModel(name),
    next: () => named(name),
  }));
  const hint = offer.models
    ? 'Choose one that your account may use'
    : 'Choose or type the name of a deployment';
  return chooseName(offer.label, hint, [...rows, heading('')], named);
}

function serverRows(picking: Picking): Row<Picked>[] {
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
      next: () => pickAt(picking, provider, [PROTOCOLS[provider].ownUrl]),
    })),
    heading('Your own server'),
    {
      label: '$(server) Ollama',
      next: () => pickAt(picking, 'ollama', [OLLAMA_HOST ? ollamaUrl(OLLAMA_HOST) : PROTOCOLS.ollama.ownUrl]),
    },
    {
      label: '$(plug) OpenAI-compatible server',
      description: 'llama.cpp, LM Studio, vLLM, OpenRouter, a gateway',
      next: () => pickCompatible(picking),
    },
  ];
}

function editorRows(models: vscode.LanguageModelChat[]): Row<Picked>[] {
  const rows = models.map((model) => ({
    label: `$(sparkle) ${model.name}`,
    description: model.vendor,
    next: () => Promise.resolve({ editorModel: editorModelId(model) }),
  }));
  return rows.length > 0 ? [heading('In this editor, no key needed'), ...rows] : [];
}

/** Undefined if the user cancels. The list opens at once, as the editor's models may be slow to come. */
export async function pickModel(picking: Picking, reason?: string): Promise<Picked | undefined> {
  const answer = await choose({
    title: 'Choose a model',
    placeholder: reason ?? 'Where should the model come from?',
    items: serverRows(picking),
    late: vscode.lm.selectChatModels().then(editorRows, () => []),
    isFirst: true,
  });
  return answer === BACK ? undefined : answer;
}
