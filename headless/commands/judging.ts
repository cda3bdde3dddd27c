// What `audit` and `report` have in common.
import { loadConfig } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import { type Arguments, type Option, overridesOf } from '../options';
import { harmless } from '../output/harmless';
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

/** For each reason. */
const NAMES_SHOWN = 20;

/** Only in a folder that the user named is each file worth a line. */
export function tellSkipped(skipped: Map<string, string[]>, isNamed: boolean): void {
  for (const [reason, names] of skipped) {
    const shown = names.slice(0, NAMES_SHOWN);
    if (names.length > shown.length) shown.push(`and ${names.length - shown.length} more`);
    const list = isNamed
      ? `:${shown.map((name) => `\n  ${name}`).join('')}`
      : '. Name their folder to list them.';
    stderr.write(harmless(`Skipped ${counted(names.length, 'file')} ${reason}${list}\n`));
  }
}
