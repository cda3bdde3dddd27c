import type { Config } from '../config/schema';
import { UsageError } from '../protocol/errors';
import type { Account, OpenAccount } from './accounts/account';
import { findOffer, isAccount, settingsOf } from './accounts/find';
import { adaptingProvider } from './adapt';
import type { Credentials } from './credentials';
import { ollamaUrl } from './ollama-host';
import {
  AZURE,
  isOwnServer,
  type Offer,
  PROTOCOL_NAMES,
  type ProtocolName,
  PROTOCOLS,
} from '../protocol/providers';
import type { Provider } from './provider';
import { type Environment, keyIn, urlIn, valueIn } from './variables';
import type { Endpoint, Wire } from './wire';

export interface ModelChoice {
  provider: ProtocolName | 'replay';
  /** The company account that serves it, if any. */
  offer?: Offer;
  /** For `replay`, the journal to play. */
  model: string;
  /** Empty for `replay`, and for a cloud's own server. */
  baseUrl: string;
  apiKey: string | undefined;
}

const OPENERS: Record<Offer['account'], () => Promise<{ open: OpenAccount }>> = {
  bedrock: () => import('./accounts/bedrock'),
  vertex: () => import('./accounts/vertex'),
  azure: () => import('./accounts/azure'),
};

export const HOW_TO_SET_A_MODEL = `Set a model in one of these ways:
  OpenAI          export OPENAI_API_KEY=sk-...
  Anthropic       export ANTHROPIC_API_KEY=sk-ant-...
  Gemini          export GEMINI_API_KEY=...
  Bedrock         export CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=...
  Vertex AI       export HEADWAY_PROVIDER=vertex GOOGLE_CLOUD_PROJECT=...
  Azure OpenAI    export AZURE_OPENAI_ENDPOINT=https://... HEADWAY_MODEL=DEPLOYMENT
  Ollama          export HEADWAY_PROVIDER=ollama HEADWAY_MODEL=NAME
  A local server  export OPENAI_BASE_URL=http://localhost:8080/v1 HEADWAY_MODEL=NAME
The flags --provider, --model and --base-url override these.`;

/** The model that the configuration and the environment name, or undefined if they say nothing of one. */
export function chooseModel(config: Config, env: Environment): ModelChoice | undefined {
  const offer = findOffer(config, env);
  if (offer) {
    const { model, ...settings } = settingsOf(offer, config, env);
    if (model === undefined) throw unnamedModel(offer.label);
    return { provider: offer.protocol, offer, model, ...settings };
  }
  const provider = (isAccount(config.provider) ? undefined : config.provider) ?? findProtocol(config, env);
  if (provider === undefined) {
    if (config.model === undefined) return undefined;
    throw new UsageError(`No key or server is set for the model "${config.model}".\n${HOW_TO_SET_A_MODEL}`);
  }
  if (provider === 'replay') {
    if (config.model === undefined)
      throw new UsageError('The replay provider needs a journal: --model FILE.');
    return { provider, model: config.model, baseUrl: '', apiKey: undefined };
  }
  const { keyVariable, defaultModel, local } = PROTOCOLS[provider];
  const baseUrl = serverOf(provider, config, env);
  const apiKey = keyIn(env, keyVariable);
  const own = isOwnServer(provider, baseUrl);
  const { host } = new URL(baseUrl);
  if (own && !local && apiKey === undefined && config.apiKeyCommand === undefined) {
    throw new UsageError(`${host} needs a key: set ${keyVariable}, or name another server with --base-url.`);
  }
  const model = config.model ?? (own ? defaultModel : undefined);
  if (model === undefined) throw unnamedModel(host);
  return { provider, model, baseUrl, apiKey };
}

function unnamedModel(place: string): UsageError {
  return new UsageError(`Name the model to use at ${place}: pass --model NAME or set HEADWAY_MODEL.`);
}

/** For every provider but `replay`, which is made from a journal. `apiKeyCommand` runs in `cwd`. */
export async function createProvider(
  choice: ModelChoice,
  config: Config,
  env: Environment = process.env,
  cwd: string = process.cwd(),
): Promise<Provider> {
  const { provider, offer } = choice;
  if (provider === 'replay') throw new Error('A replay is made by replayProvider.');
  const opened = offer && (await openAccount(offer, choice, env));
  const { model, baseUrl } = opened ?? choice;
  return adaptingProvider(connect, {
    ...config,
    provider,
    model,
    baseUrl,
    apiKey: choice.apiKey,
    account: opened && { ...offer, wrap: opened.wrap },
    credentials: await credentialsFor(choice, config, opened, { cwd, env }),
    env,
    mayChangeProtocol: config.provider === undefined,
  });
}

export async function openAccount(
  offer: Offer,
  settings: Omit<ModelChoice, 'provider'>,
  env: Environment,
): Promise<Account> {
  const { open } = await OPENERS[offer.account]();
  return open({ ...settings, offer }, env);
}

/** Undefined where the key, if there is one, never changes. */
async function credentialsFor(
  { provider, baseUrl, apiKey }: ModelChoice,
  { apiKeyCommand, headers }: Config,
  account: Account | undefined,
  place: { cwd: string; env: Environment },
): Promise<Credentials | undefined> {
  const hasKey =
    apiKey !== undefined || Object.keys(headers).some((name) => /^(authorization|api-key)$/i.test(name));
  let source = hasKey ? undefined : account?.signIn;
  if (apiKeyCommand !== undefined) {
    const isGateway = provider === 'anthropic' && !account && !isOwnServer(provider, baseUrl);
    source = (await import('./key-command')).keyCommand(apiKeyCommand, place, isGateway);
  }
  return source && new (await import('./credentials')).Credentials(source);
}

async function connect(endpoint: Endpoint): Promise<Provider> {
  const [{ wire }, { httpProvider }] = await Promise.all([
    import(`./wires/${endpoint.provider}.ts`) as Promise<{ wire: Wire }>,
    import('./http-provider'),
  ]);
  return httpProvider(endpoint.account?.wrap(wire) ?? wire, endpoint);
}

/** Chat completions is only a guess for a server that copies OpenAI. OpenAI's own have the newer API. */
function findProtocol(config: Config, env: Environment): ProtocolName | undefined {
  const found = findVendor(config, env);
  if (found !== 'openai') return found;
  const { hostname, pathname } = new URL(serverOf(found, config, env));
  const isOpenAi = `.${hostname}`.endsWith(`.${new URL(PROTOCOLS.openai.ownUrl).hostname}`);
  // The URL of one Azure deployment serves chat completions only.
  const isAzure = AZURE.hosts.test(hostname) && !pathname.includes('/deployments/');
  return isOpenAi || isAzure ? 'openai-responses' : found;
}

function findVendor({ model = '', baseUrl }: Config, env: Environment): ProtocolName | undefined {
  const withUrl = PROTOCOL_NAMES.filter((name) => valueIn(env, PROTOCOLS[name].urlVariable));
  const withKey = PROTOCOL_NAMES.filter((name) => valueIn(env, PROTOCOLS[name].keyVariable));
  const vendor = PROTOCOL_NAMES.find((name) => PROTOCOLS[name].models?.test(model));
  const vendorIsSetUp = vendor !== undefined && [...withUrl, ...withKey].includes(vendor);
  if (baseUrl !== undefined) {
    // A key that merely happens to be set does not choose the protocol of someone else's server.
    return protocolAt(baseUrl) ?? (vendorIsSetUp ? vendor : 'openai');
  }
  if (vendorIsSetUp) return vendor;
  // OLLAMA_HOST is often set for the server's sake, so it yields unless the model named is no vendor's.
  const served = withUrl.find((name) => (model !== '' && !vendor) || !PROTOCOLS[name].local);
  return served ?? vendor ?? withKey[0] ?? withUrl[0];
}

function protocolAt(baseUrl: string): ProtocolName | undefined {
  const { port, pathname } = new URL(baseUrl);
  // Ollama and Google also speak chat completions, under a path of their own.
  if (port === new URL(PROTOCOLS.ollama.ownUrl).port) return pathname === '/' ? 'ollama' : 'openai';
  return /\/openai\/*$/.test(pathname) ? 'openai' : PROTOCOL_NAMES.find((name) => isOwnServer(name, baseUrl));
}

function serverOf(provider: ProtocolName, { baseUrl }: Config, env: Environment): string {
  const { urlVariable, ownUrl } = PROTOCOLS[provider];
  if (baseUrl !== undefined) return baseUrl;
  const host = provider === 'ollama' ? valueIn(env, urlVariable) : undefined;
  return host === undefined ? (urlIn(env, urlVariable) ?? ownUrl) : ollamaUrl(host);
}
