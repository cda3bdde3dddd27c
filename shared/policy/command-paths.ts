import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { tryLocate } from './path-pattern';
import { HARMLESS, pathsReadBy } from './readers';
import type { Part, Run } from './script';
import { expand, from, programOf, type Arg } from './words';

const MAX_FOLDERS = 16;
const STREAMS = /^\/dev\/(null|stdin|stdout|stderr|fd\/[012])$/;

export interface Paths {
  /** Absolute, but not tidied. */
  paths: string[];
  /** False if only running the command would tell the rest. */
  complete: boolean;
}

/** Where the paths of a command lead. Any `cd` may fail or be skipped, so each is judged from every folder so far. */
export class CommandPaths {
  private folders: string[];
  private lost: boolean;

  constructor(
    private readonly root: string,
    parts: Part[],
  ) {
    this.folders = [root];
    this.lost = parts.some((part) => part.repeats && changesFolder(part));
  }

  /** To be called for each part in turn, once it is judged. */
  pass(part: Part): void {
    if (!changesFolder(part)) return;
    const [, target, ...extra] = part.args;
    if (target?.kind !== 'fixed' || /^[-+]/.test(target.value) || extra.length > 0) {
      this.lost = true;
      return;
    }
    // The shell takes `link/..` by its spelling, the system by where it leads.
    const reached = this.folders.flatMap((folder) => {
      const spelt = resolve(folder, target.value);
      return [spelt, tryLocate(folder, target.value)?.absolute ?? spelt];
    });
    const folders = [...new Set([...this.folders, ...reached])];
    this.lost ||= folders.length > MAX_FOLDERS;
    this.folders = folders.slice(0, MAX_FOLDERS);
  }

  of(target: Arg): Paths {
    return this.gather((folder) => expand(target, folder));
  }

  /** Complete only for a command that is known only to read. */
  readBy({ args: [name, ...args] }: Run): Paths {
    if (!name || HARMLESS.includes(name.value)) return { paths: [], complete: true };
    const program = programOf(name.value);
    // Only printf's format matters.
    const used = program === 'printf' ? args.slice(0, 1) : args;
    const { paths, complete } = this.gather((folder) =>
      pathsReadBy([program, ...used.flatMap((arg) => expand(arg, folder) ?? [arg.value])]),
    );
    const known = used.every((arg) => this.folders.every((folder) => expand(arg, folder)));
    const steered = program === 'git' && this.folders.some((folder) => this.inBareRepository(folder));
    const astray = program === 'cd' && (args.length !== 1 || args[0]?.value.startsWith('-') === true);
    return { paths, complete: complete && known && program === name.value && !steered && !astray };
  }

  private gather(namesIn: (folder: string) => string[] | undefined): Paths {
    const found = this.folders.map((folder) => ({ folder, names: namesIn(folder) }));
    const paths = found.flatMap(({ folder, names = [] }) =>
      names.filter((name) => !STREAMS.test(name)).map((name) => from(folder, name)),
    );
    const complete = found.every(
      ({ names }) => names && (!this.lost || names.every((name) => isAbsolute(name))),
    );
    return { paths: [...new Set(paths)], complete };
  }

  /** Plain files can make up a repository, whose settings git would obey by running programs. */
  private inBareRepository(folder: string): boolean {
    if (existsSync(join(folder, 'HEAD'))) return true;
    return folder.length > this.root.length && this.inBareRepository(dirname(folder));
  }
}

function changesFolder(part: Part): part is Run {
  return part.kind === 'run' && ['cd', 'pushd', 'popd'].includes(part.args[0]?.value ?? '');
}
