import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { tryLocate } from '../workspace/path-pattern';
import { staysInside } from './links';
import { HARMLESS } from './readers';
import { readingOf } from './reading';
import type { Part, Run } from './script';
import { expand, from, programOf, type Arg } from './words';

const MAX_FOLDERS = 16;
const MAX_EXPANSIONS = 50;
const STREAMS = /^\/dev\/(null|stdin|stdout|stderr|fd\/[012])$/;

interface Paths {
  paths: string[];
  /** False if only running the command would tell the rest. */
  complete: boolean;
}

/** Where the paths of a command lead. Any `cd` may fail or be skipped, so each is judged from every folder so far. */
export class CommandPaths {
  private folders: string[];
  private lost: boolean;
  private expansions = 0;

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
    const target = targetOf(part.args.slice(1));
    if (target === undefined) {
      this.lost = true;
      return;
    }
    // The shell takes `link/..` by its spelling, the system by where it leads.
    const reached = this.folders.flatMap((folder) => {
      const spelt = resolve(folder, target);
      return [spelt, tryLocate(folder, target)?.absolute ?? spelt];
    });
    const folders = [...new Set([...this.folders, ...reached])];
    this.lost ||= folders.length > MAX_FOLDERS;
    this.folders = folders.slice(0, MAX_FOLDERS);
  }

  of(target: Arg): Paths {
    return this.gather((folder) => {
      const paths = this.expand(target, folder);
      return { paths: paths ?? [], complete: paths !== undefined };
    });
  }

  named(path: string): Paths {
    return this.of({ text: path, value: path, kind: 'fixed' });
  }

  /** Complete only for a command that is known only to read. */
  readBy({ args: [name, ...args] }: Run): Paths {
    if (!name || HARMLESS.includes(name.value)) return { paths: [], complete: true };
    const program = programOf(name.value);
    // Only printf's format matters.
    const used = program === 'printf' ? args.slice(0, 1) : args;
    const { paths, complete } = this.gather((folder) => {
      const words = used.map((arg) => this.expand(arg, folder));
      const reading = readingOf([program, ...used.flatMap((arg, index) => words[index] ?? arg.value)]);
      const start = reading.folder === undefined ? folder : tryLocate(folder, reading.folder)?.absolute;
      const steered = program === 'git' && (start === undefined || this.inBareRepository(start));
      const searched = reading.searched?.map((path) => from(folder, path)) ?? [];
      const known = reading.onlyReads && words.every(Boolean) && !steered;
      return { paths: reading.paths, complete: known && staysInside(this.root, searched) };
    });
    const astray = program === 'cd' && targetOf(args) === undefined;
    return { paths, complete: complete && program === name.value && !astray };
  }

  private gather(namesIn: (folder: string) => Paths): Paths {
    const all = new Set<string>();
    let complete = true;
    for (const folder of this.folders) {
      const found = namesIn(folder);
      const names = found.paths.filter((name) => !STREAMS.test(name));
      for (const name of names) all.add(from(folder, name));
      complete &&= found.complete && (!this.lost || found.paths.every((name) => isAbsolute(name)));
    }
    return { paths: [...all], complete };
  }

  private expand(arg: Arg, folder: string): string[] | undefined {
    return arg.kind === 'glob' && ++this.expansions > MAX_EXPANSIONS ? undefined : expand(arg, folder);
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

/** The folder of a plain `cd FOLDER`. */
function targetOf([target, ...extra]: Arg[]): string | undefined {
  return target?.kind === 'fixed' && !/^[-+]/.test(target.value) && extra.length === 0
    ? target.value
    : undefined;
}
