// Reads the vendors' environment variables.
import { UsageError } from '../protocol/errors';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The first of them that is set. CI systems set a missing secret to the empty string. */
export function valueIn(env: Environment, ...variables: string[]): string | undefined {
  return variables.map((variable) => env[variable]?.trim()).find(Boolean);
}

export function isOn(env: Environment, ...variables: string[]): boolean {
  return /^(1|true|yes|on)$/i.test(valueIn(env, ...variables) ?? '');
}

export function urlIn(env: Environment, variable: string): string | undefined {
  const url = valueIn(env, variable);
  if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
  throw new UsageError(`${variable} must be a URL that starts with http:// or https://.`);
}

export function keyIn(env: Environment, variable: string): string | undefined {
  const key = valueIn(env, variable);
  if (key === undefined || /^[ -~]+$/.test(key)) return key;
  throw new UsageError(`${variable} holds a line break or another character that no key has. Copy it again.`);
}

/** It becomes part of a host's name, so other characters could lead a credential elsewhere. */
export function checkedRegion(region: string, source: string): string {
  if (/^[a-z][a-z\d-]*$/.test(region)) return region;
  throw new UsageError(`${source} must be a region's name, in lower-case letters, digits and hyphens.`);
}
