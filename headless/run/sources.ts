import { resolve } from 'node:path';
import type { ConfigSources } from '../../shared/config/load';
import { type Arguments, overridesOf } from '../options';
import { RUN_OPTIONS } from './options';
import { workspaceAt } from './workspace';

type Given = Arguments<keyof typeof RUN_OPTIONS>['given'];

/** Where the settings of a run with these options come from. */
export function sourcesOf(options: Given): ConfigSources {
  const given = { ...options };
  // Like every path on the command line, these start where it was typed.
  given['sandbox-writable'] &&= given['sandbox-writable'].map((path) => path && resolve(path));
  given['sandbox-hide'] &&= given['sandbox-hide'].map((path) =>
    /^(~(\/|$)|$)/.test(path) ? path : resolve(path),
  );
  return {
    root: workspaceAt(given.cwd?.at(-1)),
    env: process.env,
    file: given.config?.at(-1),
    trusted: given['trust-workspace'] !== undefined,
    ...overridesOf(RUN_OPTIONS, { given, positionals: [] }),
  };
}
