// The tests of a JUnit XML file, which most runners can write.
import { Tally, type Outcome, type TestReport } from '../guard/runners/report';

/** The children of a `testcase` that say it did not pass. */
const OUTCOMES = new Map<string, Outcome>([
  ['failure', 'failed'],
  ['error', 'failed'],
  ['skipped', 'skipped'],
]);

/** The counts are null for a file that is cut short, or is not JUnit's XML. */
export async function readJUnit(xml: string): Promise<TestReport> {
  const { default: sax } = await import('sax');
  const parser = sax.parser(true);
  const tally = new Tally();
  let test: { name: string; outcome: Outcome } | undefined;
  // Suites nest, and some writers' totals leave tests out, so the cases are counted.
  parser.onopentag = ({ name: tag, attributes: { classname, name = '', status } }) => {
    if (tag === 'testsuites' || tag === 'testsuite') tally.count({});
    else if (tag === 'testcase')
      test = {
        name: classname && classname !== name ? `${classname}.${name}` : name,
        outcome: status === 'notrun' || status === 'disabled' ? 'skipped' : 'passed',
      };
    // A test that is expected to fail may be marked as both skipped and failed.
    else if (test && test.outcome !== 'skipped') test.outcome = OUTCOMES.get(tag) ?? test.outcome;
  };
  parser.onclosetag = (tag) => {
    if (tag !== 'testcase' || !test) return;
    tally.count({ [test.outcome]: 1 });
    tally.name(test.outcome, test.name);
    test = undefined;
  };
  parser.onerror = (error) => {
    throw error;
  };
  try {
    parser.write(xml).close();
  } catch {
    return new Tally().report();
  }
  return tally.report();
}
