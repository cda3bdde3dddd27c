// A layer is what one source says, before defaults.
import { isObject } from '../protocol/json';
import { HOOK_EVENTS } from './extensions';

export type Layer = Record<string, unknown>;
export type KeyPath = readonly PropertyKey[];

/** Lists to which each layer adds, so that a later one cannot drop a restriction or a check. */
const ADDITIVE = [
  'permissions.allow',
  'permissions.deny',
  'tools.disallowed',
  'checks',
  'protect',
  'passEnv',
  'sandbox.writable',
  'sandbox.hide',
  ...HOOK_EVENTS.map((event) => `hooks.${event}`),
];

/** Sections whose keys the user names. A later layer replaces an entry whole. */
const TABLES = ['prices', 'headers', 'mcpServers'];

/** Whether the values that several layers give this dotted key are joined. */
export const isAdditive = (key: string): boolean => ADDITIVE.includes(key) || TABLES.includes(key);

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function valueAt(layer: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (isObject(value) || isList(value) ? Reflect.get(value, key) : undefined),
    layer,
  );
}

/** Each value that the layer sets, by its dotted key. A table counts as one value. */
export function settingsOf(layer: Layer, prefix = ''): [key: string, value: unknown][] {
  return Object.entries(layer).flatMap(([name, value]) => {
    const key = prefix + name;
    if (isObject(value) && !TABLES.includes(key)) return settingsOf(value, `${key}.`);
    return value === undefined ? [] : [[key, value]];
  });
}

/** The inverse of `settingsOf`. A later setting wins, or adds to an earlier one. */
export function layerOf(settings: Iterable<readonly [key: string, value: unknown]>): Layer {
  const layer: Layer = {};
  for (const [key, value] of settings) {
    const path = key.split('.');
    const name = path.pop() ?? key;
    const section = path.reduce((outer, inner) => (outer[inner] ??= {}) as Layer, layer);
    section[name] = combine(key, section[name], value);
  }
  return layer;
}

/** Of items that are alike, the last takes the place of the first. */
function distinct<T>(items: T[], identity: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [identity(item), item])).values()];
}

function combine(key: string, earlier: unknown, later: unknown): unknown {
  if (ADDITIVE.includes(key) && isList(later))
    return distinct([...(isList(earlier) ? earlier : []), ...later], (item) => JSON.stringify(item));
  if (!isObject(earlier) || !isObject(later)) return later;
  const entries = [...Object.entries(earlier), ...Object.entries(later)];
  return Object.fromEntries(distinct(entries, ([name]) => (key === 'headers' ? name.toLowerCase() : name)));
}

export function merge(...layers: Layer[]): Layer {
  return layerOf(layers.flatMap((layer) => settingsOf(layer)));
}
