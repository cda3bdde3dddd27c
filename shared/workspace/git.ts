import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Contents, isBlobId } from './contents';

const GIT_TIMEOUT_MS = 60_000;
const MAX_GIT_OUTPUT_BYTES = 256 * 1024 * 1024;
/** Git gets no secret, and no GIT_DIR that would point it elsewhere. */
const INHERITED = /^(PATH|HOME|USERPROFILE|XDG_CONFIG_HOME|SYSTEMROOT)$/i;
const SUBMODULE_MODE = '160000';
const LFS_POINTER = 'version https://git-lfs';
const STATUS = 'status --porcelain=v2 -z --branch --no-ahead-behind --no-renames -unormal --ignored=matching';

function git(cwd: string, args: string[]): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0' };
  const options = { cwd, env, timeout: GIT_TIMEOUT_MS, maxBuffer: MAX_GIT_OUTPUT_BYTES, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(
      'git',
      ['-c', 'core.fsmonitor=false', ...args],
      { ...options, encoding: 'buffer' },
      (error, out) => {
        if (error) reject(new Error(error.message));
        else resolve(out);
      },
    );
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
  if (!isBlobId(hash)) return undefined;
  const kept = new Contents(store).get(hash);
  if (kept) return kept;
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

/** Where to look for changes. Paths are relative to the workspace. */
export interface Survey {
  /** Each with the hash that it had if it was never listed before; null for a file that was not there. */
  files: Map<string, string | null>;
  /** Folders in which every file is to be listed. */
  folders: string[];
  ignored: Set<string>;
  /** Submodules that git has stopped answering for. */
  lost: string[];
}

/** Asks git which files may have changed, so that a large tree need not be walked. Writes nothing. */
export class Repository {
  private readonly submodules = new Map<string, Repository>();

  /** `prefix` leads from the repository's top to `cwd`, and `place` from the workspace to `cwd`. */
  private constructor(
    private readonly cwd: string,
    private readonly prefix: string,
    private readonly place: string,
    private head?: string,
  ) {}

  static async open(root: string): Promise<Repository> {
    const prefix = await git(root, ['rev-parse', '--show-prefix']);
    return new Repository(root, prefix.toString().replace(/\n$/, ''), '');
  }

  /** Adds what differs from the commit, and what moved with it. Throws where git cannot tell. */
  async survey(survey: Survey): Promise<void> {
    const records = await this.ask([...STATUS.split(' '), '--ignore-submodules=none']);
    const head = records.find((record) => record.startsWith('# branch.oid '))?.split(' ')[2] ?? '';
    if (!isBlobId(head)) throw new Error('There is no SHA-1 commit to compare with.');
    if (this.head !== undefined && this.head !== head) {
      const moved = await this.ask(['diff-tree', '-r', '-z', '--no-renames', this.head, head]);
      for (let index = 0; index + 1 < moved.length; index += 2) {
        const [mode, , hash] = (moved[index] ?? '').slice(1).split(' ');
        this.add(survey, moved[index + 1] ?? '', mode, hash);
      }
    }
    this.head = head;
    for (const record of records) this.read(survey, record);
    for (const submodule of this.submodules.values()) {
      await submodule.survey(survey).catch(() => {
        const folder = submodule.place.slice(0, -1);
        survey.folders.push(folder);
        survey.lost.push(folder);
      });
    }
  }

  private async ask(args: string[]): Promise<string[]> {
    return (await git(this.cwd, [...args, '--', '.'])).toString().split('\0');
  }

  /** One record of `git status --porcelain=v2`. Tracked files come before the others. */
  private read(survey: Survey, record: string): void {
    const fields = record.split(' ');
    const rest = (index: number): string => fields.slice(index).join(' ');
    if (fields[0] === '1') this.add(survey, rest(8), fields[3], fields[6], fields[5]);
    else if (fields[0] === 'u') this.add(survey, rest(10), fields[4], fields[8]);
    else if (fields[0] === '?' || fields[0] === '!') {
      if (rest(1).length <= this.prefix.length) throw new Error('Git does not track this folder.');
      const path = this.local(rest(1).replace(/\/$/, ''));
      if (fields[0] === '!') survey.ignored.add(path);
      else if (record.endsWith('/')) survey.folders.push(path);
      else this.add(survey, rest(1));
    }
  }

  private add(survey: Survey, gitPath: string, oldMode = '', oldHash = '', newMode = ''): void {
    const path = this.local(gitPath);
    if (oldMode === SUBMODULE_MODE) {
      const cwd = join(this.cwd, gitPath.slice(this.prefix.length));
      if (!this.submodules.has(path)) this.submodules.set(path, new Repository(cwd, '', `${path}/`, oldHash));
    } else if (newMode === SUBMODULE_MODE) survey.folders.push(path);
    else if (!survey.files.has(path)) survey.files.set(path, /^0*$/.test(oldHash) ? null : oldHash);
  }

  private local(gitPath: string): string {
    return this.place + gitPath.slice(this.prefix.length);
  }
}
