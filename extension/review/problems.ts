import { clip } from '../../shared/views/words';

const MAX_PROBLEMS = 10;
const MAX_MESSAGE_CHARACTERS = 300;

export interface Problem {
  path: string;
  /** From 1. */
  line: number;
  /** The text of that line, where it is known. */
  source?: string;
  isError: boolean;
  message: string;
}

/** Each old problem accounts for one that reads the same: first on the same line of code, then anywhere in its file. */
export function newProblems(before: Problem[], after: Problem[]): Problem[] {
  const keys = [
    ({ path, isError, message, source }: Problem) => JSON.stringify([path, isError, message, source]),
    ({ path, isError, message }: Problem) => JSON.stringify([path, isError, message]),
  ];
  let [old, fresh] = [before, after];
  for (const keyOf of keys) {
    const unmatched = new Map<string, Problem[]>();
    for (const problem of old)
      unmatched.set(keyOf(problem), [...(unmatched.get(keyOf(problem)) ?? []), problem]);
    fresh = fresh.filter((problem) => !unmatched.get(keyOf(problem))?.pop());
    old = [...unmatched.values()].flat();
  }
  return fresh;
}

/** What the model is told: errors first, one to a line. */
export function describeProblems(problems: Problem[]): string | undefined {
  if (problems.length === 0) return undefined;
  const lines = problems
    .toSorted((a, b) => Number(b.isError) - Number(a.isError) || a.line - b.line)
    .slice(0, MAX_PROBLEMS)
    .map(({ path, line, isError, message }) => {
      const text = clip(message.replace(/\s+/g, ' '), MAX_MESSAGE_CHARACTERS);
      return `${path}:${line}: ${isError ? '' : 'warning: '}${text}`;
    });
  const rest = problems.length - lines.length;
  return ['The editor reports new problems:', ...lines, ...(rest > 0 ? [`(${rest} more)`] : [])].join('\n');
}
