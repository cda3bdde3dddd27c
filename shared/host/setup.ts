// From the settings to the config and the providers that a session is opened with.
import { basename } from 'node:path';
import { type ConfigSources, loadConfig, WORKSPACE_CONFIG } from '../config/load';
import type { Config } from '../config/schema';
import { UsageError } from '../protocol/errors';
import type { Provider } from '../providers/provider';
import { chooseModel, createProvider, HOW_TO_SET_A_MODEL, type ModelChoice } from '../providers/select';
import type { Providers } from './resources';

/** With nobody watching, skipped checks are an error: the job would turn green without them. */
export function loadRunConfig(sources: ConfigSources): { config: Config; warnings: string[] } {
  const { config, warnings, skipped, skippedServers } = loadConfig({ serverFiles: true, ...sources });
  if (skipped.includes('checks')) {
    throw new UsageError(
      `${WORKSPACE_CONFIG} declares checks, but this workspace is not trusted to run them, and a run without them ` +
        'could pass unchecked. Read the file, then pass --trust-workspace.',
    );
  }
  if (skipped.length > 0)
    warnings.push(`Skipped in ${WORKSPACE_CONFIG} until you pass --trust-workspace: ${skipped.join(', ')}.`);
  if (skippedServers.length > 0)
    warnings.push(
      `Skipped until you pass --trust-workspace: the MCP servers of ${skippedServers.join(' and ')}.`,
    );
  return { config, warnings };
}

interface ProviderOptions {
  /** Where `apiKeyCommand` runs. */
  root: string;
  config: Config;
  env: NodeJS.ProcessEnv;
  /** Is added to. */
  warnings: string[];
}

export async function openProvider(
  choice: ModelChoice,
  { root, config, env, warnings }: ProviderOptions,
): Promise<Provider> {
  if (choice.provider !== 'replay') return createProvider(choice, config, env, root);
  // Providers know nothing of journals, so the host reads the one that a replay plays.
  const { events, problems } = (await import('../journal/read')).readJournal(choice.model);
  warnings.push(...problems);
  return (await import('../providers/replay')).replayProvider(basename(choice.model), events);
}

/** Adds the providers of the rescue and fallback models, where `config` names them. */
export async function withSpareProviders(
  provider: Provider,
  { rescueModel, fallbackModel }: Config,
  open: (model: string) => Promise<Provider | undefined>,
): Promise<Providers> {
  return {
    provider,
    rescueProvider: rescueModel === undefined ? undefined : await open(rescueModel),
    fallbackProvider: fallbackModel === undefined ? undefined : await open(fallbackModel),
  };
}

/** For a host that cannot ask anyone which model to use. */
export async function openProviders(options: ProviderOptions): Promise<Providers> {
  const { config, env, warnings } = options;
  const choice = chooseModel(config, env);
  // A skipped or misspelt setting may be the very reason.
  if (!choice)
    throw new UsageError([...warnings, `No model is configured. ${HOW_TO_SET_A_MODEL}`].join('\n'));

  const open = (model: string): Promise<Provider> => openProvider({ ...choice, model }, options);
  return withSpareProviders(await open(choice.model), config, open);
}
