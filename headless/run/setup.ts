import { basename } from 'node:path';
import { type ConfigSources, loadConfig, WORKSPACE_CONFIG } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { UsageError } from '../../shared/protocol/errors';
import type { Provider } from '../../shared/providers/provider';
import { chooseModel, createProvider, HOW_TO_SET_A_MODEL } from '../../shared/providers/select';

/** With nobody watching, skipped checks are an error: the job would turn green without them. */
export function loadRunConfig(sources: ConfigSources): { config: Config; warnings: string[] } {
  const { config, warnings, skipped } = loadConfig(sources);
  if (skipped.includes('checks')) {
    throw new UsageError(
      `${WORKSPACE_CONFIG} declares checks, but this workspace is not trusted to run them, and a run without them ` +
        'could pass unchecked. Read the file, then pass --trust-workspace.',
    );
  }
  if (skipped.length > 0)
    warnings.push(`Skipped in ${WORKSPACE_CONFIG} until you pass --trust-workspace: ${skipped.join(', ')}.`);
  return { config, warnings };
}

/** Adds to `warnings`. */
export async function openProviders(
  root: string,
  config: Config,
  env: NodeJS.ProcessEnv,
  warnings: string[],
): Promise<{ provider: Provider; rescueProvider?: Provider; fallbackProvider?: Provider }> {
  const choice = chooseModel(config, env);
  // A skipped or misspelt setting may be the very reason.
  if (!choice)
    throw new UsageError([...warnings, `No model is configured. ${HOW_TO_SET_A_MODEL}`].join('\n'));

  const open = async (model: string): Promise<Provider> => {
    if (choice.provider !== 'replay') return createProvider({ ...choice, model }, config, env, root);
    // Providers know nothing of journals, so the host reads the one that a replay plays.
    const { events, problems } = (await import('../../shared/journal/read')).readJournal(model);
    warnings.push(...problems);
    return (await import('../../shared/providers/replay')).replayProvider(basename(model), events);
  };
  return {
    provider: await open(choice.model),
    rescueProvider: config.rescueModel === undefined ? undefined : await open(config.rescueModel),
    fallbackProvider: config.fallbackModel === undefined ? undefined : await open(config.fallbackModel),
  };
}
