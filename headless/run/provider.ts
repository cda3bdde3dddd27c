import { basename } from 'node:path';
import type { Config } from '../../shared/config/schema';
import type { Provider } from '../../shared/providers/provider';
import { createProvider, type ModelChoice } from '../../shared/providers/select';

/** Providers know nothing of journals, so the host reads the one that a replay plays. */
export async function openProvider(
  choice: ModelChoice,
  config: Config,
): Promise<{ provider: Provider; problems: string[] }> {
  if (choice.provider !== 'replay') return { provider: await createProvider(choice, config), problems: [] };
  const { readJournal } = await import('../../shared/journal/read');
  const { replayProvider } = await import('../../shared/providers/replay');
  const { events, problems } = readJournal(choice.model);
  return { provider: replayProvider(basename(choice.model), events), problems };
}
