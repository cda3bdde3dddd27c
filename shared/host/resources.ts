// What a session needs that can fail at the start or must be closed at the end.
import { type Model, ModelLimits, type ModelSet } from '../agent/models';
import type { Config } from '../config/schema';
import { Policy } from '../policy/policy';
import { isNamedLikeTest } from '../proof/file-kinds';
import { UsageError } from '../protocol/errors';
import { priceOf } from '../providers/prices';
import type { Provider } from '../providers/provider';
import type { Servers } from '../tools/mcp';
import { createRegistry, type Registry, toolName } from '../tools/registry';
import type { Keep } from '../workspace/output-clip';
import { keepIn, outputFolder } from '../workspace/output-files';
import { locate } from '../workspace/paths';
import type { Sandbox } from '../workspace/sandbox';
import { hiddenPaths } from '../workspace/sandbox-hidden';

export interface Resources {
  policy: Policy;
  models: ModelSet;
  registry: Registry;
  servers: Servers | undefined;
  sandbox: Sandbox | undefined;
  keep: Keep;
}

export interface Providers {
  provider: Provider;
  /** The provider of `config.rescueModel`. */
  rescueProvider?: Provider;
  /** The provider of `config.fallbackModel`. */
  fallbackProvider?: Provider;
}

export interface ResourceOptions extends Providers {
  /** The session's. */
  id: string;
  /** A private folder outside the workspace, for earlier contents of files and for cut output. */
  store: string;
  /** The workspace's real path. */
  root: string;
  config: Config;
  env: NodeJS.ProcessEnv;
}

function modelOf(provider: Provider, config: Config): Model {
  const { model, baseUrl } = provider;
  const price = priceOf(model, config.prices, baseUrl);
  if (config.budget.maxCost !== undefined && !price) {
    throw new UsageError(
      `--max-cost needs a price, and none is known for "${model}". Add it under "prices" in the config, or use --max-total-tokens.`,
    );
  }
  return { provider, price, limits: new ModelLimits(provider, config), hasAnswered: false };
}

export function policyOf(config: Config, root: string, env: NodeJS.ProcessEnv): Policy {
  const { permissions, checks, protect } = config;
  return new Policy({
    root,
    allow: permissions.allow,
    deny: permissions.deny,
    checks,
    protect,
    hidden: config.sandbox.enabled ? hiddenPaths(config.sandbox.hide, root, env) : [],
    toolName,
    isTest: isNamedLikeTest,
  });
}

/** Throws a `UsageError` for a configuration that cannot work, and then leaves nothing running. */
export async function openResources(
  options: ResourceOptions,
  watched: boolean,
  signal: AbortSignal,
): Promise<Resources> {
  const { root, config, env, provider, rescueProvider, fallbackProvider } = options;
  const { checks, mcpServers, passEnv } = config;
  if (config.require && checks.length === 0 && !watched)
    throw new UsageError('--require needs a --check, whose results are the proof.');
  if (config.attempts > 1 && config.checks.length === 0 && !watched)
    throw new UsageError('--attempts needs a --check, to tell a good attempt from one that only says so.');
  const outputs = locate(outputFolder(options.store, options.id), '').absolute;
  const policy = policyOf(config, root, env);
  policy.openForReading([outputs]);
  const first = modelOf(provider, config);
  // The configured window and image support describe the first model only.
  const [rescuer, fallback] = [rescueProvider, fallbackProvider].map(
    (other) => other && modelOf(other, { ...config, contextWindow: undefined, images: undefined }),
  );
  const serverNames = Object.keys(mcpServers);
  let sandbox: Sandbox | undefined;
  let servers: Servers | undefined;
  try {
    if (config.sandbox.enabled)
      sandbox = await (
        await import('../workspace/sandbox')
      ).openSandbox(config.sandbox, { root, outputs, env });
    if (serverNames.length > 0)
      servers = await (
        await import('../tools/mcp')
      ).connectServers(mcpServers, { root, env, passEnv, signal });
    const offline = sandbox && !config.sandbox.network ? ['web_fetch'] : [];
    const tools = { ...config.tools, disallowed: [...config.tools.disallowed, ...offline] };
    const registry = createRegistry(tools, watched, {
      servers: serverNames,
      tools: servers?.tools ?? [],
    });
    return {
      policy,
      models: { first, rescuer, fallback },
      registry,
      keep: keepIn(outputs),
      servers,
      sandbox,
    };
  } catch (error) {
    await closeResources({ servers, sandbox });
    throw error;
  }
}

export async function closeResources({
  servers,
  sandbox,
}: Pick<Resources, 'servers' | 'sandbox'>): Promise<void> {
  await Promise.all([servers?.close(), sandbox?.close()]);
}
