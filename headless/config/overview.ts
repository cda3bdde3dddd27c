// What a run would be given, found as a run finds it.
import { join } from 'node:path';
import { VARIABLES } from '../../shared/config/environment';
import { headwayHome } from '../../shared/config/home';
import { isAdditive, isList, settingsOf, valueAt } from '../../shared/config/layer';
import {
  type ConfigSources,
  loadConfig,
  type LoadedConfig,
  WORKSPACE_CONFIG,
} from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { policyOf } from '../../shared/host/resources';
import { findInstructions } from '../../shared/instructions/find';
import { messageOf } from '../../shared/protocol/errors';
import { isObject } from '../../shared/protocol/json';
import { chooseModel } from '../../shared/providers/select';
import { launchOf } from '../../shared/tools/mcp/settings';
import { maskFor } from './mask';

interface Setting {
  key: string;
  value: unknown;
  /** Files, variables or flags; none for a default. Several where their values add up. */
  sources: string[];
}

export interface Overview {
  type: 'config';
  workspace: string;
  home: string;
  trusted: boolean;
  model: { provider: string; name: string; base_url: unknown } | null;
  settings: Setting[];
  /** What waits for trust. */
  skipped: string[];
  instructions: { path: string; imported_by: string | null }[];
  skills: { name: string; kind: string; description: string; path: string }[];
  servers: { name: string; source: string; settings: unknown; problems: string[] }[];
  warnings: string[];
}

type Layers = LoadedConfig['layers'];

/** The places whose word on `path` counts. */
function placesOf(layers: Layers, path: string[], { root, locateOverride }: ConfigSources): string[] {
  const key = path.join('.');
  const saying = layers.filter(({ layer }) => valueAt(layer, path) !== undefined);
  const adding = saying.filter(({ layer }) => {
    const value = valueAt(layer, path);
    return isList(value) ? value.length > 0 : isObject(value);
  });
  return (isAdditive(key) ? adding : saying.slice(-1)).map(({ source }) => {
    if (typeof source !== 'string') return shown(source.file, root);
    if (source === 'flags') return locateOverride?.(path) ?? source;
    return VARIABLES.find((variable) => variable.key === key)?.name ?? source;
  });
}

const shown = (path: string, root: string): string =>
  path.startsWith(join(root, '/')) ? path.slice(join(root, '/').length) : path;

function modelOf(config: Config, env: NodeJS.ProcessEnv, warnings: string[]): Overview['model'] {
  try {
    const choice = chooseModel(config, env);
    if (!choice) return null;
    return {
      provider: choice.offer?.account ?? choice.provider,
      name: choice.model,
      base_url: choice.baseUrl,
    };
  } catch (error) {
    warnings.push(messageOf(error));
    return null;
  }
}

export async function overviewOf(sources: ConfigSources): Promise<Overview> {
  const { root, env, trusted } = sources;
  const { config, layers, skipped, skippedServers, warnings } = loadConfig({ ...sources, serverFiles: true });
  const [home, mask] = [headwayHome(env), maskFor(config, env, root)];
  const policy = policyOf(config, root, env);
  const found = await findInstructions(root, home, (path) => policy.mayRead(path));
  const model = modelOf(config, env, warnings);
  if (skipped.includes('checks'))
    warnings.push('A run refuses to start without --trust-workspace, since it would skip the checks.');
  return {
    type: 'config',
    workspace: root,
    home,
    trusted,
    model: model && { ...model, base_url: mask.value('baseUrl', model.base_url) },
    settings: settingsOf(config)
      .filter(([key]) => key !== 'mcpServers' && key !== '$schema')
      .map(([key, value]) => ({
        key,
        value: mask.value(key, value),
        sources: placesOf(layers, key.split('.'), sources),
      })),
    skipped: [
      ...skipped.map((key) => `${key} of ${WORKSPACE_CONFIG}`),
      ...skippedServers.map((file) => `the MCP servers of ${file}`),
    ],
    instructions: found.instructions.map(({ path, importedBy }) => ({
      path: shown(path, root),
      imported_by: importedBy === undefined ? null : shown(importedBy, root),
    })),
    skills: found.skills.map(({ name, kind, description, path }) => ({
      name,
      kind,
      description: mask.text(description),
      path: shown(path, root),
    })),
    servers: Object.entries(config.mcpServers).map(([name, server]) => {
      const launch = launchOf(server, env, root);
      return {
        name,
        source: placesOf(layers, ['mcpServers', name], sources).join(),
        settings: mask.value(`mcpServers.${name}`, server),
        problems: [...launch.problems, ...launch.warnings].map(mask.text),
      };
    }),
    warnings: [
      ...warnings,
      ...policy.warnings,
      ...found.problems.map(({ path, message }) => `${shown(path, root)} ${message}`),
    ].map(mask.text),
  };
}
