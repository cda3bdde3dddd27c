// How a git working tree differs from a commit. All is asked of a copy of the index, so the repository stays as it is.
import { cpSync, existsSync, mkdtempSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FILE_MODE, kindOf, UNKNOWN_CONTENT } from '../protocol/changes';
import { messageOf, UsageError } from '../protocol/errors';
import type { FileChange } from '../protocol/outcome';
import type { Contents } from './contents';
import { tryLstat } from './files';
import { git, SUBMODULE_MODE } from './git';
import { stateIn } from './path-state';

/** Writing the copy must start no hook and leave nothing in the repository. */
const ON_A_COPY = [
  'core.hooksPath=/dev/null',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
].flatMap((setting) => ['-c', setting]);
const EXECUTABLE = 0o111;

export interface TreeChanges {
  /** Sorted. `before` names what a checkout would give, with its line ends and filters. */
  changes: FileChange[];
  /** What differs, but cannot be taken back: other repositories, and names that are not UTF-8. */
  unread: string[];
}

const line = async (root: string, ...args: string[]): Promise<string> =>
  (await git(root, args)).toString().trim();
const tryLine = (root: string, ...args: string[]): Promise<string | undefined> =>
  line(root, ...args).catch(() => undefined);

/** The commit that HEAD shares with `ref`. Undefined before the first commit. Throws a `UsageError`. */
export async function mergeBase(root: string, ref: string): Promise<string | undefined> {
  const answer = await line(root, 'rev-parse', '--is-inside-work-tree').catch(messageOf);
  if (answer !== 'true') {
    const why = /fatal: (.*)/.exec(answer)?.[1] ?? (answer === 'false' ? 'it has no working tree' : answer);
    throw new UsageError(`${root} must be in a git repository: ${why}`);
  }
  const commitOf = (name: string): Promise<string | undefined> =>
    tryLine(root, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  const [head, other] = await Promise.all([commitOf('HEAD'), /^[-^]/.test(ref) ? undefined : commitOf(ref)]);
  if (!head && ref === 'HEAD') return undefined;
  const base = head && other && (await tryLine(root, 'merge-base', head, other));
  if (base) return base;
  const fault = other ? `HEAD shares no commit with ${ref}.` : `Git knows no commit ${JSON.stringify(ref)}.`;
  if ((await tryLine(root, 'rev-parse', '--is-shallow-repository')) !== 'true') throw new UsageError(fault);
  throw new UsageError(
    `${fault} This clone is shallow: fetch the rest with ` +
      "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` for actions/checkout.",
  );
}

/** How many tracked files of the repository differ from `base` outside `root`. */
export async function changedOutside(root: string, base: string): Promise<number> {
  const prefix = await line(root, 'rev-parse', '--show-prefix');
  if (!prefix) return 0;
  const args = ['diff-index', '--numstat', '-z', base, '--', ':/', `:(top,literal,exclude)${prefix}`];
  return (await git(root, args)).toString().split('\0').length - 1;
}

/** The files in `root`, untracked ones included, that differ from `base`. What they held goes into `contents`. */
export async function changesSince(
  root: string,
  base: string | undefined,
  contents: Contents,
): Promise<TreeChanges> {
  const scratch = mkdtempSync(join(tmpdir(), 'headway-base-'));
  try {
    return await compare(root, base, contents, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function compare(
  root: string,
  base: string | undefined,
  contents: Contents,
  scratch: string,
): Promise<TreeChanges> {
  const index = join(scratch, 'index');
  const ask = async (args: string[], paths: string[] = []): Promise<string[]> => {
    const out = await git(root, [...ON_A_COPY, ...args], paths.map((path) => `${path}\0`).join(''), index);
    return out.toString().split('\0').slice(0, -1);
  };
  const entries = async (): Promise<{ tag: string; mode: string; hash: string; path: string }[]> =>
    (await ask(['ls-files', '--stage', '-v', '-z'])).map((record) => {
      const [, tag = '', mode = '', hash = '', path = ''] = /^(.) (\d+) (\w+) \d\t(.*)$/s.exec(record) ?? [];
      return { tag, mode, hash, path };
    });
  const exists = (path: string): boolean => tryLstat(join(root, path)) !== undefined;

  // With its time, by which git knows the entries that it must not trust.
  const own = resolve(root, await line(root, 'rev-parse', '--git-path', 'index'));
  if (existsSync(own)) cpSync(own, index, { preserveTimestamps: true });
  const staged = await entries();
  await ask(base ? ['read-tree', '--reset', '--no-recurse-submodules', base] : ['read-tree', '--empty']);
  const committed = await entries();
  const hidden = committed.filter(({ tag, path }) => tag !== 'H' && exists(path)).map(({ path }) => path);
  for (const flag of hidden.length > 0 ? ['--no-assume-unchanged', '--no-skip-worktree'] : [])
    await ask(['update-index', flag, '-z', '--stdin'], hidden);
  await ask(['update-index', '-q', '--ignore-submodules', '--refresh']);

  const sparse = new Set(
    staged.filter(({ tag, path }) => /s/i.test(tag) && !exists(path)).map(({ path }) => path),
  );
  const differing = new Map<string, { was: number; is: number }>();
  const listing = await ask(['diff-files', '--raw', '-z', '--relative', '--ignore-submodules']);
  for (let at = 0; at < listing.length; at += 2) {
    const [was = '', is = ''] = (listing[at] ?? '').slice(1).split(' ');
    const path = listing[at + 1] ?? '';
    if (was !== SUBMODULE_MODE && !sparse.has(path))
      differing.set(path, { was: parseInt(was, 8), is: parseInt(is, 8) });
  }
  // A filter that fails leaves its file out, and the content counts as lost.
  const olds = join(scratch, 'old');
  await ask(['checkout-index', `--prefix=${olds}/`, '-z', '--stdin'], [...differing.keys()]).catch(() => []);
  const oldRoot = join(olds, await line(root, 'rev-parse', '--show-prefix'));

  const known = new Set(committed.map(({ path }) => path));
  const others = await ask(['ls-files', '-z', '--others', '--exclude-standard']);
  const added = [...others, ...staged.map(({ path }) => path)].map((path) => path.replace(/\/$/, ''));
  const result: TreeChanges = { changes: [], unread: [] };
  for (const path of new Set([...differing.keys(), ...added.filter((path) => !known.has(path))])) {
    const { hash: after, mode } = stateIn(root, path);
    const modes = differing.get(path);
    const before = modes ? keepOld(join(oldRoot, path), contents) : null;
    const before_mode = modes && modeBefore(modes, mode);
    if (after === null && path.includes('\uFFFD')) result.unread.push(path);
    else if (before === null && after === null) result.unread.push(...(exists(`${path}/.git`) ? [path] : []));
    else if (before !== after || before_mode !== mode)
      result.changes.push({ path, before, before_mode, after, after_mode: mode || undefined });
  }

  for (const { path, hash } of committed.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    const now = staged.find((entry) => entry.path === path);
    if (!exists(`${path}/.git`) && now?.hash === hash) continue;
    const inner = exists(`${path}/.git`)
      ? await changesSince(join(root, path), hash, contents).catch(() => undefined)
      : undefined;
    result.changes.push(
      ...(inner?.changes ?? []).map((change) => ({ ...change, path: `${path}/${change.path}` })),
    );
    result.unread.push(...(inner?.unread.map((name) => `${path}/${name}`) ?? [path]));
  }
  result.changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  return result;
}

function keepOld(file: string, contents: Contents): string {
  const stats = tryLstat(file);
  if (!stats) return UNKNOWN_CONTENT;
  return contents.keep(stats.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file));
}

/** Git knows only whether a file is executable, so its other permissions are taken to be as they are now. */
function modeBefore({ was, is }: { was: number; is: number }, now: number): number {
  if (was === is) return now;
  if (kindOf(was) !== FILE_MODE || kindOf(now) !== FILE_MODE) return was;
  return was & EXECUTABLE ? now | ((now >> 2) & EXECUTABLE) : now & ~EXECUTABLE;
}
