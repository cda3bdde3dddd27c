// Which server a configuration names, its key, and its models. Nothing here needs the editor.
import type { Config } from '../../shared/config/schema';
import {
  isOwnServer,
  type Offer,
  PROTOCOL_NAMES,
  type ProtocolName,
  PROTOCOLS,
} from '../../shared/protocol/providers';
import { lookUp, modelsOf } from '../../shared/providers/catalogue';
import { ollamaUrl } from '../../shared/providers/ollama-host';
import { chooseModel, type ModelChoice } from '../../shared/providers/select';

export interface Server {
  provider: ProtocolName;
  baseUrl: string;
}

export interface Keys {
  get(name: string): PromiseLike<string | undefined>;
}

/** The vendors that sell keys, each by its newest protocol. */
export const VENDORS = [
  ...new Map(PROTOCOL_NAMES.map((name) => [PROTOCOLS[name].label, name])).values(),
].filter((name) => !PROTOCOLS[name].local);

/** A key is stored under its server's whole address, so no other URL can draw it out. */
export function keyName(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return `key:${origin}${pathname.replace(/\/+$/, '')}`;
}

export function needsKey({ provider, baseUrl }: Server): boolean {
  return isOwnServer(provider, baseUrl) && !PROTOCOLS[provider].local;
}

/** Under this name is the mark of a server that was chosen without the environment's key. */
export const ownKeyOnlyName = (baseUrl: string): string => `own-${keyName(baseUrl)}`;

export function environmentKey(provider: ProtocolName, env: NodeJS.ProcessEnv): string | undefined {
  return env[PROTOCOLS[provider].keyVariable]?.trim() || undefined;
}

/** Whether the environment's key is plainly for this server: the one beside it there, or else the vendor's. */
export function isNamedBy(env: NodeJS.ProcessEnv, { provider, baseUrl }: Server): boolean {
  const { urlVariable, ownUrl } = PROTOCOLS[provider];
  const named = env[urlVariable]?.trim();
  const url = named && provider === 'ollama' ? ollamaUrl(named) : named || ownUrl;
  return URL.canParse(url) && keyName(url) === keyName(baseUrl);
}

/** A server that someone wrote into the configuration gets the environment's key, as it does from the runner. */
async function keyFor(server: Server, keys: Keys, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const stored = await keys.get(keyName(server.baseUrl));
  if (stored) return stored;
  const isWithheld = (await keys.get(ownKeyOnlyName(server.baseUrl))) && !isNamedBy(env, server);
  return isWithheld ? undefined : environmentKey(server.provider, env);
}

/** The runner's choice, with stored keys counted in. Its `apiKey` may be missing although the server needs one. */
export async function resolveModel(
  config: Config,
  keys: Keys,
  env: NodeJS.ProcessEnv,
): Promise<ModelChoice | undefined> {
  // The runner's rules ask only whether there is a key; the real one is looked up once the server is known.
  const assumed = { ...env };
  for (const [provider, { keyVariable, ownUrl, local }] of Object.entries(PROTOCOLS)) {
    if (env[keyVariable]?.trim()) continue;
    if (provider === config.provider || (!local && (await keys.get(keyName(ownUrl)))))
      assumed[keyVariable] = 'stored';
  }
  const choice = chooseModel(config, assumed);
  if (!choice || choice.provider === 'replay') return choice;
  if (choice.offer) {
    const stored = choice.baseUrl ? await keys.get(keyName(choice.baseUrl)) : undefined;
    return { ...choice, apiKey: stored ?? choice.apiKey };
  }
  return { ...choice, apiKey: await keyFor({ ...choice, provider: choice.provider }, keys, env) };
}

/**
 * A vendor's models that can call tools: the usual one, then the newest first. `listed` is what its server
 * said, without which they are the catalogue's.
 */
export function vendorModels(
  { protocol, defaultModel }: Pick<Offer, 'protocol' | 'defaultModel'>,
  listed?: string[],
): string[] {
  const vendor = lookUp(PROTOCOLS[protocol].defaultModel ?? '')?.vendor ?? '';
  const sold = modelsOf(vendor).map(({ name }) => name);
  const ranks = new Map(sold.map((name, index) => [name, index]));
  const rank = (name: string): number =>
    name === defaultModel ? -1 : (ranks.get(lookUp(name)?.name ?? '') ?? sold.length);
  return (listed ?? sold).filter((name) => lookUp(name)?.vendor === vendor).sort((a, b) => rank(a) - rank(b));
}

/** What the catalogue says of a model, in a few words. */
export function describeModel(name: string): string | undefined {
  const entry = lookUp(name);
  if (!entry?.price) return undefined;
  const { contextWindow, price } = entry;
  return `${Math.round(contextWindow / 1000)}K window, $${price.input} in and $${price.output} out for a million tokens`;
}
