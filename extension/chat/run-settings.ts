import { load } from '../load';
import type { Models } from '../setup';
import type { Memory } from './memory';
import type { RunSettings } from './thread';

/** The model and the settings for the next run in `root`. Undefined if the person cancels the model's set-up. */
export async function runSettings(
  root: string,
  models: Models,
  memory: Memory,
): Promise<RunSettings | undefined> {
  const [{ editorConfig }, { withSpareProviders }] = await Promise.all([load('config'), load('setup')]);
  const model = await models.open(editorConfig(root));
  if (!model) return undefined;

  // Read again: choosing a model may have changed the settings.
  const stated = editorConfig(root);
  memory.follow(stated.permissions.mode);
  const config = { ...stated, permissions: { ...stated.permissions, mode: memory.workingMode } };
  const providers = await withSpareProviders(
    model.provider,
    config,
    async (name) => (await models.open({ ...config, model: name }))?.provider,
  );
  return { ...providers, secrets: model.secrets, config, mode: memory.mode };
}
