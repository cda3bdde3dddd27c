import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../shared/guard/keys';
import { DEFAULT_GUARD, type GuardSettings } from '../../shared/guard/settings';
import { PRIVATE_FOLDER, readText, replaceText } from './store';

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? JSON.stringify([path, stats.size, stats.mtimeMs]) : '';
}

/** Throws if the configuration is bad: guessing could stop a run for which the user turned the guard off. */
export async function guardSettings(home: string, folder: string, root: string): Promise<GuardSettings> {
  const files = [join(home, 'config.json'), join(root, '.headway', 'config.json')].map(stampOf);
  const variables = Object.keys(process.env)
    .filter((name) => name.startsWith('HEADWAY_GUARD_'))
    .map((name) => JSON.stringify([name, process.env[name]]));
  const sources = [...files, ...variables].join('');
  if (sources === '') return DEFAULT_GUARD;

  // Another release may have other defaults.
  const stamp = sources + JSON.stringify(DEFAULT_GUARD);
  const path = join(folder, `settings-${hash(stamp)}.json`);
  const [known, cached = ''] = readText(path).split('\n');
  if (known === stamp + String(hash(cached))) return JSON.parse(cached) as GuardSettings;

  const settings = (await import('./load-settings')).loadSettings(root);
  const text = JSON.stringify(settings);
  mkdirSync(folder, PRIVATE_FOLDER);
  replaceText(path, `${stamp}${hash(text)}\n${text}`);
  return settings;
}
