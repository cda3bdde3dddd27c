// Which server a configuration names, its key, and its models. Nothing here needs the editor.
import * as z from 'zod';
import type { Config } from '../../shared/config/schema';
import {
  isOwnServer,
  type Offer,
  PROTOCOL_NAMES,
  type ProtocolName,
  PROTOCOLS,
} from '../../shared/protocol/providers';
import { lookUp, modelsOf } from '../../shared/providers/catalogue';
import { chooseModel, type ModelChoice } from '../../shared/providers/select';
import { getJson } from '../../shared/providers/transport';

const LIST_SECONDS = 5;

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

export async function keyFor(
  { provider, baseUrl }: Server,
  keys: Keys,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  return (await keys.get(keyName(baseUrl))) ?? (env[PROTOCOLS[provider].keyVariable]?.trim() || undefined);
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

const Listing = z.union([
  z.object({ data: z.array(z.object({ id: z.string() })) }).transform(({ data }) => data.map(({ id }) => id)),
  z
    .object({ models: z.array(z.object({ name: z.string() })) })
    .transform(({ models }) => models.map(({ name }) => name.replace(/^models\//, ''))),
]);

function listRequest(provider: ProtocolName, key?: string): [path: string, headers: Record<string, string>] {
  if (provider === 'anthropic')
    return ['/v1/models', { 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }];
  if (provider === 'gemini') return ['/v1beta/models', key ? { 'x-goog-api-key': key } : {}];
  return [provider === 'ollama' ? '/api/tags' : '/models', key ? { authorization: `Bearer ${key}` } : {}];
}

/** Undefined if the server is down, refuses the key, or has no such list. */
export async function listModels(
  { provider, baseUrl }: Server,
  key: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<string[] | undefined> {
  const [path, headers] = listRequest(provider, key);
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  const { signal } = new AbortController();
  return Listing.safeParse(await getJson({ url, headers, signal, env, seconds: LIST_SECONDS })).data;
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

/** The base URL in what someone pasted: the whole endpoint, or the bare address that a local server prints. */
export async function compatibleUrl(typed: string, env: NodeJS.ProcessEnv): Promise<string> {
  const url = typed.trim().replace(/(\/chat\/completions)?\/*$/, '');
  if (new URL(url).pathname !== '/') return url;
  const baseUrl = `${url}/v1`;
  return (await listModels({ provider: 'openai', baseUrl }, undefined, env)) ? baseUrl : url;
}
