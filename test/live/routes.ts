// The protocols over which one served model is reached.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Model } from './model';
import { CACHE, cleanEnv, freePort, pythonEnvironment, withServer } from './programs';

interface Route {
  name: string;
  provider: Model['provider'];
  /** What follows the origin in the base URL. */
  path: string;
  /** LiteLLM's proxy translates to the server's chat completions. */
  proxied?: true;
}

const ROUTES: Route[] = [
  { name: 'chat', provider: 'openai', path: '/v1' },
  { name: 'responses', provider: 'openai-responses', path: '/v1' },
  { name: 'messages', provider: 'anthropic', path: '' },
  { name: 'gemini', provider: 'gemini', path: '', proxied: true },
];
export const ROUTE_NAMES = ROUTES.map((route) => route.name);

const LITELLM = 'litellm[proxy]==1.104.8';
/** What it downloads unless told to use its own copy. */
const TABLES = [
  'MODEL_COST_MAP',
  'ANTHROPIC_BETA_HEADERS',
  'AUTOROUTER_PRESETS',
  'BLOG_POSTS',
  'POLICY_TEMPLATES',
];

export function routesNamed(names: string[]) {
  return names.map((name) => {
    const route = ROUTES.find((one) => one.name === name);
    if (!route) throw new Error(`There is no route "${name}". The routes are: ${ROUTE_NAMES.join(', ')}`);
    return route;
  });
}

/** Calls `use` with the origin and the key of a LiteLLM proxy before `model`, which lives as long as the call. */
async function withProxy<T>({ name, url }: Model, use: (origin: string, key: string) => Promise<T>) {
  const program = join(await pythonEnvironment('litellm', [LITELLM]), 'litellm');
  const config = join(CACHE, 'litellm.json');
  const upstream = { model: `hosted_vllm/${name}`, api_base: url, timeout: 3600 };
  writeFileSync(config, JSON.stringify({ model_list: [{ model_name: name, litellm_params: upstream }] }));
  const port = String(await freePort());
  const origin = `http://127.0.0.1:${port}`;
  const key = `sk-${randomUUID()}`;
  const server = {
    program,
    args: ['--config', config, '--host', '127.0.0.1', '--port', port, '--telemetry', 'False'],
    env: {
      ...cleanEnv(CACHE),
      LITELLM_MASTER_KEY: key,
      ...Object.fromEntries(TABLES.map((table) => [`LITELLM_LOCAL_${table}`, 'True'])),
    },
    readyUrl: `${origin}/health/liveliness`,
    log: 'litellm.log',
  };
  return withServer(server, () => use(origin, key));
}

/** Calls `use` with `model`, whose server speaks chat completions, as it is reached over `route`. */
export function withRoute<T>(route: Route, model: Model, use: (model: Model) => Promise<T>) {
  const at = (origin: string, key?: string) =>
    use({ name: model.name, provider: route.provider, url: origin + route.path, key });
  return route.proxied ? withProxy(model, at) : at(model.url.replace(/\/v1\/*$/, ''));
}
