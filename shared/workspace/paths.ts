import { readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';

/** The most links followed in one path, as on Linux. */
const MAX_LINKS = 40;
const SEPARATORS = sep === '/' ? '/' : /[\\/]/;

export interface Location {
  absolute: string;
  /** From the workspace, with forward slashes. Empty for the workspace itself. */
  relative: string;
  inside: boolean;
}

/** Where a path really leads, with `..` and links resolved. It need not exist. Throws on a loop of links. */
export function locate(root: string, path: string): Location {
  const base = realPath(root) ?? follow(resolve(root), '');
  // Windows takes `..` off a path before it follows links.
  const existing = sep === '/' && realPath(isAbsolute(path) ? path : `${base}/${path}`);
  const absolute = existing || follow(base, path);
  const steps = absolute.startsWith(base + sep) ? absolute.slice(base.length + 1) : relative(base, absolute);
  const inside = steps !== '..' && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
  return { absolute, relative: steps.split(sep).join('/'), inside };
}

/** Goes step by step, as the system does: `link/..` is the parent of the link's target. */
function follow(start: string, path: string, links = { count: 0 }): string {
  const { root } = parse(path);
  let current = root === '' ? start : resolve(start, root);
  for (const step of path.slice(root.length).split(SEPARATORS)) {
    current = join(current, step);
    const real = realPath(current);
    const target = real === undefined ? linkTarget(current) : undefined;
    if (target !== undefined && ++links.count > MAX_LINKS)
      throw new Error(`${path}: too many levels of links`);
    current = target === undefined ? (real ?? current) : follow(dirname(current), target, links);
  }
  return current;
}

/** Also gives the true spelling where case does not matter. */
function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Matches paths relative to the workspace. Dot files match, and a folder covers all that is under it. */
export function globMatcher(globs: string[]): (relativePath: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/^(\.\/+)+/, '').replace(/\/+$/, '');
    if (bare === '' || bare === '.') return glob.startsWith('/') ? ['/**'] : ['**'];
    return [bare, `${bare}/**`];
  });
  // Without `s`, a line break in a name would slip past `**`. A negation would match nearly everything.
  const matches = picomatch(patterns, { dot: true, nonegate: true, flags: 's' });
  return (relativePath) => matches(relativePath);
}
