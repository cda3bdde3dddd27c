// A proof and a change in plain words, for every view. Commands and paths are as they came: the caller keeps them text.
import type { CheckRun, Level, Proof, TestCounts } from '../protocol/proof';
import type { FileStat, Result } from '../protocol/result';
import { clip, counted, spoken } from './words';

type Check = Proof['checks'][number];
/** Of a file that the result has no counts for, only the path is known. */
export type ChangedFile = Pick<FileStat, 'path'> & Partial<FileStat>;

const MAX_COMMAND = 60;

export const LEVEL_MEANINGS: Record<Level, string> = {
  proven: 'Every check passes, and one fails without the change.',
  passing: 'Every check passes, but nothing shows that they see a change.',
  doubtful: 'Every check passes, but there is a concern.',
  failing: 'A check fails, or a protected file has changed.',
  unchecked: 'No check ran on the final files.',
};

const verdict = ({ passed }: CheckRun): string => (passed ? 'passed' : 'failed');

function countWords({ passed, failed, skipped }: TestCounts): string {
  return [failed && `${failed} failed`, `${passed} passed`, skipped && `${skipped} skipped`]
    .filter(Boolean)
    .join(', ');
}

/** Counts alone would hide a command that fails after its tests pass, or passes though they fail. */
const contradicts = ({ passed, tests }: CheckRun): boolean => tests !== null && passed === tests.failed > 0;

/** One run of a check, such as `failed (6 failed, 70 passed)`. */
function runWords(run: CheckRun | null): string {
  if (!run) return 'not run';
  return run.tests ? `${verdict(run)} (${countWords(run.tests)})` : verdict(run);
}

/** How a check moved, such as `6 failed → 0, 70 passed → 77`. */
export function checkWords({ before, after }: Check): string {
  if (!after) return before ? `${runWords(before)} at the start, not run on the final files` : 'not run';
  if (!before) return runWords(after);
  const [was, now] = [before.tests, after.tests];
  if (!was || !now || contradicts(before) || contradicts(after))
    return runWords(before) === runWords(after)
      ? runWords(after)
      : `${runWords(before)} → ${runWords(after)}`;
  return (['failed', 'passed', 'skipped'] as const)
    .flatMap((kind) => {
      if (was[kind] !== now[kind]) return `${was[kind]} ${kind} → ${now[kind]}`;
      return kind === 'passed' || (kind === 'failed' && now.failed > 0) ? `${now[kind]} ${kind}` : [];
    })
    .join(', ');
}

/** Such as `no test changed`. Empty where the proof does not say. */
export function changedWords({ changed }: Proof): string {
  if (!changed) return '';
  const { tests, recipes } = changed;
  const inTests = tests.length > 0 ? `${counted(tests.length, 'test file')} changed` : 'no test changed';
  return recipes.length > 0 ? `${inTests}, ${counted(recipes.length, 'recipe')} changed` : inTests;
}

/** On one line, such as `proven: pytest 6 failed → 0, 70 passed → 77, no test changed`. */
export function proofLine(proof: Proof): string {
  const { level, checks } = proof;
  if (checks.length === 0) return `${level}: no check was declared`;
  const moves = checks.map(
    (check) => `${clip(check.command.trim().replace(/\s+/g, ' '), MAX_COMMAND)} ${checkWords(check)}`,
  );
  return `${level}: ${[...moves, changedWords(proof)].filter(Boolean).join(checks.length > 1 ? '; ' : ', ')}`;
}

/** False for a question that was answered with no check and no change. */
export const saysSomething = (proof: Proof, files: readonly unknown[]): boolean =>
  proof.checks.length > 0 || files.length > 0;

export const concernKinds = ({ concerns }: Proof): string[] => [...new Set(concerns.map(({ kind }) => kind))];

/** Each concern, then each note, once. */
export function remarksOf({ concerns, notes }: Proof): { kind: 'concern' | 'note'; text: string }[] {
  const doubts = new Set(concerns.map(({ message }) => message));
  return [...new Set([...doubts, ...notes])].map((text) => ({
    kind: doubts.has(text) ? 'concern' : 'note',
    text,
  }));
}

/** A result's reason without the concerns and notes that it quotes, for a view that lists them itself. May be empty. */
export function reasonBeside({ reason, proof }: Pick<Result, 'reason' | 'proof'>): string {
  return (proof ? remarksOf(proof) : [])
    .reduce((rest, { text }) => rest.replace(new RegExp(`(^|(?<=[.!?]) )${literally(text)}`), ''), reason)
    .trim();
}

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function changedFilesOf(result: Pick<Result, 'diffstat' | 'files_changed'>): ChangedFile[] {
  const stats = new Map(result.diffstat?.map((stat) => [stat.path, stat]));
  return result.files_changed.map((path) => stats.get(path) ?? { path });
}

/** Such as `src/a.js +3 -1`, `b.js +9 (new)` or `logo.png (deleted, binary)`. */
export function fileWords({ path, status, lines, uncounted }: ChangedFile): string {
  const marks = [
    status === 'added' && 'new',
    status === 'deleted' && 'deleted',
    uncounted && (uncounted === 'binary' ? uncounted : `not counted: ${spoken(uncounted)}`),
  ].filter(Boolean);
  return [
    path,
    lines && status !== 'deleted' && `+${lines.added}`,
    lines && status !== 'added' && `-${lines.removed}`,
    marks.length > 0 && `(${marks.join(', ')})`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Such as `2 files changed, +12 -1`. */
export function totalWords(files: ChangedFile[]): string {
  const counts = files.flatMap(({ lines }) => lines ?? []);
  const sum = (side: 'added' | 'removed'): number => counts.reduce((all, lines) => all + lines[side], 0);
  const head = `${counted(files.length, 'file')} changed`;
  if (counts.length === 0) return head;
  const rest = counts.length < files.length ? ` in ${counts.length} of them` : '';
  return `${head}, +${sum('added')} -${sum('removed')}${rest}`;
}
