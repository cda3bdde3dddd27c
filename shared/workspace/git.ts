// What git can tell about the workspace's files. Nothing here writes to a repository.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { Contents, isBlobId } from './contents';
import { tryLstat } from './files';

const GIT_TIMEOUT_MS = 60_000;
const MAX_GIT_OUTPUT_BYTES = 512 * 1024 * 1024;
/** Git gets no secret, and no GIT_DIR that would point it elsewhere. */
const INHERITED = /^(PATH|HOME|USERPROFILE|XDG_CONFIG_HOME|SYSTEMROOT)$/i;
/** No helper program, no fetching, and no setting that would hide a change. */
const SETTINGS = [
  'core.fsmonitor=false',
  'protocol.allow=never',
  'core.trustctime=true',
  'core.checkStat=default',
];
export const SUBMODULE_MODE = '160000';
const LFS_POINTER = 'version https://git-lfs';
/** The attributes under which git changes a file's bytes on their way into the repository, line ends apart. */
const CONVERTING = new Set(['filter', 'ident', 'working-tree-encoding']);

/** `index` is a file to use in place of the repository's own index. */
export function git(cwd: string, args: string[], input = '', index?: string): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_INDEX_FILE: index,
  };
  const options = { cwd, env, timeout: GIT_TIMEOUT_MS, maxBuffer: MAX_GIT_OUTPUT_BYTES, windowsHide: true };
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(
      'git',
      [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
      { ...options, encoding: 'buffer' },
      (error, out) => {
        if (error) reject(new Error(error.message));
        else resolve(out);
      },
    );
    stdin?.on('error', () => undefined).end(input);
  });
}

/** The repositories that may know a path, nearest first: a submodule has objects of its own. */
function homesOf(root: string, path: string): string[] {
  const names = path.split('/').slice(0, -1);
  const folders = names.map((_, index) => join(root, ...names.slice(0, names.length - index)));
  return [...folders.filter((folder) => existsSync(join(folder, '.git'))), root];
}

/** The content that a change's hash names, if it was kept in `store` or committed. */
export async function earlierContent(
  store: string,
  root: string,
  path: string,
  hash: string,
): Promise<Buffer | undefined> {
  return new Contents(store).get(hash) ?? committedContent(root, path, hash);
}

export async function committedContent(
  root: string,
  path: string,
  hash: string,
): Promise<Buffer | undefined> {
  if (!isBlobId(hash)) return undefined;
  for (const home of homesOf(root, path)) {
    const content = await git(home, ['cat-file', 'blob', hash]).catch(() => undefined);
    // Git LFS commits a pointer in place of what the file held.
    if (content)
      return content.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER ? undefined : content;
  }
  return undefined;
}

/** A path's mode in the last commit, such as 100755. */
export async function committedMode(root: string, path: string): Promise<string | undefined> {
  const [home = root] = homesOf(root, path);
  const args = ['--literal-pathspecs', 'ls-tree', 'HEAD', '--', relative(home, join(root, path))];
  return /^\d+/.exec((await git(home, args).catch(() => '')).toString())?.[0];
}

/** Those of `paths` that git ignores. None outside a repository. */
export async function ignoredAmong(
  root: string,
  paths: string[],
  evenIfTracked = false,
): Promise<Set<string>> {
  // The prefix keeps a leading colon from being read as a pattern.
  const input = paths.map((path) => `./${path}\0`).join('');
  const args = ['check-ignore', '--stdin', '-z', ...(evenIfTracked ? ['--no-index'] : [])];
  const out = await git(root, args, input).catch(() => '');
  return new Set(
    out
      .toString()
      .split('\0')
      .map((path) => path.slice(2)),
  );
}

/** The repository that holds the workspace. Paths are relative to the workspace, and every question may reject. */
export class Repository {
  private indexFile: string | undefined;

  constructor(private readonly root: string) {}

  async head(): Promise<string> {
    return (await git(this.root, ['rev-parse', '--verify', 'HEAD'])).toString().trim();
  }

  /** The tracked files, each with its object if git looks at that file: not under skip-worktree, say. */
  async tracked(): Promise<Map<string, string | undefined>> {
    const files = new Map<string, string | undefined>();
    for (const record of await this.list(['ls-files', '--stage', '-v'])) {
      if (record.startsWith(SUBMODULE_MODE, 2)) continue;
      const tab = record.indexOf('\t');
      files.set(record.slice(tab + 1), record.startsWith('H') ? record.slice(9, tab - 2) : undefined);
    }
    return files;
  }

  /** The tracked files whose metadata is not what the index holds. Git may run a filter's program to tell. */
  async touched(): Promise<Set<string>> {
    return new Set(await this.list(['diff-files', '--name-only', '--relative', '--ignore-submodules']));
  }

  /** Those of `paths` whose object is not what the file holds. */
  async converted(paths: string[]): Promise<string[]> {
    const out = await git(this.root, ['check-attr', '--all', '--stdin', '-z'], paths.join('\0'));
    // Path, attribute and value follow one another.
    const fields = out.toString().split('\0');
    return fields.filter((_, at) => at % 3 === 0 && CONVERTING.has(fields[at + 1] ?? ''));
  }

  /** Differs after the index has been written. */
  async indexStamp(): Promise<string> {
    this.indexFile ??= (await git(this.root, ['rev-parse', '--git-path', 'index'])).toString().trim();
    const stats = tryLstat(resolve(this.root, this.indexFile));
    return `${String(stats?.ino)} ${String(stats?.ctimeMs)}`;
  }

  /** The bytes of objects, named by their id or as COMMIT:./PATH. Undefined for one that is missing. */
  async objects(names: string[]): Promise<(Buffer | undefined)[]> {
    const out = await git(this.root, ['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''));
    let at = 0;
    return names.map(() => {
      const start = out.indexOf('\n', at) + 1;
      const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n$/.exec(out.toString('latin1', at, start)) ?? [];
      at = size === undefined ? start : start + Number(size) + 1;
      return type === 'blob' ? out.subarray(start, at - 1) : undefined;
    });
  }

  private async list(args: string[]): Promise<string[]> {
    return (await git(this.root, [...args, '-z', '--', '.'])).toString().split('\0').slice(0, -1);
  }
}
