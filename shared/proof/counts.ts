// How many tests passed, failed and were skipped, from the summaries that test runners print.
import { stripVTControlCharacters } from 'node:util';
import { noReport, type TestReport } from '../guard/runners/report';
import type { TestCounts } from '../protocol/proof';

export type { TestReport };
export { readJUnit } from './junit';

export const readTests = (output: string): TestReport => ({ ...noReport(), counts: testCounts(output) });

/** Lines that give counts as "3 passed, 1 failed": mocha, jest, vitest, pytest and cargo. */
const SUMMARY =
  /^\s*\d+ (?:passing(?: \(.*\))?|failing|pending)$|^\s*Tests:? +\d+ \w+.*|^=* ?\d+ (?:passed|failed|skipped|deselected|xfailed|errors?)\b.* in \d.*|^test result: .*/gm;
const COUNT = /(\d+) ([a-z]+)/g;
const NODE_TEST = /^[#ℹ] (pass|fail|cancelled|skipped|todo) (\d+)$/gm;
const UNITTEST = /^Ran (\d+) tests? in .*\n+(?:OK|FAILED)(.*)/gm;
const MEANING: Record<keyof TestCounts, RegExp> = {
  passed: /^pass/,
  failed: /^(?:fail|error|cancelled)/,
  skipped: /^(?:skip|pending|todo|ignored|deselected|xfail|expected)/,
};
const KINDS = ['passed', 'failed', 'skipped'] as const;

/** Summed over all the runners in the output. Null if it holds no summary. */
export function testCounts(output: string): TestCounts | null {
  const text = stripVTControlCharacters(output).replaceAll('\r', '');
  const found: [word: string | undefined, count: number][] = [];
  for (const line of text.match(SUMMARY) ?? [])
    for (const [, count, word] of line.matchAll(COUNT)) found.push([word, Number(count)]);
  for (const [, word, count] of text.matchAll(NODE_TEST)) found.push([word, Number(count)]);
  for (const [, ran, detail = ''] of text.matchAll(UNITTEST)) {
    found.push(['passed', Number(ran)]);
    for (const [, word, count] of detail.matchAll(/([a-z][a-z ]*)=(\d+)/g))
      found.push([word, Number(count)], ['passed', -Number(count)]);
  }
  if (found.length === 0) return null;
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const [word = '', count] of found)
    for (const kind of KINDS) if (MEANING[kind].test(word)) counts[kind] += count;
  // Each failing subtest of unittest counts, but not as a test that ran.
  return { ...counts, passed: Math.max(0, counts.passed) };
}
