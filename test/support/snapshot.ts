import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every path under `root` but git's own, with its mode and its content or target. */
export function snapshot(root: string, folder = ''): Record<string, string> {
  const found = {};
  for (const name of readdirSync(join(root, folder)).filter((name) => name !== '.git')) {
    const path = folder + name;
    const file = join(root, path);
    const stats = lstatSync(file);
    const content = stats.isFile()
      ? readFileSync(file, 'latin1')
      : stats.isSymbolicLink()
        ? readlinkSync(file)
        : '';
    found[path] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) Object.assign(found, snapshot(root, `${path}/`));
  }
  return found;
}
