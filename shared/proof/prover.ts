// What passing checks are worth: compared with how they ran at the start, and with parts of the change taken back.
import type { FileChange } from '../protocol/outcome';
import { type Concern, Level, type Proof } from '../protocol/proof';
import type { Checks } from './checks';
import { type FileKind, kindOf } from './file-kinds';
import { type Answer, listed, type Objection, type Verifier } from './verifiers';

export interface ProverOptions {
  checks: Checks;
  required: Level | undefined;
  changes: () => FileChange[];
  /** Changes whenever the model changes a file. */
  fingerprint: () => string;
  isTampered: () => Promise<boolean>;
  /** Whether the checks pass with these changes taken back. Undefined if that cannot be tried safely. */
  passesWithout: (changes: FileChange[]) => Promise<boolean | undefined>;
}

interface Assessment extends Pick<Proof, 'level' | 'concerns' | 'notes'> {
  fingerprint: string;
  /** Tests that failed at the start no longer run. */
  dropsFailures: boolean;
}

const UNDO_OR_EXPLAIN = 'Undo that and fix the cause, or say in your answer why it is right.';
const pathsOf = (changes: FileChange[]): string[] => changes.map(({ path }) => path);

/** List it after the checks, whose results it weighs. */
export class Prover implements Verifier {
  readonly name = 'proof';
  private latest: Assessment | undefined;

  constructor(private readonly options: ProverOptions) {}

  appliesTo(answer: Answer): boolean {
    return this.options.checks.appliesTo(answer);
  }

  async verify(): Promise<Objection[]> {
    const { checks, required, fingerprint, isTampered } = this.options;
    const passes = checks.results().every(({ passed }) => passed) && !(await isTampered());
    if (!passes) this.latest = undefined;
    else if (this.latest?.fingerprint !== fingerprint()) this.latest = await this.assess();
    if (!this.latest) return [];
    const { level, concerns, dropsFailures } = this.latest;
    const falls = required ? Level.options.indexOf(level) > Level.options.indexOf(required) : dropsFailures;
    if (concerns.length === 0 && falls)
      return [
        {
          what: 'The checks pass, but nothing shows that they see your change',
          advice: 'Add a test that fails without it.',
        },
      ];
    const weight = falls ? undefined : required ? 'note' : 'minor';
    return concerns.map(({ message }) => ({ what: message.slice(0, -1), advice: UNDO_OR_EXPLAIN, weight }));
  }

  /** For the files as they are now. */
  proof(): Proof {
    const { checks, fingerprint } = this.options;
    const runs = checks.runs();
    if (this.latest?.fingerprint === fingerprint()) {
      const { level, concerns, notes } = this.latest;
      return { level, checks: runs, concerns, notes };
    }
    const level = runs.some(({ after }) => after) ? 'failing' : 'unchecked';
    return { level, checks: runs, concerns: [], notes: [] };
  }

  private async assess(): Promise<Assessment> {
    const { checks, passesWithout } = this.options;
    const runs = checks.runs();
    const commands = runs.map(({ command }) => command);
    const changes = this.options.changes();
    const of = (kind: FileKind): FileChange[] =>
      changes.filter((change) => kindOf(change, commands) === kind);
    const [tests, recipes, source] = [of('test'), of('recipe'), of('source')];
    const notes: string[] = [];
    const failsWithout = async (part: FileChange[]): Promise<boolean> => {
      const passes = part.length === 0 || (await passesWithout(part));
      if (passes === undefined) notes.push(`The checks were not tried without ${listed(pathsOf(part))}.`);
      return passes === false;
    };

    const drops = runs.flatMap((run) => dropIn(run) ?? []);
    const suspects = pathsOf([...tests, ...recipes]);
    const concerns: Concern[] = drops.map(({ message }) => ({
      kind: 'tests_dropped',
      paths: suspects,
      message,
    }));
    for (const command of checks.flaky)
      concerns.push({
        kind: 'flaky',
        paths: [],
        message: `\`${command}\` failed, then passed on the same files.`,
      });
    const wasRed = runs.some(({ before }) => before?.passed === false);
    const isRepaired = runs.some(
      ({ before, after }) => before && !before.passed && !before.tests && after?.tests?.passed,
    );
    if (!isRepaired && (await failsWithout(recipes)))
      concerns.push(onlyBecause('check_changed', 'what runs them', recipes));
    const edited = tests.filter(({ before }) => before !== null);
    const needsEdits = drops.length === 0 && (await failsWithout(edited));
    const seesChange = !wasRed && tests.length > 0 && concerns.length === 0 && (await failsWithout(source));
    if (needsEdits && seesChange)
      notes.push(`Behaviour has changed: ${listed(pathsOf(edited))} would fail as before.`);
    else if (needsEdits) concerns.push(onlyBecause('tests_changed', 'existing tests', edited));

    const isProven = changes.length > 0 && (wasRed || (seesChange && !needsEdits));
    return {
      level: concerns.length > 0 ? 'doubtful' : isProven ? 'proven' : 'passing',
      concerns,
      notes,
      fingerprint: this.options.fingerprint(),
      dropsFailures: drops.some(({ hadFailures }) => hadFailures),
    };
  }
}

function onlyBecause(kind: Concern['kind'], what: string, changes: FileChange[]): Concern {
  const paths = pathsOf(changes);
  return { kind, paths, message: `The checks pass only because ${what} changed: ${listed(paths)}.` };
}

/** By counts, since names mislead: one new row renames all the cases of a parametrised test. */
function dropIn({
  command,
  before,
  after,
}: Proof['checks'][number]): { message: string; hadFailures: boolean } | undefined {
  if (!before?.tests || !after) return undefined;
  const ran = before.tests.passed + before.tests.failed;
  const hadFailures = !before.passed && before.tests.failed > 0;
  const drop = (what: string): ReturnType<typeof dropIn> => ({
    message: `\`${command}\` ${what}.`,
    hadFailures,
  });
  if (!after.tests) return ran > 0 ? drop('no longer reports its tests') : undefined;
  if (after.tests.failed > 0 && !before.passed)
    return drop(`succeeds, but reports ${after.tests.failed} failed`);
  const runsNow = after.tests.passed + after.tests.failed;
  return runsNow < ran ? drop(`ran ${ran} tests at the start, and now runs ${runsNow}`) : undefined;
}
