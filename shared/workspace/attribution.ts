// Who made a change. No system says which process wrote a file, so this goes by what was under way.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { touchesFile } from '../protocol/changes';
import type { Actor, FileChange } from '../protocol/outcome';

/** Something that may change files. */
export interface Work {
  actor: Exclude<Actor, 'unknown'>;
  /** The one file that it writes, as an absolute path with links resolved. */
  file?: string;
  /** The files and folders that it is known to write, likewise. With neither, it is a program and may write any. */
  paths?: string[];
  /** For a save of one file: the texts that it may have written, the likeliest first. */
  texts?: () => string[];
  command?: string;
  callId?: string;
  /** Is given the changes that are put down to it. */
  onChanges?: (changes: FileChange[]) => void;
}

export interface Scene {
  /** Oldest first, each with the paths that it writes as the record names them. */
  works: Map<Work, string[] | undefined>;
  /** A command that outlived its call may be writing. */
  hasJobs: boolean;
  /** A person is at work in the same folder. */
  isWatched: boolean;
  /** Whether the run has changed this file before. */
  isRunsFile: (path: string) => boolean;
}

const WORD = /[^\s'"`;|&<>()=,:]+/g;
/** Programs that change all that is in a folder which they are given. */
const TAKES_FOLDERS = /\b(rm|rmdir|mv|cp|mkdir|chmod)\s/;
const MOVES = /\b(mv|rename|move|rsync)\b/i;

export const mayMove = ({ command = '' }: Work): boolean => MOVES.test(command);

/** Gives each change its actor, and answers with the work that it belongs to. */
export function attributor({
  works,
  hasJobs,
  isWatched,
  isRunsFile,
}: Scene): (change: FileChange) => Work | undefined {
  const claims = [...works].filter(([, paths]) => paths).reverse();
  const programs = [...works].flatMap(([work, paths]) => (paths ? [] : work));
  const program = programs.find(({ actor }) => actor === 'model') ?? programs[0];
  const during = program?.actor ?? (hasJobs ? 'model' : undefined);
  const isAlone = programs.every(({ actor }) => actor === during) && (!hasJobs || during === 'model');
  const namers = isWatched ? programs.map(({ command, file }) => namesIn(command ?? file)) : [];

  return (change) => {
    const { path } = change;
    const covers = (own: string): boolean =>
      `${path}/`.startsWith(`${own}/`) || (!touchesFile(change) && own.startsWith(`${path}/`));
    const [claimant] = claims.find(([, paths]) => paths?.some(covers)) ?? [];
    if (claimant || !during) {
      change.actor = claimant?.actor ?? (isWatched ? 'person' : 'unknown');
      return claimant;
    }
    // Beside a person, it takes more than good timing: the command names the file, or a formatter goes over the run's own.
    const isLikely =
      !isWatched || namers.some((names) => names(change)) || (during !== 'model' && isRunsFile(path));
    Object.assign(change, isAlone && isLikely ? { actor: during } : { actor: 'unknown', during });
    return program;
  };
}

function namesIn(command = ''): (change: FileChange) => boolean {
  const words = (command.match(WORD) ?? []).map((word) => word.split('/').filter(Boolean));
  const lastNames = words.flatMap((steps) => steps.at(-1) ?? []);
  const plain = new Set(lastNames);
  const anySteps = new Set(words.flat());
  // A lone star would fit whatever anyone wrote.
  const fitsGlob = picomatch(
    lastNames.filter((name) => name.includes('*') && /\w/.test(name)),
    { dot: true, nonegate: true },
  );
  const takesFolders = TAKES_FOLDERS.test(command);
  const isNamed = (path: string): boolean =>
    (takesFolders ? path.split('/') : [posix.basename(path)]).some(
      (name) => plain.has(name) || fitsGlob(name),
    );
  return (change) =>
    touchesFile(change)
      ? isNamed(change.path) || isNamed(change.moved_from ?? '')
      : isNamed(change.path) || anySteps.has(posix.basename(change.path));
}
