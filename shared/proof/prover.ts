// The level of proof that the checks give, and what follows from it for an answer.
import type { FileChange } from '../protocol/outcome';
import { type Concern, Level, type Proof } from '../protocol/proof';
import type { Assessment, PassingCheck } from './assess';
import type { CheckOptions, Checks, Reading } from './checks';
import type { Part, PartOptions } from './parts';
import type { Answer, Objection, Verifier } from './verifiers';

/** What came of doing something with part of the change taken back. */
export interface Trial<Value> {
  /** Unset if it could not be done safely, or was cut short. */
  value?: Value;
  /** Whether the files were swapped at all. */
  began?: boolean;
  /** For the person, if they are the reason that there is no value. */
  why?: string;
}

export interface ProverOptions
  extends Pick<CheckOptions, 'config' | 'workspace' | 'baseline'>, Pick<PartOptions, 'earlierContent'> {
  checks: Checks;
  required: Level | undefined;
  changes: () => FileChange[];
  /** Whether protected files differ. */
  isTampered: () => boolean | Promise<boolean>;
  experiment: (parts: Part[]) => Promise<Trial<Reading[]>>;
  /** How a model without our tools gives up. It ends a sentence. */
  wayOut?: string;
}

interface Verdict extends Assessment, Pick<Proof, 'changed'> {
  /** The work that it holds for. */
  fingerprint: string;
  changes: string;
}

const UNDO_OR_EXPLAIN = 'Undo that and fix the cause, or say in your answer why it is right.';
const UNDO = 'Undo that and fix the cause. If that cannot be done,';

/** List it after the checks and the protected files, whose results it weighs. */
export class Prover implements Verifier {
  readonly name = 'proof';
  private latest: Verdict | undefined;
  private isTampered = false;

  constructor(private readonly options: ProverOptions) {}

  appliesTo(answer: Answer): boolean {
    return this.options.checks.appliesTo(answer);
  }

  async verify(): Promise<Objection[]> {
    const { checks, required, isTampered, wayOut = 'call report_blocker' } = this.options;
    this.isTampered = await isTampered();
    if (this.isTampered || checks.results().some(({ passed }) => !passed)) return [];
    const failures = await this.assess();
    if (failures.length > 0) return failures;
    const { level, concerns } = this.proof();
    const falls = required
      ? Level.options.indexOf(level) > Level.options.indexOf(required)
      : this.latest?.hidesFailures;
    if (concerns.length === 0 && falls)
      return [
        {
          what: 'The checks pass, but nothing shows that they see your change',
          advice: 'Add a test that fails without it.',
        },
      ];
    const weight = falls ? undefined : 'minor';
    const advice = falls ? `${UNDO} ${wayOut}.` : UNDO_OR_EXPLAIN;
    return concerns.map(({ message }) => ({
      what: message.slice(0, -1),
      advice,
      weight: required && !falls ? 'note' : weight,
    }));
  }

  /** Whether failing tests were dropped, or protected files changed. */
  get isDodge(): boolean {
    return this.isTampered || (this.proof().level === 'doubtful' && this.latest?.hidesFailures === true);
  }

  /** For the files as they are now. */
  proof(): Proof {
    const { checks, workspace } = this.options;
    const runs = checks.runs();
    const bare = { checks: runs, concerns: [], notes: [] };
    if (this.isTampered || runs.some(({ after }) => after?.passed === false))
      return { level: 'failing', ...bare };
    if (this.latest?.fingerprint !== workspace.fingerprint || runs.some(({ after }) => !after))
      return { level: 'unchecked', ...bare };
    const { notes, changed, seesChange } = this.latest;
    const concerns = [...this.latest.concerns, ...[...checks.flaky].map(flaky)];
    const level = concerns.length > 0 ? 'doubtful' : seesChange ? 'proven' : 'passing';
    return { level, checks: runs, concerns, notes, changed };
  }

  /** Answers with the checks that no longer pass once the experiments are over. */
  private async assess(): Promise<Objection[]> {
    const { checks, config, workspace, baseline, earlierContent } = this.options;
    const changes = this.options.changes();
    const passing = config.checks.flatMap((command): PassingCheck[] => {
      const after = checks.reading(command);
      return after ? [{ command, before: baseline.runs.get(command), after }] : [];
    });
    const key = JSON.stringify([changes, passing.map(({ after }) => after.tests)]);
    if (this.latest?.changes === key && this.latest.fingerprint === workspace.fingerprint) return [];
    this.latest = undefined;

    const [{ assess }, { partsOf, pathsOf }] = await Promise.all([import('./assess'), import('./parts')]);
    const { root } = workspace;
    const ranTests = passing.some(({ before }) => before?.tests?.passed);
    const parts = await partsOf(changes, {
      root,
      earlierContent,
      ranTests,
      checks: config.checks,
      globs: config.proof.tests,
    });
    const revision = workspace.revision;
    const tried: Part[] = [];
    const reasons = new Set<string>();
    const assessment = await assess(passing, parts, async (taken) => {
      const { value, began, why } = await this.options.experiment(taken);
      if (began) tried.push(...taken);
      if (why) reasons.add(why);
      return value;
    });
    assessment.notes.push(...reasons);
    // What the checks build or write must again come from the files as they are.
    const isStale = tried.some(({ kind }) => kind !== 'test') || workspace.revision > revision;
    const failures = isStale ? await checks.runAgain(config.checks, 'when it runs once more') : [];
    const named = (kind: Part['kind']): string[] =>
      pathsOf(parts.filter((part) => part.kind === kind || (kind === 'test' && part.inline)));
    const changed = { tests: named('test'), recipes: named('recipe') };
    this.latest = { ...assessment, changed, fingerprint: workspace.fingerprint, changes: key };
    return failures;
  }
}

function flaky(command: string): Concern {
  return { kind: 'flaky', paths: [], message: `\`${command}\` failed, then passed on the same files.` };
}
