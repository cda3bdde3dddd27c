// The steps of choosing a model at one server: its address, its key, and one of its models.
import type * as vscode from 'vscode';
import type { Config } from '../../shared/config/schema';
import { isOwnServer, type ProtocolName, PROTOCOLS } from '../../shared/protocol/providers';
import type { ModelChoice } from '../../shared/providers/select';
import { baseUrlsFor } from './address';
import { askKey, storeKey, useOwnKeyOnly } from './keys';
import { type Listing, listModels } from './listing';
import { type Answer, ask, BACK, choose, type Draft, draftOf, heading, type Row, waitFor } from './prompts';
import { describeModel, environmentKey, isNamedBy, keyName, needsKey, vendorModels } from './servers';

const LIST_SECONDS = 5;
const ADDRESS_KEY = 'typedAddress';

export interface PickedServer {
  provider: NonNullable<Config['provider']>;
  baseUrl: string;
  model: string;
  /** What the user did not choose. As a setting, it would keep Headway from finding a better value later. */
  implied?: 'provider' | 'baseUrl';
}

export interface Picking {
  context: vscode.ExtensionContext;
  /** What is in use until the user has chosen. */
  current: ModelChoice | undefined;
}

/** A server on its way to being chosen. */
interface Visit extends Picking {
  provider: ProtocolName;
  /** What its address may mean, the likeliest first. */
  baseUrls: string[];
  key?: string;
  /** The key is the environment's, and is not to be stored. */
  isBorrowed?: boolean;
}

type Step = Promise<Answer<PickedServer>>;

/** The list of models at one place, with a row for a name that it lacks. */
export function chooseName(
  title: string,
  placeholder: string,
  rows: Row<PickedServer>[],
  named: (model: string) => Step,
): Step {
  const draft = draftOf(title);
  const typeName: Row<PickedServer> = {
    label: "$(edit) Type a model's name…",
    alwaysShow: true,
    async next() {
      const problemWith = (text: string): string | undefined => (text ? undefined : "Type the model's name.");
      const model = await ask({ title, draft, problemWith });
      return typeof model === 'string' ? named(model) : model;
    },
  };
  return choose({ title, placeholder, draft, items: [...rows, typeName] }).then((answer) => {
    if (typeof answer === 'object') draft.keep('');
    return answer;
  });
}

/** Another vendor's model stays with chat completions: that vendor's key, if stored later, would change the guess. */
function isGuess(provider: ProtocolName, model: string): boolean {
  const vendor = Object.values(PROTOCOLS).find(({ models }) => models?.test(model));
  return provider === 'openai' && (vendor === undefined || vendor === PROTOCOLS.openai);
}

function isInUse({ current }: Picking, baseUrl: string): boolean {
  return !!current?.baseUrl && keyName(current.baseUrl) === keyName(baseUrl);
}

/** Stores the key under the base URL that turned out to be the server's. */
async function keepKey({ context: { secrets }, key, isBorrowed }: Visit, baseUrl: string): Promise<void> {
  if (isBorrowed || key === undefined) return;
  if (key !== ((await secrets.get(keyName(baseUrl))) ?? '')) await storeKey(secrets, baseUrl, key);
}

function hintFor({ provider }: Visit, { fault }: Listing, names: string[]): string {
  if (fault) return fault.cause;
  if (names.length > 0) return 'Choose one that can call tools';
  return provider === 'ollama'
    ? 'Ollama has no model yet. Run "ollama pull NAME".'
    : 'The server lists no models.';
}

function pickListed(visit: Visit, listing: Listing): Step {
  const { provider, context } = visit;
  const { baseUrl, models, fault } = listing;
  const isVendor = needsKey({ provider, baseUrl });
  const { defaultModel } = PROTOCOLS[provider];
  const names = isVendor ? vendorModels({ protocol: provider, defaultModel }, models) : (models ?? []);
  const named = async (model: string): Step => {
    if (!visit.isBorrowed && !isInUse(visit, baseUrl)) await useOwnKeyOnly(context.secrets, baseUrl);
    await keepKey(visit, baseUrl);
    return { provider, baseUrl, model, implied: isGuess(provider, model) ? 'provider' : undefined };
  };
  const title = `Model at ${new URL(baseUrl).host}`;
  // A name that is back in the filter hides the hint.
  const kept = draftOf(title).text ? { alwaysShow: true, description: fault?.cause } : {};
  const again = { label: '$(refresh) Try again', detail: fault?.advice, ...kept, next: () => list(visit) };
  const rows: Row<PickedServer>[] = [
    ...names.map((name) => ({
      label: name,
      description: isVendor ? describeModel(name) : undefined,
      next: () => named(name),
    })),
    heading(''),
    ...(fault || names.length === 0 ? [again] : []),
    { label: '$(key) Enter an API key…', next: () => enterKey(visit, listing) },
  ];
  return chooseName(title, hintFor(visit, listing, names), rows, named);
}

async function enterKey(visit: Visit, listing: Listing): Step {
  const { baseUrl, fault } = listing;
  const cause = fault?.kind === 'key' ? `${fault.cause} ${fault.advice}` : undefined;
  const ifEmpty = cause ? 'Leave it empty to go on all the same.' : 'Leave it empty for none.';
  const key = await askKey(baseUrl, { [visit.key ? 'complaint' : 'reason']: cause, ifEmpty });
  if (typeof key !== 'string') return key;
  // A key may be good for chat and not for the list, or a key command may supply it.
  if (key === '' && cause) return pickListed(visit, listing);
  return list({ ...visit, key, isBorrowed: false });
}

async function list(visit: Visit): Step {
  const { provider, baseUrls, key } = visit;
  const title = `Asking ${new URL(baseUrls[0] ?? '').host} for its models`;
  const asking = { key, env: process.env, seconds: LIST_SECONDS };
  const listing = await waitFor(title, listModels(provider, baseUrls, asking));
  if (typeof listing !== 'object') return listing;
  if (listing.fault?.kind === 'key') return enterKey(visit, listing);
  // Only now, so that a mistyped key does not replace a good one.
  if (listing.models) await keepKey(visit, listing.baseUrl);
  return pickListed(visit, listing);
}

/** The stored key, or the environment's if that is meant for this server or already goes there. */
async function withKey(visit: Visit): Promise<Visit> {
  const { provider, baseUrls, context, current } = visit;
  for (const baseUrl of baseUrls) {
    const key = await context.secrets.get(keyName(baseUrl));
    if (key) return { ...visit, key };
  }
  const key = environmentKey(provider, process.env);
  const isMeant = (baseUrl: string): boolean =>
    isNamedBy(process.env, { provider, baseUrl }) || (isInUse(visit, baseUrl) && current?.apiKey === key);
  return key && baseUrls.some(isMeant) ? { ...visit, key, isBorrowed: true } : visit;
}

export async function pickAt(picking: Picking, provider: ProtocolName, baseUrls: string[]): Step {
  const visit = await withKey({ ...picking, provider, baseUrls });
  const [baseUrl = ''] = baseUrls;
  if (visit.key || !needsKey({ provider, baseUrl })) return list(visit);
  const key = await askKey(baseUrl);
  return typeof key === 'string' ? list({ ...visit, key }) : key;
}

/** What was last typed, in any window, or else the address in use. */
function addressDraft({ context: { globalState }, current }: Picking): Draft {
  const isCompatible = current?.provider === 'openai' && !isOwnServer('openai', current.baseUrl);
  return {
    get text() {
      const typed = globalState.get(ADDRESS_KEY);
      if (typeof typed === 'string' && typed) return typed;
      return isCompatible ? current.baseUrl : undefined;
    },
    keep: (text) => void globalState.update(ADDRESS_KEY, text),
  };
}

export async function pickCompatible(picking: Picking): Step {
  const typed = await ask({
    title: 'URL of the OpenAI-compatible server',
    placeholder: 'localhost:8000',
    prompt: 'A host and port, or a whole URL, with or without /v1.',
    draft: addressDraft(picking),
    problemWith: (text) =>
      baseUrlsFor(text).length > 0
        ? undefined
        : 'Type an address such as localhost:8000, or a URL that starts with http:// or https://.',
  });
  if (typeof typed !== 'string') return typed;
  const answer = await pickAt(picking, 'openai', baseUrlsFor(typed));
  return answer === BACK ? pickCompatible(picking) : answer;
}
