import { type Layer, layerOf } from './layer';
import { didYouMean, nearest } from './nearest';
import { commaList } from './text';
import { keyOf, type Locate } from './validate';

function yesOrNo(text: string): boolean | string {
  if (/^(true|1|yes|on)$/i.test(text)) return true;
  return /^(false|0|no|off)$/i.test(text) ? false : text;
}

export const VARIABLES: readonly { name: string; key: string; read?: (text: string) => unknown }[] = [
  { name: 'HEADWAY_PROVIDER', key: 'provider' },
  { name: 'HEADWAY_MODEL', key: 'model' },
  { name: 'HEADWAY_BASE_URL', key: 'baseUrl' },
  { name: 'HEADWAY_PERMISSION_MODE', key: 'permissions.mode' },
  { name: 'HEADWAY_GUARD_MODE', key: 'guard.mode' },
  { name: 'HEADWAY_GUARD_PRESET', key: 'guard.preset' },
  { name: 'HEADWAY_GUARD_REPEAT_ENABLED', key: 'guard.repeat.enabled', read: yesOrNo },
  { name: 'HEADWAY_GUARD_REPEAT_EXCLUDE', key: 'guard.repeat.exclude', read: commaList },
];

/** An empty variable counts as unset, since that is how CI systems pass a value that nobody gave. */
export function readEnvironment(
  env: NodeJS.ProcessEnv,
  validate: (layer: Layer, locate: Locate) => Layer,
): Layer {
  const settings = VARIABLES.flatMap(({ name, key, read }) => {
    const text = env[name]?.trim();
    return text ? [[key, read ? read(text) : text] as const] : [];
  });
  return validate(
    layerOf(settings),
    (path) => VARIABLES.find(({ key }) => key === keyOf(path))?.name ?? keyOf(path),
  );
}

/** Warnings only: other software may own a variable that looks like ours. */
export function misspeltVariables(env: NodeJS.ProcessEnv): string[] {
  const known = ['HEADWAY_HOME', ...VARIABLES.map(({ name }) => name)];
  return Object.keys(env).flatMap((name) => {
    const likely = name.startsWith('HEADWAY_') && !known.includes(name) ? nearest(name, known) : undefined;
    return likely ? [`${name} has no effect.${didYouMean(likely)}`] : [];
  });
}
