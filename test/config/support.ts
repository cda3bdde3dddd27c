import assert from 'node:assert/strict';
import { join } from 'node:path';
import { loadConfig } from '../../shared/config/load';
import { UsageError } from '../../shared/protocol/errors';
import { folderWith } from '../support/folder';

export function load({ own, workspace, named, env = {}, trusted = false, overrides = {} }) {
  const files = { 'home/config.json': own, 'work/.headway/config.json': workspace, 'named.json': named };
  const saved = (value) =>
    typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
  const present = Object.entries(files).filter(([, value]) => value !== undefined);
  const base = folderWith(Object.fromEntries(present.map(([path, value]) => [path, saved(value)])));
  const file = named === undefined ? undefined : join(base, 'named.json');
  const { config, warnings, skipped } = loadConfig({
    root: join(base, 'work'),
    env: { HEADWAY_HOME: join(base, 'home'), ...env },
    file,
    trusted,
    overrides,
  });
  return { config, warnings, skipped };
}

export const refuses = (sources, message: RegExp) =>
  assert.throws(
    () => load(sources),
    (error) => error instanceof UsageError && (assert.match(error.message, message), true),
  );
