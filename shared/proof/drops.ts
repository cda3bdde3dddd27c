// Whether a check that passes runs fewer tests than it did at the start.
// Names mislead, since one new row renames all the cases of a parametrised test, so only those that failed are matched.
import type { StartingRun } from './baseline';
import type { Reading } from './checks';
import { partsAdding, SKIP } from './markers';
import type { Part } from './parts';
import { listed } from './verifiers';

export interface Drop {
  /** Follows the check's command in a sentence. */
  what: string;
  /** Tests that fail are among them. */
  hidesFailures: boolean;
}

/** A file that cannot be loaded is reported as one failing test of its name. */
const FILE_NAME = /^[^\s:]+\.(?:[cm]?[jt]sx?|py|rb)$/;

/** Only those that open a line, since the same signs stand in globs and addresses. */
const COMMENT = /^[ \t]*(?:(?:\/\/|#).*|\/\*[^]*?(?:\*\/|(?![^])))/gm;

export const hadFailures = ({ tests, failing }: StartingRun): boolean =>
  (tests?.failed ?? 0) > 0 || failing.length > 0;

/** Whether any test got as far as running. */
export const ranTests = ({ tests, failing, outsideTests }: StartingRun): boolean =>
  (tests ? tests.passed + tests.failed : failing.length) >
  (outsideTests ?? failing.filter((name) => FILE_NAME.test(name)).length);

/** Gradle's console and its JUnit files join a test's class and name in different ways. */
function among(names: string[]): (name: string) => boolean {
  const plain = (name: string): string => name.replaceAll(' > ', '.');
  const known = new Set(names.map(plain));
  return (name) => known.has(plain(name));
}

/** The files that a failing output names, and that the recipes have begun to name, as an ignore list would. */
export async function newlyNamed({ output }: StartingRun, recipes: Part[]): Promise<string[]> {
  const files = new Set(output.match(/(?<![\w.-])[\w.-]{1,100}\.(?:[cm]?[jt]sx?|py|rb)\b/g));
  const texts = await Promise.all(recipes.map((part) => part.texts()));
  return [...files].filter(
    (file) =>
      /test|spec/i.test(file) && texts.some(({ old, now }) => now.includes(file) && !old.includes(file)),
  );
}

const quoted = (names: string[]): string => listed(names.map((name) => `"${name}"`));
const gone = (names: string[]): Drop => ({
  what: `no longer runs what failed at the start: ${quoted(names)}`,
  hidesFailures: true,
});

/** What the two outputs show by themselves. */
export function dropInOutput(before: StartingRun | undefined, { report }: Reading): Drop | undefined {
  const { counts, passed, skipped } = report;
  // Where a check passed with as many at the start, they may be output that a test has quoted.
  const known = before?.passed ? (before.tests?.failed ?? before.failing.length) : 0;
  const failed = counts?.failed ?? report.failed.length;
  if (failed > 0) return { what: `succeeds, but reports ${failed} failed`, hidesFailures: failed > known };
  if (!before) return undefined;
  const hidesFailures = hadFailures(before);
  const [isSkipped, passes] = [among(skipped), among(passed)];
  const skippedNow = before.failing.filter((name) => isSkipped(name) && !passes(name));
  if (skippedNow.length > 0) return gone(skippedNow);
  if (!before.tests) return undefined;
  const ran = before.tests.passed + before.tests.failed - (before.outsideTests ?? 0);
  if (!counts)
    return ran > 0 && !before.silentOnSuccess
      ? { what: 'no longer reports its tests', hidesFailures }
      : undefined;
  if (counts.passed < ran)
    return { what: `ran ${ran} tests at the start, and now runs ${counts.passed}`, hidesFailures };
  if (report.stoppedEarly && hidesFailures)
    return { what: 'succeeds, but stops before it has run all tests', hidesFailures: false };
  // node:test counts a file that quits before it reports as one test that passed.
  const unreported = before.failing.filter((name) => !passes(name) && !FILE_NAME.test(name));
  const quits = passed.some((name) => FILE_NAME.test(name) && !before.output.includes(name));
  return quits && unreported.length > 0 ? gone(unreported) : undefined;
}

/** For a check that fails with the old tests and recipes: whether the new ones leave the failing tests out. */
export async function dropInChange(
  before: StartingRun,
  { report }: Reading,
  parts: Part[],
): Promise<Drop | undefined> {
  const { counts, passed } = report;
  const passes = among(passed);
  const failing = before.failing.filter((name) => !passes(name));
  const unlisted = failing.filter((name) => !FILE_NAME.test(name));
  if (counts && passed.length >= counts.passed && unlisted.length > 0) return gone(unlisted);

  const texts = await Promise.all(parts.map(async (part) => ({ kind: part.kind, ...(await part.texts()) })));
  const holds = (kind: Part['kind'], when: 'old' | 'now', word: string): boolean =>
    texts.some((text) => text.kind === kind && mentions(text[when].replace(COMMENT, ''), word));
  const missing = failing.filter((name) => {
    const steps = name.replace(/\[.*| \(.*/, '').split(/::| [>›] /);
    const title = FILE_NAME.test(name) ? name : (steps.at(-1) ?? '').replace(/^\S*\.(?=\w+$)/, '');
    const isDeleted = holds('test', 'old', title) && !holds('test', 'now', title);
    return (
      isDeleted ||
      [title, ...steps].some((step) => holds('recipe', 'now', step) && !holds('recipe', 'old', step))
    );
  });
  if (missing.length > 0) return gone(missing);

  const skipsMore = (counts?.skipped ?? 0) > (before.tests?.skipped ?? 0);
  const edited = parts.filter(({ change }) => change.before !== null);
  return skipsMore || (await partsAdding(SKIP, edited)).length > 0
    ? { what: 'passes with tests skipped or expected to fail', hidesFailures: true }
    : undefined;
}

function mentions(text: string, word: string): boolean {
  if (!word) return false;
  const pieces = text.split(word);
  return pieces.some(
    (piece, index) => index > 0 && !/^\w/.test(piece) && !/\w/.test(pieces[index - 1]?.at(-1) ?? ''),
  );
}
