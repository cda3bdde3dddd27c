// The editor's settings as layers of configuration. Nothing here needs the editor.
import * as z from 'zod';
import type { ConfigSources } from '../../shared/config/load';
import { isObject } from '../../shared/protocol/json';
import { toolName } from '../../shared/tools/registry';
import { itemProblem, loadLeniently } from './lenient';
import { CHOICE_KEYS } from './model-keys';

/** Settings that only the editor has. */
export const EditorSettings = z.object({
  editorModel: z
    .string()
    .optional()
    .describe("One of the editor's own models, as `VENDOR/ID`. While set, it replaces `#headway.model#`."),
  alwaysAllowed: z
    .record(z.string(), z.array(z.string()))
    .default({})
    .describe('The rules that **Always allow** has added, by folder. Remove one to be asked again.'),
  pendingModel: z
    .record(z.string(), z.string())
    .default({})
    .describe(
      'Set for a moment by **Choose a Model**, so that the provider, the model and the server change together. While set, it replaces those settings.',
    ),
});

/** The empty text clears a setting. */
const Choice = z.partialRecord(z.enum(CHOICE_KEYS), z.string());
export type Choice = z.infer<typeof Choice>;

/** The choice of model that one scope's settings have yet to take in, if any. */
export function pendingIn(settings: unknown): Choice | undefined {
  const { data } = Choice.safeParse(isObject(settings) ? settings.pendingModel : undefined);
  return data && Object.keys(data).length > 0 ? data : undefined;
}

/** One scope's settings as they will be once they have taken it in. */
export function withPending(settings: unknown): Record<string, unknown> {
  return isObject(settings) ? { ...settings, ...pendingIn(settings) } : {};
}

/** The settings page clears a field by writing null or the empty text. */
function asLayer(settings: unknown = {}): unknown {
  if (!isObject(settings)) return settings;
  const isSet = (value: unknown): boolean => value !== null && value !== '';
  const entries = Object.entries(withPending(settings))
    .filter(([key, value]) => isSet(value) && !Object.hasOwn(EditorSettings.shape, key))
    .map(([key, value]) => [key, key === 'budget' ? asLayer(value) : value]);
  return Object.fromEntries(entries);
}

export function configFrom(
  sources: ConfigSources & { userSettings: unknown; workspaceSettings: unknown[] },
): ReturnType<typeof loadLeniently> {
  const { root, userSettings, workspaceSettings } = sources;
  const settings = { user: asLayer(userSettings), workspace: workspaceSettings.map((it) => asLayer(it)) };
  const loaded = loadLeniently({ ...sources, settings, serverFiles: true });
  const { config, problems } = loaded;
  const report = (path: string[], problem: string): void =>
    void problems.push({
      message: `The setting headway.${path.join('.')}: ${problem}`,
      path,
      source: 'user settings',
    });

  const stored = isObject(userSettings) ? userSettings.alwaysAllowed : undefined;
  const rules = z
    .array(z.string())
    .default([])
    .safeParse(isObject(stored) ? stored[root] : stored);
  if (rules.error) report(['alwaysAllowed'], 'each folder needs a list of rules.');
  for (const rule of rules.data ?? []) {
    const problem = itemProblem('permissions.allow', rule);
    if (problem) report(['alwaysAllowed'], problem);
    else config.permissions.allow.push(rule);
  }

  // Only all the layers together say which servers there are.
  const servers = Object.keys(config.mcpServers).map((server) => `mcp__${server}__`);
  for (const list of ['allowed', 'disallowed'] as const) {
    const names = config.tools[list];
    if (!names) continue;
    const unknown = names.filter(
      (name) => !toolName(name) && !servers.some((it) => `${name}__`.startsWith(it)),
    );
    for (const name of unknown) report(['tools', list], `no configured MCP server has the tool ${name}.`);
    config.tools[list] = names.filter((name) => !unknown.includes(name));
  }
  return loaded;
}
