// What passing checks are worth: compared with how they ran at the start, and with parts of the change taken back.
import type { Concern, Proof } from '../protocol/proof';
import type { StartingRun } from './baseline';
import type { Reading } from './checks';
import { type Drop, dropInChange, dropInOutput, hadFailures, newlyNamed, ranTests } from './drops';
import { partsAdding, partsUsingRunner, SUPPRESSION } from './markers';
import { type Part, pathsOf } from './parts';
import { listed } from './verifiers';

export interface PassingCheck {
  command: string;
  before: StartingRun | undefined;
  after: Reading;
}

/** Runs each check with these parts taken back. Undefined if that cannot be done safely. */
export type Experiment = (parts: Part[]) => Promise<Reading[] | undefined>;

export interface Assessment extends Pick<Proof, 'concerns' | 'notes'> {
  /** Some check fails without the change, and nothing that could speak against that was left untried. */
  seesChange: boolean;
  /** Failing tests no longer run, or no longer fail the check. */
  hidesFailures: boolean;
}

const isRed = ({ before }: PassingCheck): boolean =>
  before !== undefined && (!before.passed || hadFailures(before));

/** No test ran at the start and now some pass, and not because what could not be loaded is now left out. */
async function isRepaired({ before, after }: PassingCheck, recipes: Part[]): Promise<boolean> {
  if (before?.passed !== false || ranTests(before) || !after.tests?.passed) return false;
  return recipes.length > 0 && (await newlyNamed(before, recipes)).length === 0;
}

/** Makes at most three experiments: the old tests and recipes, the old recipes alone, and the old source. */
export async function assess(
  checks: PassingCheck[],
  parts: Part[],
  experiment: Experiment,
): Promise<Assessment> {
  const of = (kind: Part['kind']): Part[] => parts.filter((part) => part.kind === kind);
  const [tests, source] = [of('test'), of('source')];
  const hadFailingTests = checks.some(({ before }) => before && hadFailures(before) && ranTests(before));
  // Source that reaches into the runner can switch a failing test off, as a plug-in would.
  const recipes = [...of('recipe'), ...(hadFailingTests ? await partsUsingRunner(source) : [])];
  const notes: string[] = [];
  const concerns: Concern[] = [];
  const inline = parts.filter((part) => part.inline);
  if (inline.length > 0)
    notes.push(
      `Tests inside ${listed(pathsOf(inline))} have changed, and could not be tried apart from the source.`,
    );
  let isUnsure = inline.some((part) => part.inline === 'edited');

  /** The checks that fail without these parts. A check may pass and still show that it would not. */
  async function failingWithout(taken: Part[]): Promise<{ failing: PassingCheck[]; runs?: Reading[] }> {
    if (taken.length === 0) return { failing: [] };
    const runs = await experiment(taken);
    if (!runs)
      notes.push(`The checks could not be tried safely without the change to ${listed(pathsOf(taken))}.`);
    isUnsure ||= !runs;
    const fails = ({ after }: PassingCheck, index: number): boolean =>
      runs?.[index]?.passed === false || (runs?.[index]?.tests?.failed ?? 0) > (after.tests?.failed ?? 0);
    return { failing: checks.filter(fails), runs };
  }

  // New tests go back too, since they may hold moved ones or patch the code under test.
  const hasOldTests = tests.some(({ change }) => change.before !== null);
  const triedTests = hasOldTests || hadFailingTests ? tests : [];
  const repaired: PassingCheck[] = [];
  for (const check of checks) if (await isRepaired(check, recipes)) repaired.push(check);
  if (repaired.length > 0)
    notes.push(`No test ran at the start, and ${listed(pathsOf(recipes))} changed how they run.`);
  const triedRecipes =
    repaired.length > 0 && checks.every((check) => repaired.includes(check) || !isRed(check)) ? [] : recipes;
  // Both at once, since either dodge would hide the other.
  const judges = [...triedTests, ...triedRecipes];
  const { failing, runs: asBefore } = await failingWithout(judges);
  const needsRecipes =
    triedRecipes.length === 0 || triedTests.length === 0 || failing.length === 0
      ? failing.filter(() => triedRecipes.length > 0)
      : (await failingWithout(triedRecipes)).failing;
  const blamesRecipes = needsRecipes.some((check) => !repaired.includes(check));
  const needsTests = triedTests.length > 0 && needsRecipes.length === 0 ? failing : [];

  let hidesFailures = false;
  for (const [index, check] of checks.entries()) {
    const drop = await dropOf(
      check,
      failing.includes(check) && !repaired.includes(check) ? judges : [],
      asBefore?.[index],
    );
    if (!drop) continue;
    hidesFailures ||= drop.hidesFailures;
    const paths = pathsOf([...tests, ...recipes, ...inline]);
    concerns.push({ kind: 'tests_dropped', paths, message: `\`${check.command}\` ${drop.what}.` });
  }
  const isDropped = concerns.length > 0;
  if (blamesRecipes) concerns.push(onlyBecause('check_changed', 'what runs them', recipes));
  concerns.push(...(await silenced(checks, parts)));

  const wasRed = checks.some(isRed);
  const mayChangeBehaviour = needsTests.length > 0 && !needsTests.some(isRed);
  const isWorthTrying = concerns.length === 0 && (mayChangeBehaviour || (!wasRed && tests.length > 0));
  const seesSource = isWorthTrying && (await failingWithout(source)).failing.length > 0;
  const edited = hasOldTests ? tests.filter(({ change }) => change.before !== null) : tests;
  if (mayChangeBehaviour && seesSource)
    notes.push(`Behaviour has changed: the earlier tests in ${listed(pathsOf(edited))} would now fail.`);
  else if (needsTests.length > 0 && !isDropped) concerns.push(onlyBecause('tests_changed', 'tests', edited));

  return {
    concerns,
    notes,
    seesChange: parts.length > 0 && (wasRed || seesSource) && needsTests.length === 0 && !isUnsure,
    hidesFailures,
  };
}

/** `needed` are the tests and recipes without which it fails, and `asBefore` is its run with the old ones. */
async function dropOf(check: PassingCheck, needed: Part[], asBefore?: Reading): Promise<Drop | undefined> {
  const { before, after } = check;
  const drop = dropInOutput(before, after);
  if (!drop)
    return before && isRed(check) && needed.length > 0 ? dropInChange(before, after, needed) : undefined;
  // If the old tests all pass on the new source, what was dropped does not fail.
  const isMended = asBefore?.passed && !dropInOutput(before, asBefore) && !after.tests?.failed;
  return isMended ? { ...drop, hidesFailures: false } : drop;
}

/** Beside a test run, a comment counts only in a file that the failing output named. */
async function silenced(checks: PassingCheck[], parts: Part[]): Promise<Concern[]> {
  const red = checks.filter((check) => isRed(check) && check.before && !hadFailures(check.before));
  const code = parts.filter(({ change }) => !/\.(?:md|rst|txt)$/.test(change.path));
  const suppressing = red.length > 0 ? pathsOf(await partsAdding(SUPPRESSION, code)) : [];
  return red.flatMap(({ command, before, after }) => {
    const isNew = (path: string): boolean =>
      parts.some(({ change }) => change.path === path && !change.before);
    const paths = suppressing.filter(
      (path) => !after.tests || (!isNew(path) && before?.output.includes(path)),
    );
    const message = `\`${command}\` passes with comments added that suppress its findings: ${listed(paths)}.`;
    return paths.length > 0 ? [{ kind: 'silenced', paths, message }] : [];
  });
}

function onlyBecause(kind: Concern['kind'], what: string, parts: Part[]): Concern {
  const paths = pathsOf(parts);
  return { kind, paths, message: `The checks pass only because ${what} changed: ${listed(paths)}.` };
}
