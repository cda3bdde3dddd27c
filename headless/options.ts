// A command declares its options once. Parsing, config overrides and help all read that table.
import { parseArgs } from 'node:util';
import { type KeyPath, layerOf } from '../shared/config/layer';
import { didYouMean, nearest } from '../shared/config/nearest';
import type { ConfigLayer } from '../shared/config/schema';
import { commaList } from '../shared/config/text';
import { keyOf } from '../shared/config/validate';
import { UsageError } from '../shared/protocol/errors';
import { wrap } from './output/layout';

export interface Option {
  /** The heading under which help lists it. */
  group: string;
  help: string;
  short?: string;
  /** The name of its value in help. Without one, it is a switch. */
  value?: string;
  /** The config key that it sets. */
  key?: string;
  /** `list` and `headers` may be repeated; `commas` too, and is split. Of any other, the last counts. */
  kind?: 'number' | 'list' | 'commas' | 'headers';
}

export interface Arguments<Name extends string> {
  /** The values of each option that was given, in order. A switch has none. */
  given: Partial<Record<Name, string[]>>;
  positionals: string[];
}

const HELP_COLUMN = 30;
export const HELP_WIDTH = 100;

function unknownOption(word: string, names: string[]): UsageError {
  const shown = word.replace(/=[^]*/, '');
  if (/\s/.test(shown)) return new UsageError('Put -- before an argument that starts with a dash.');
  const flags = names.map((name) => `--${name}`);
  const likely =
    shown === '--json' && flags.includes('--output-format')
      ? '--output-format json'
      : (nearest(shown, flags) ?? flags.find((flag) => flag.startsWith(shown)));
  return new UsageError(`Unknown option ${shown}.${didYouMean(likely)} See --help.`);
}

export function parseOptions<Name extends string>(
  table: Record<Name, Option>,
  args: string[],
): Arguments<Name> {
  const options = Object.fromEntries(
    Object.entries<Option>(table).map(([name, { value, short }]) => [
      name,
      { type: value ? ('string' as const) : ('boolean' as const), ...(short && { short }) },
    ]),
  );
  const isKnown = (name: string): name is Name => Object.hasOwn(table, name);
  // Not strict, since the errors below say more than those of Node.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given: Arguments<Name>['given'] = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue, index } = token;
    if (!isKnown(name)) throw unknownOption(args[index] ?? rawName, Object.keys(table));
    const wanted = table[name].value;
    if (!wanted && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    if (wanted && (value === undefined || (!inlineValue && value.startsWith('--')))) {
      throw new UsageError(`${rawName} needs a value: ${rawName} ${wanted}.`);
    }
    given[name] = [...(given[name] ?? []), ...(value === undefined ? [] : [value])];
  }
  return { given, positionals };
}

function headerOf(text: string): [name: string, value: string] {
  const [, name, value = ''] = /^([^\s:]+)\s*:([\t -~]*)$/.exec(text.trim()) ?? [];
  // Not quoted, since it may hold a key.
  if (!name) throw new UsageError("--header must be one line of ASCII, as in 'Name: value'.");
  return [name, value.trim()];
}

function settingOf({ kind, value }: Option, values: string[]): unknown {
  if (!value) return true;
  if (kind === 'headers') return Object.fromEntries(values.map(headerOf));
  if (kind === 'list') return values;
  if (kind === 'commas') return values.flatMap(commaList);
  const last = values.at(-1) ?? '';
  // What is no number stays text, for the schema to refuse by name.
  return kind === 'number' && /^-?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i.test(last.trim()) ? Number(last) : last;
}

/** What the options say about the configuration, and how to name the flag behind a key. */
export function overridesOf<Name extends string>(
  table: Record<Name, Option>,
  { given }: Arguments<Name>,
): { overrides: ConfigLayer; locateOverride: (path: KeyPath) => string } {
  const names = Object.keys(given) as Name[];
  const settings = names.flatMap((name) => {
    const option = table[name];
    return option.key ? [[option.key, settingOf(option, given[name] ?? [])] as const] : [];
  });
  const locateOverride = (path: KeyPath): string => {
    const key = keyOf(path.filter((part) => typeof part === 'string'));
    return `--${names.find((name) => `${key}.`.startsWith(`${table[name].key ?? ''}.`)) ?? key}`;
  };
  return { overrides: layerOf(settings), locateOverride };
}

function helpLine(name: string, { short, value, help }: Option): string {
  const usage = `  ${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`;
  const lines = wrap(help, HELP_WIDTH - HELP_COLUMN);
  return usage.padEnd(HELP_COLUMN) + lines.join(`\n${' '.repeat(HELP_COLUMN)}`);
}

export function describeOptions(table: Record<string, Option>): string {
  const options = Object.entries(table);
  const groups = new Set(options.map(([, { group }]) => group));
  const section = (heading: string): string[] =>
    options.filter(([, { group }]) => group === heading).map(([name, option]) => helpLine(name, option));
  return [...groups].map((heading) => [`${heading}:`, ...section(heading)].join('\n')).join('\n\n');
}

/** For commands whose `--output-format` is text or json. */
export function wantsJson(format = 'text'): boolean {
  if (format === 'text' || format === 'json') return format === 'json';
  throw new UsageError(`--output-format must be text or json, not ${JSON.stringify(format)}.`);
}
