import * as z from 'zod';
import { UsageError } from '../protocol/errors';
import { isObject } from '../protocol/json';
import { HOOK_EVENTS } from './extensions';
import { isList, type KeyPath, type Layer, valueAt } from './layer';
import { didYouMean, nearest } from './nearest';
import { Config } from './schema';

/** Says how the user knows a key of this layer: by file and line, by flag, or by variable. */
export type Locate = (path: KeyPath) => string;

const MAX_PROBLEMS = 10;
const MAX_SHOWN = 80;

/** Sections that may hold a secret, so a message never repeats a value from them. */
const PRIVATE: unknown[] = ['headers', 'mcpServers'];

const TYPES: Record<string, string> = {
  array: 'a list in [ ]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'an object in { }',
  record: 'an object in { }',
  string: 'text in quotes',
};

const shorten = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}...` : text);

/** Such as `permissions.deny[2]`. */
export function keyOf(path: KeyPath): string {
  const parts = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${shorten(String(part))}`));
  return parts.join('').replace(/^\./, '');
}

/** Every key below `schema`; `*` stands for a name that the user chooses, or a place in a list. */
function knownKeys(schema: unknown, path: string[] = []): string[][] {
  if (!isObject(schema)) return [];
  const children = isObject(schema.properties)
    ? schema.properties
    : { '*': schema.items ?? schema.additionalProperties };
  return Object.entries(children).flatMap(([name, child]) =>
    isObject(child) ? [[...path, name], ...knownKeys(child, [...path, name])] : [],
  );
}

/** A sibling that is spelt alike, else such a key of another section. */
function likelyKey(section: KeyPath, typed: string): string | undefined {
  const keys = knownKeys(z.toJSONSchema(Config, { io: 'input' }));
  const nameOf = (key: string[]): string => key.at(-1) ?? '';
  const siblings = keys.filter(
    (key) =>
      key.length === section.length + 1 && section.every((part, at) => key[at] === part || key[at] === '*'),
  );
  const sibling = nearest(typed, keyOf(section) === 'hooks' ? HOOK_EVENTS : siblings.map(nameOf));
  if (sibling) return `"${sibling}"`;
  const name = nearest(typed.split('.').at(-1) ?? typed, keys.map(nameOf));
  const homes = keys.filter((key) => nameOf(key) === name && !key.includes('*'));
  const nested = homes.map((key) => key.reduceRight((inner, part) => `{"${part}": ${inner}}`, '...'));
  return nested.join(' or ') || undefined;
}

function demand(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.map(String).join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string') return 'must hold some text';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    case 'invalid_key':
      return issue.issues.map(demand).join(' and ');
    case 'invalid_format':
      return issue.format === 'url' ? 'must be a URL that starts with http:// or https://' : issue.message;
    default:
      return `is not valid (${issue.message})`;
  }
}

/** A list or an object is not spelt out, since a secret may be anywhere inside. */
function shown(value: unknown): string {
  if (isList(value)) return 'a list';
  if (isObject(value)) return 'an object';
  return typeof value === 'number' ? String(value) : shorten(JSON.stringify(value));
}

export function explain(issue: z.core.$ZodIssue, layer: unknown, locate: Locate): string[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys
      .slice(0, MAX_PROBLEMS)
      .map(
        (key) =>
          `${locate([...issue.path, key])} is not a known key.${didYouMean(likelyKey(issue.path, key))}`,
      );
  }
  const place = locate(issue.path);
  if (issue.code === 'custom') return [`${place} ${issue.message}.`];
  const value = valueAt(layer, issue.path);
  if (value === undefined) return [`${place} is missing: it ${demand(issue)}.`];
  if (issue.code === 'invalid_key' || PRIVATE.includes(issue.path[0])) return [`${place} ${demand(issue)}.`];
  const likely =
    issue.code === 'invalid_value' && typeof value === 'string'
      ? nearest(value, issue.values.map(String))
      : undefined;
  return [`${place} ${demand(issue)}, not ${shown(value)}.${didYouMean(likely)}`];
}

/** Returns the layer as it is, without defaults, or throws with a line for each problem. */
export function validated(layer: unknown, locate: Locate): Layer {
  // Compiling a parser costs more than it saves on a few small objects.
  const { error } = Config.safeParse(layer, { jitless: true });
  if (!error) return layer as Layer;
  const problems = error.issues.slice(0, MAX_PROBLEMS).flatMap((issue) => explain(issue, layer, locate));
  throw new UsageError(problems.slice(0, MAX_PROBLEMS).join('\n'));
}
