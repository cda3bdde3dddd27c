import type { Config, Price } from '../config/schema';
import { Policy } from '../policy/policy';
import { UsageError } from '../protocol/errors';
import { priceOf } from '../providers/prices';
import type { Servers } from '../tools/mcp';
import { createRegistry, type Registry, toolName } from '../tools/registry';
import type { Sandbox } from '../workspace/sandbox';

/** What a session needs that can fail at the start or must be closed at the end. */
export interface Outfit {
  policy: Policy;
  price: Price | undefined;
  registry: Registry;
  servers: Servers | undefined;
  sandbox: Sandbox | undefined;
}

interface Needs {
  root: string;
  config: Config;
  env: NodeJS.ProcessEnv;
  model: string;
  watched: boolean;
}

/** Throws a `UsageError` for a configuration that cannot work, and then leaves nothing running. */
export async function fitOut({ root, config, env, model, watched }: Needs): Promise<Outfit> {
  const { permissions, checks, protect, mcpServers, passEnv } = config;
  const policy = new Policy({
    root,
    allow: permissions.allow,
    deny: permissions.deny,
    checks,
    protect,
    toolName,
  });
  const price = priceOf(model, config.prices);
  if (config.budget.maxCost !== undefined && !price) {
    throw new UsageError(
      `--max-cost needs a price, and none is known for "${model}". Add it under "prices" in the config, or use --max-total-tokens.`,
    );
  }
  const serverNames = Object.keys(mcpServers);
  let sandbox: Sandbox | undefined;
  let servers: Servers | undefined;
  try {
    if (config.sandbox.enabled)
      sandbox = await (await import('../workspace/sandbox')).openSandbox(config.sandbox, { root, env });
    if (serverNames.length > 0)
      servers = await (await import('../tools/mcp')).connectServers(mcpServers, { root, env, passEnv });
    const registry = createRegistry(config.tools, watched, {
      servers: serverNames,
      tools: servers?.tools ?? [],
    });
    return { policy, price, registry, servers, sandbox };
  } catch (error) {
    await putAway({ servers, sandbox });
    throw error;
  }
}

export async function putAway({ servers, sandbox }: Pick<Outfit, 'servers' | 'sandbox'>): Promise<void> {
  await Promise.all([servers?.close(), sandbox?.close()]);
}
