import { readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { tryLocate } from '../workspace/path-pattern';

const MAX_ENTRIES = 20_000;

/** Whether a search of these paths that follows links stays in the workspace. False if there is too much to tell. */
export function staysInside(root: string, paths: string[]): boolean {
  const pending = new Set<string>();
  const reach = (path: string): boolean => {
    const place = tryLocate(root, path);
    if (place) pending.add(place.absolute);
    return place?.inside ?? true;
  };
  if (!paths.every(reach)) return false;
  let seen = 0;
  for (const folder of pending) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (++seen > MAX_ENTRIES || (entry.isSymbolicLink() && !reach(path))) return false;
      if (entry.isDirectory()) pending.add(path);
    }
  }
  return true;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
