// Which of a run's attempts is worth keeping.
import { Level, type Proof } from '../protocol/proof';
import type { Attempt } from '../protocol/result';

type Standing = Pick<Attempt, 'level' | 'failing_tests' | 'dodged'>;

/** `isDodge` is what the prover found. It looks only at checks that pass, so the counts speak for the others. */
export function standingOf({ level, checks }: Proof, isDodge: boolean): Standing {
  const failing = checks.flatMap(({ before, after }) => (after?.passed === false ? { before, after } : []));
  const runsFewer = failing.some(({ before, after }) => {
    if (!before?.tests?.failed) return false;
    const { passed = 0, failed = 0 } = after.tests ?? {};
    return passed + failed < before.tests.passed + before.tests.failed;
  });
  const isCounted = level !== 'unchecked' && failing.every(({ after }) => after.tests);
  const failed = failing.reduce((sum, { after }) => sum + (after.tests?.failed ?? 0), 0);
  return { level, failing_tests: isCounted ? failed : null, dodged: isDodge || runsFewer };
}

/** Lower is better. */
const rankOf = ({ subtype, dodged, level, failing_tests }: Attempt): number[] => [
  Number(subtype !== 'success'),
  Number(dodged),
  Level.options.indexOf(level),
  failing_tests ?? Number.MAX_SAFE_INTEGER,
];

/** Of equals the latest, whose files are there already. */
export function bestOf<Each extends Attempt>(attempts: readonly Each[]): Each | undefined {
  const compare = (a: Attempt, b: Attempt): number => {
    const theirs = rankOf(b);
    return rankOf(a).reduce((order, value, index) => order || value - (theirs[index] ?? 0), 0);
  };
  return attempts.toReversed().sort(compare)[0];
}
