import { statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, UsageError } from '../protocol/errors';
import { misspeltVariables, readEnvironment } from './environment';
import { checkSyntax, treeOf, valueOf } from './file';
import { headwayHome } from './home';
import { type Layer, merge } from './layer';
import { Config, type ConfigLayer } from './schema';
import { readServerFiles } from './server-files';
import { readTextFile } from './text';
import { withoutTrust } from './trust';
import { keyOf, type Locate, validated } from './validate';

export const WORKSPACE_CONFIG = '.headway/config.json';

export interface ConfigSources {
  /** The workspace. */
  root: string;
  env: NodeJS.ProcessEnv;
  /** A file that the user named, and so trusts. */
  file?: string;
  /** Whether the user trusts the workspace's own file. */
  trusted: boolean;
  /** Whether to read the workspace's `.mcp.json` and `.vscode/mcp.json` too. */
  serverFiles?: boolean;
  /** The editor's. Those of the workspace come with the checkout, so they need trust as its file does. */
  settings?: { user: unknown; workspace: unknown[] };
  /** Flags. They are validated like any layer. */
  overrides?: ConfigLayer;
  /** How errors name a key of `overrides`; by default, as the key. */
  locateOverride?: Locate;
}

export interface LoadedConfig {
  config: Config;
  warnings: string[];
  /** Dotted keys of the workspace that wait for trust. Each host tells how to give it. */
  skipped: string[];
  /** The same for `serverFiles`, as in `.mcp.json (docs, tickets)`. */
  skippedServers: string[];
  /** What each place says, from the weakest to the strongest. */
  layers: { source: Source | 'flags'; layer: Layer }[];
}

export type Source = { file: string } | 'environment' | 'user settings' | 'workspace settings';

/** What a host does about faults. */
export interface Checker {
  /** Gives what may be used of a layer. */
  layer: (written: unknown, locate: Locate, source: Source) => Layer;
  /** Told of a file that cannot be read or parsed. If it returns, what can be made out is used. */
  badFile: (error: unknown, file: string) => void;
}

const STRICT: Checker = {
  layer: validated,
  badFile(error) {
    throw error;
  },
};

/** What tells a file from others under any of its names; undefined if there is none. A pipe would hang the start. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    if (stats.isFile()) return `${stats.dev}:${stats.ino}`;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw new UsageError(`Cannot read the config file ${path}: ${messageOf(error)}`);
  }
  throw new UsageError(`The config file ${path} is not a regular file.`);
}

/** Reads every layer, from the user's own file to the flags. By default a fault is a `UsageError` that names it. */
export function loadConfig(sources: ConfigSources, checker = STRICT): LoadedConfig {
  const { root, env, file, trusted, settings, overrides = {}, locateOverride = keyOf } = sources;
  const attempt = <Value>(path: string, step: () => Value): Value | undefined => {
    try {
      return step();
    } catch (error) {
      checker.badFile(error, path);
      return undefined;
    }
  };
  const read = (path: string): Layer | undefined =>
    attempt(path, () => {
      // A no-break space, as copied from a web page, would keep a deny rule from ever matching.
      const text = readTextFile(path, 'config file').replaceAll('\u00a0', ' ');
      attempt(path, () => checkSyntax(text, path));
      const parsed = treeOf(text, path);
      return parsed && checker.layer(valueOf(parsed.tree), parsed.locate, { file: path });
    });
  const setting: Locate = (path) => `The setting ${keyOf(['headway', ...path])}`;

  const [ownFile, workspaceFile] = [join(headwayHome(env), 'config.json'), join(root, WORKSPACE_CONFIG)];
  const ownId = attempt(ownFile, () => identityOf(ownFile));
  const own = (ownId && read(ownFile)) || {};
  const named = (file !== undefined && read(file)) || {};
  const variables = readEnvironment(env, (layer, locate) => checker.layer(layer, locate, 'environment'));
  const user = settings ? checker.layer(settings.user, setting, 'user settings') : {};

  const skipped = new Set<string>();
  const admit = (written: Layer = {}): Layer => {
    if (trusted) return written;
    const admitted = withoutTrust(written, merge(own, user));
    for (const key of admitted.skipped) skipped.add(key);
    return admitted.layer;
  };
  // The workspace's file may be the user's own, or the named one, which may also be a pipe.
  const id = attempt(workspaceFile, () => identityOf(workspaceFile));
  const isNamed =
    file !== undefined && statSync(file, { throwIfNoEntry: false })?.isFile() && identityOf(file) === id;
  const workspace = id && id !== ownId && !isNamed ? admit(read(workspaceFile)) : {};
  const folders = settings?.workspace.map((it) => admit(checker.layer(it, setting, 'workspace settings')));

  const flags = validated(overrides, locateOverride);
  const serverFiles = sources.serverFiles ? readServerFiles(root) : [];
  const [usedFiles, skippedFiles] = trusted ? [serverFiles, []] : [[], serverFiles];
  const layers: LoadedConfig['layers'] = [
    // The weakest, so that a server that was set up for Headway keeps its name.
    ...usedFiles.map((it) => ({ source: { file: join(root, it.file) }, layer: { mcpServers: it.servers } })),
    { source: { file: ownFile }, layer: own },
    { source: { file: workspaceFile }, layer: workspace },
    ...(file === undefined ? [] : [{ source: { file }, layer: named }]),
    { source: 'environment', layer: variables },
    { source: 'user settings', layer: user },
    ...(folders ?? []).map((layer) => ({ source: 'workspace settings' as const, layer })),
    { source: 'flags', layer: flags },
  ];
  const all = merge(...layers.map(({ layer }) => layer));
  return {
    config: Config.parse(all, { jitless: true }),
    warnings: [...misspeltVariables(env), ...usedFiles.flatMap((it) => it.warnings)],
    skipped: [...skipped],
    skippedServers: skippedFiles.flatMap((it) => {
      const names = Object.keys(it.servers).join(', ');
      return names ? `${it.file} (${names})` : it.warnings.length > 0 ? it.file : [];
    }),
    layers,
  };
}
