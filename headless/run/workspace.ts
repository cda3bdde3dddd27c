import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { WORKSPACE_CONFIG } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { INSTRUCTION_NAMES } from '../../shared/instructions/files';
import { UsageError } from '../../shared/protocol/errors';

export function workspaceAt(path = '.'): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing or out of reach: the same advice holds.
  }
  throw new UsageError(`--cwd must name a folder that exists, not ${JSON.stringify(path)}.`);
}

/** The named files, and those that our output is redirected to where the system tells. Any may be in the workspace. */
export function outputFiles(named: (string | undefined)[]): string[] {
  const redirected =
    process.platform === 'linux'
      ? ['/dev/fd/1', '/dev/fd/2'].filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      : [];
  return [...named.flatMap((path) => (path === undefined ? [] : resolve(path))), ...redirected];
}

const INPUT_FLAGS = ['task-file', 'config', 'image', 'output-schema'] as const;

/** The files that a run reads as its own input, each with what to call it. */
export function inputFiles(
  given: Partial<Record<(typeof INPUT_FLAGS)[number], string[]>>,
  { provider, model, rescueModel, fallbackModel }: Config,
  root: string,
  home: string,
): [name: string, path: string][] {
  const named = (name: string, paths: (string | undefined)[] = []): [string, string][] =>
    paths.flatMap((path): [string, string][] => (path === undefined ? [] : [[name, path]]));
  return [
    ...INPUT_FLAGS.flatMap((flag) => named(`the file of --${flag}`, given[flag])),
    ...named(
      'the journal that is replayed',
      provider === 'replay' ? [model, rescueModel, fallbackModel] : [],
    ),
    ...named('a config file', [join(root, WORKSPACE_CONFIG), join(home, 'config.json')]),
    ...named(
      "the project's instructions",
      INSTRUCTION_NAMES.map((name) => join(root, name)),
    ),
    ...named('the standard input', ['/dev/stdin']),
  ];
}
