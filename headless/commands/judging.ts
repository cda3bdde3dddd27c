// What `audit` and `report` have in common.
import { loadConfig } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { type Arguments, type Option, overridesOf } from '../options';
import { complain, stderr } from '../output/streams';
import { counted } from '../output/words';

// prettier-ignore
export const JUDGING = {
  config: { group: 'Judging', value: 'FILE', help: 'Read this config file too, to try its guard settings and prices.' },
  preset: { group: 'Judging', value: 'NAME', key: 'guard.preset', help: 'How soon the guard ends a run: default, frugal or strict.' },
} satisfies Record<string, Option>;

export function configOf({ config: files, preset }: Arguments<keyof typeof JUDGING>['given']): Config {
  const { config, warnings } = loadConfig({
    root: process.cwd(),
    env: process.env,
    file: files?.at(-1),
    trusted: false,
    ...overridesOf(JUDGING, { given: preset ? { preset } : {}, positionals: [] }),
  });
  warnings.forEach(complain);
  const { mode } = config.guard;
  if (mode !== 'enforce')
    complain(`guard.mode is "${mode}", which stops no run. Transcripts are judged with "enforce".`);
  return { ...config, guard: { ...config.guard, mode: 'enforce' } };
}

export function tellSkipped(files: number): void {
  if (files > 0) stderr.write(`Skipped ${counted(files, 'file')} in no known transcript format.\n`);
}
