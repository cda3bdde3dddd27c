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
 * A file that a flag names, written when the run ends. Opening it changes no content, since bad usage may still be
 * found. It is held open, so that a link which the run puts in its place is never followed.
 */
export class OutputFile {
  private readonly target: string;
  private readonly folder: string;
  private file: number;
  private isStarted = false;

  /** Throws a `UsageError` if it cannot be written, or is a stored session or one of the run's other files. */
  constructor(
    private readonly flag: string,
    private readonly path: string,
    env: NodeJS.ProcessEnv,
    others: (string | undefined)[],
  ) {
    this.target = resolve(path);
    try {
      this.file = this.open(constants.O_WRONLY | constants.O_CREAT);
      this.folder = realpathSync(dirname(this.target));
      const own = fstatSync(this.file);
      if (own.isFile() && others.some((other) => other && isSame(own, statsOf(other))))
        throw new Error('another output of the run goes there');
      if (
        own.isFile() &&
        own.size > 0 &&
        isSame(statsOf(dirname(realpathSync(this.target))), statsOf(sessionsFolder(headwayHome(env))))
      )
        throw new Error('that would overwrite a stored session');
    } catch (error) {
      throw this.failure(error);
    }
  }

  /** Empties it when first called, so that a run which is killed cannot leave an earlier run's file as its own. */
  start(): void {
    if (this.isStarted) return;
    this.isStarted = true;
    try {
      this.empty();
    } catch {
      // Writing fails too, and says why.
    }
  }

  write(content: Buffer | string): void {
    try {
      if (fstatSync(this.file).isFile() && !isSame(fstatSync(this.file), statsOf(this.target))) this.renew();
      this.empty();
      writeFileSync(this.file, content);
      closeSync(this.file);
    } catch (error) {
      throw this.failure(error);
    }
  }

  private empty(): void {
    if (fstatSync(this.file).isFile()) ftruncateSync(this.file);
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
    return openSync(this.target, flags);
  }

  private failure(error: unknown): UsageError {
    return new UsageError(`Cannot write ${this.flag} ${this.path}: ${causeOf(error)}.`);
  }
}
