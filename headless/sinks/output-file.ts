import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { sessionsFolder } from '../../shared/journal/format';
import { causeOf } from '../../shared/protocol/causes';
import { UsageError } from '../../shared/protocol/errors';

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

const isSame = (a?: Stats, b?: Stats): boolean => a !== undefined && a.ino === b?.ino && a.dev === b.dev;

/**
 * A file that a flag names. Opening it changes no content, since bad usage may still be
 * found. It is held open, so that a link which the run puts in its place is never followed.
 */
export class OutputFile {
  private readonly target: string;
  private readonly folder: string;
  private file: number;
  /** Why a piece could not be appended. Later ones are then dropped, since a gap would mislead. */
  failure: Error | undefined;

  /** Throws a `UsageError` if it cannot be written, or is a stored session or one of `taken`. */
  constructor(
    private readonly flag: string,
    private readonly path: string,
    env: NodeJS.ProcessEnv,
    taken: [why: string, path: string][],
  ) {
    this.target = resolve(path);
    try {
      this.file = this.open(constants.O_WRONLY | constants.O_CREAT);
      this.folder = realpathSync(dirname(this.target));
      const own = fstatSync(this.file);
      const [why] = (own.isFile() && taken.find(([, other]) => isSame(own, statsOf(other)))) || [];
      if (why) throw new Error(why);
      if (
        own.isFile() &&
        own.size > 0 &&
        isSame(statsOf(dirname(realpathSync(this.target))), statsOf(sessionsFolder(headwayHome(env))))
      )
        throw new Error('that would overwrite a stored session');
    } catch (error) {
      throw this.explained(error);
    }
  }

  empty(): void {
    try {
      if (fstatSync(this.file).isFile()) ftruncateSync(this.file);
    } catch (error) {
      this.failure = this.explained(error);
    }
  }

  append(piece: Buffer | string): void {
    try {
      if (!this.failure) writeFileSync(this.file, piece);
    } catch (error) {
      this.failure = this.explained(error);
    }
  }

  /** For a file that is written in one piece. */
  write(content: Buffer | string): void {
    this.empty();
    this.append(content);
    this.close(() => content);
  }

  /** Throws unless all is written. `whole` gives the content again, in case the run has taken the file away. */
  close(whole: () => Buffer | string): void {
    try {
      if (fstatSync(this.file).isFile() && !isSame(fstatSync(this.file), statsOf(this.target))) {
        this.renew();
        this.append(whole());
      }
      closeSync(this.file);
    } catch (error) {
      throw this.explained(error);
    }
    if (this.failure) throw this.failure;
  }

  /** The run removed or replaced it, as `git clean` does. */
  private renew(): void {
    mkdirSync(dirname(this.target), { recursive: true });
    if (realpathSync(dirname(this.target)) !== this.folder)
      throw new Error("a link has taken its folder's place");
    closeSync(this.file);
    rmSync(this.target, { force: true });
    this.file = this.open('wx');
  }

  private open(flags: string | number): number {
    mkdirSync(dirname(this.target), { recursive: true });
    // A journal quotes code and command output.
    return openSync(this.target, flags, this.flag === '--journal' ? 0o600 : 0o666);
  }

  private explained(error: unknown): UsageError {
    return new UsageError(`Cannot write ${this.flag} ${this.path}: ${causeOf(error)}.`);
  }
}
