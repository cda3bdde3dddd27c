import type { Config } from '../config/schema';
import { UsageError } from '../protocol/errors';
import { adaptingProvider } from './adapt';
import { ollamaUrl } from './ollama-host';
import { isOwnServer, PROTOCOL_NAMES, type ProtocolName, PROTOCOLS } from '../protocol/providers';
import type { Provider } from './provider';
import type { Endpoint, Wire } from './wire';

export interface ModelChoice {
  provider: ProtocolName | 'replay';
  /** For `replay`, the journal to play. */
  model: string;
  /** Empty for `replay`. */
  baseUrl: string;
  apiKey: string | undefined;
}

type Environment = Readonly<Record<string, string | undefined>>;

export const HOW_TO_SET_A_MODEL = `Set a model in one of these ways:
  OpenAI          export OPENAI_API_KEY=sk-...
  Anthropic       export ANTHROPIC_API_KEY=sk-ant-...
  Gemini          export GEMINI_API_KEY=...
  Ollama          export HEADWAY_PROVIDER=ollama HEADWAY_MODEL=NAME
  A local server  export OPENAI_BASE_URL=http://localhost:8080/v1 HEADWAY_MODEL=NAME
The flags --provider, --model and --base-url override these.`;

/** The model that the configuration and the environment name, or undefined if they say nothing of one. */
export function chooseModel(config: Config, env: Environment): ModelChoice | undefined {
  const provider = config.provider ?? findProvider(config, env);
  if (provider === undefined) {
    if (config.model === undefined) return undefined;
    throw new UsageError(`No key or server is set for the model "${config.model}".\n${HOW_TO_SET_A_MODEL}`);
  }
  if (provider === 'replay') {
    if (config.model === undefined)
      throw new UsageError('The replay provider needs a journal: --model FILE.');
    return { provider, model: config.model, baseUrl: '', apiKey: undefined };
  }
  const { keyVariable, ownUrl, defaultModel, local } = PROTOCOLS[provider];
  const baseUrl = config.baseUrl ?? urlIn(env, provider) ?? ownUrl;
  const apiKey = keyIn(env, keyVariable);
  const own = isOwnServer(provider, baseUrl);
  const { host } = new URL(baseUrl);
  if (own && !local && apiKey === undefined) {
    throw new UsageError(`${host} needs a key: set ${keyVariable}, or name another server with --base-url.`);
  }
  const model = config.model ?? (own ? defaultModel : undefined);
  if (model === undefined) {
    throw new UsageError(`Name the model to use at ${host}: pass --model NAME or set HEADWAY_MODEL.`);
  }
  return { provider, model, baseUrl, apiKey };
}

/** For every provider but `replay`, which is made from a journal. */
export async function createProvider(
  choice: ModelChoice,
  config: Config,
  env: Environment = process.env,
): Promise<Provider> {
  const { provider } = choice;
  if (provider === 'replay') throw new Error('A replay is made by replayProvider.');
  const mayChangeProtocol = config.provider === undefined;
  return adaptingProvider(connect, { ...config, ...choice, provider, env, mayChangeProtocol });
}

async function connect(endpoint: Endpoint): Promise<Provider> {
  const [{ wire }, { httpProvider }] = await Promise.all([
    import(`./wires/${endpoint.provider}.ts`) as Promise<{ wire: Wire }>,
    import('./http-provider'),
  ]);
  return httpProvider(wire, endpoint);
}

function findProvider({ model = '', baseUrl }: Config, env: Environment): ProtocolName | undefined {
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

/** CI systems set a missing secret to the empty string. */
function valueIn(env: Environment, variable: string): string | undefined {
  const value = env[variable]?.trim();
  return value === '' ? undefined : value;
}

function urlIn(env: Environment, provider: ProtocolName): string | undefined {
  const variable = PROTOCOLS[provider].urlVariable;
  const url = valueIn(env, variable);
  if (url !== undefined && provider === 'ollama') return ollamaUrl(url);
  if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
  throw new UsageError(`${variable} must be a URL that starts with http:// or https://.`);
}

function keyIn(env: Environment, variable: string): string | undefined {
  const key = valueIn(env, variable);
  if (key === undefined || /^[ -~]+$/.test(key)) return key;
  throw new UsageError(`${variable} holds a line break or another character that no key has. Copy it again.`);
}
