import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, UsageError } from '../protocol/errors';
import { misspeltVariables, readEnvironment } from './environment';
import { readConfigFile } from './file';
import { headwayHome } from './home';
import { merge } from './layer';
import { Config, type ConfigLayer } from './schema';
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
  /** Flags or editor settings. They are validated like any layer. */
  overrides: ConfigLayer;
  /** How errors name a key of `overrides`; by default, as the key. */
  locateOverride?: Locate;
}

export interface LoadedConfig {
  config: Config;
  warnings: string[];
  /** Dotted keys of the workspace's file that wait for trust. Each host tells how to give it. */
  skipped: string[];
}

/** The real path of a file that need not exist. A pipe in its place would hang the start. */
export function optionalFile(path: string): string | undefined {
  try {
    if (statSync(path).isFile()) return realpathSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw new UsageError(`Cannot read the config file ${path}: ${messageOf(error)}`);
  }
  throw new UsageError(`The config file ${path} is not a regular file.`);
}

function isSameFile(a: string, b: string | undefined): boolean {
  if (b === undefined) return false;
  const [first, second] = [
    statSync(a, { bigint: true }),
    statSync(b, { bigint: true, throwIfNoEntry: false }),
  ];
  return first.dev === second?.dev && first.ino === second.ino;
}

/** Reads every layer, from the user's own file to the overrides. Throws a `UsageError` that names the fault. */
export function loadConfig({
  root,
  env,
  file,
  trusted,
  overrides,
  locateOverride,
}: ConfigSources): LoadedConfig {
  const ownFile = optionalFile(join(headwayHome(env), 'config.json'));
  const own = ownFile === undefined ? {} : readConfigFile(ownFile);
  const named = file === undefined ? {} : readConfigFile(file);

  const workspaceFile = optionalFile(join(root, WORKSPACE_CONFIG));
  const isUnread =
    workspaceFile !== undefined && !isSameFile(workspaceFile, ownFile) && !isSameFile(workspaceFile, file);
  const written = isUnread ? readConfigFile(workspaceFile) : {};
  const { layer: workspace, skipped } = trusted
    ? { layer: written, skipped: [] }
    : withoutTrust(written, own);

  const all = merge(
    own,
    workspace,
    named,
    readEnvironment(env),
    validated(overrides, locateOverride ?? keyOf),
  );
  return { config: Config.parse(all, { jitless: true }), warnings: misspeltVariables(env), skipped };
}
