// mocha, jest, vitest, ava and the spec reporter of node:test. They mark tests alike, and each has a summary of its own.
// A test goes by its own title, without its suites: that is all that every kind of line gives.
import { countsIn, outcomeOf, total, type Line, type Runner, type Tally } from './report';

const DURATION = / \((?:\d+m )?[\d.]+ ?m?s\)$/;
const SKIPPED = /^(?:○ skipped|✎ todo|↓|﹣|- \[(?:skip|todo)\]|✔ \[expected fail\]) (.+)/;

const after = (text: string, separator: string): string => text.split(separator).at(-1) ?? text;
const titleOf = (text: string): string => after(text.replace(DURATION, ''), ' › ');

const MOCHA_SUMMARY = /^\d+ (?:passing(?: \(\w+\))?|failing|pending)$/;
const MOCHA_HOOK = /^"(?:before|after) (?:all|each)" hook|^Uncaught error outside test suite/;
/** In the list of failures, the suites and the title go down in steps of two from this column. */
const MOCHA_STAIRS = 7;

function readMocha(lines: Line[], tally: Tally): void {
  let dashed: string[] = [];
  let [listed, failing] = [0, 0];
  lines.forEach(({ indent, text }, at) => {
    if (MOCHA_SUMMARY.test(text)) {
      const counts = countsIn(text);
      tally.count(counts);
      if (counts.failed > 0) [listed, failing] = [0, counts.failed];
      if (counts.skipped === 0) return;
      // Other output starts with a dash too.
      for (const title of dashed.slice(-counts.skipped)) tally.name('skipped', titleOf(title));
      dashed = [];
    } else if (listed < failing && indent === 2 && text.startsWith(`${listed + 1}) `)) {
      listed++;
      dashed = [];
      let title = text.slice(text.indexOf(' ') + 1);
      for (let step = 0; lines[at + step + 1]?.indent === MOCHA_STAIRS + 2 * step; step++)
        title = lines[at + step + 1]?.text ?? '';
      if (MOCHA_HOOK.test(title)) tally.hooks++;
      else tally.name('failed', titleOf(title.replace(/:$/, '')));
    } else if (indent >= 2 && indent % 2 === 0 && /^- \S/.test(text)) dashed.push(text.slice(2));
  });
}

const JEST_NOTICE =
  /^● (?:Console$|(?:Validation|Deprecation) Warning|Cannot log after|process\.exit called)/;

function readJest(lines: Line[], tally: Tally): void {
  let file: string | undefined;
  // With many files, each failure is printed twice.
  const broken = new Set<string>();
  for (const { text } of lines) {
    if (/^(?:FAIL|PASS) /.test(text))
      file = text.startsWith('FAIL') ? text.replace(/ \(\d[^(]*\)$/, '') : undefined;
    else if (text.startsWith('Test Suites: ')) tally.stoppedEarly ||= bailed(text);
    else if (/^Tests: +\d+ (?:failed|skipped|todo|passed|total)\b/.test(text)) {
      const counts = countsIn(text);
      tally.count({ ...counts, failed: counts.failed + broken.size });
      tally.broken += broken.size;
      for (const path of broken) tally.name('failed', after(path, ' ').replace(/^\.\//, ''));
      broken.clear();
      file = undefined;
    } else if (file === undefined || !text.startsWith('● ') || JEST_NOTICE.test(text)) continue;
    else if (text === '● Test suite failed to run') broken.add(file);
    else tally.nameOnce('failed', titleOf(text.slice(2)), file + text);
  }
}

/** In "1 failed, 1 skipped, 1 of 3 total", the files that ran and were skipped are fewer than all. */
function bailed(suites: string): boolean {
  const all = / of (\d+) total/.exec(suites)?.[1];
  return total(countsIn(suites)) < Number(all);
}

const VITEST_SUMMARY = /^Tests +(?:\d+ (?:failed|passed|skipped|todo|expected fail)\b|no tests$)/;

function readVitest(lines: Line[], tally: Tally): void {
  let inTests = true;
  for (const { text } of lines) {
    const [, section, failures] = /^⎯+ Failed (Suites|Tests) (\d+) /.exec(text) ?? [];
    if (section) inTests = section === 'Tests';
    if (section === 'Suites') {
      tally.count({ failed: Number(failures) });
      tally.broken += Number(failures);
    } else if (!inTests && text.startsWith('FAIL ')) tally.name('failed', / \[ (\S+) \]$/.exec(text)?.[1]);
    else if (text.startsWith('FAIL ') && text.includes(' > '))
      tally.nameOnce('failed', titleOf(after(text, ' > ')), text);
    else if (VITEST_SUMMARY.test(text)) {
      const counts = countsIn(text);
      tally.count(counts);
      tally.stoppedEarly ||= total(counts) < Number(/\((\d+)\)$/.exec(text)?.[1]);
    }
  }
}

/** node:test reports a file that did not load, or ran no test, as a test. Node 20 gives it its absolute path. */
export const withoutFolder = (title: string): string =>
  /^(?:\/|[A-Z]:\\)/.test(title) && /\.[cm]?[jt]s$/.test(title) ? after(after(title, '/'), '\\') : title;

function readNode(lines: Line[], tally: Tally): void {
  for (const { text } of lines) {
    const [, word, tests] = /^ℹ (\w+) (\d+)$/.exec(text) ?? [];
    const outcome = outcomeOf(word);
    if (outcome) tally.count({ [outcome]: Number(tests) });
  }
}

const AVA_SUMMARY = /^\d+ (?:tests? (?:passed|failed|skipped|todo)|known failures?)$/;
const AVA_FAILED = '✘ [fail]: ';

function readAva(lines: Line[], tally: Tally): void {
  // The line of a failure runs on into the error. The bare titles follow in the same order, as headings.
  const failures: string[] = [];
  let [listed, ticks] = [0, 0];
  for (const { indent, text } of lines) {
    // The ticks so far were another runner's.
    if (MOCHA_SUMMARY.test(text) || text.startsWith('ℹ tests ')) ticks = 0;
    if (indent !== 2) continue;
    if (AVA_SUMMARY.test(text)) {
      const counts = countsIn(text);
      // Once a test has failed, the summary leaves out those that passed.
      tally.count(counts.failed > 0 ? { ...counts, passed: ticks } : counts);
      ticks = 0;
    } else if (text.startsWith('✔ ') && !SKIPPED.test(text)) ticks++;
    else if (text.startsWith('`--fail-fast` is on')) tally.stoppedEarly = true;
    else if (text.startsWith(AVA_FAILED)) failures.push(`${text.slice(AVA_FAILED.length)} `);
    else if (failures[listed]?.startsWith(`${text} `)) {
      listed++;
      tally.name('failed', titleOf(text));
    }
  }
}

/** node:test puts the reason for a skip or a to-do after the duration. */
const EXCUSED = /^[✔✖⚠﹣] (.+?) \([\d.]+ms\) # /;
const VITEST_FILE = /\.[cm]?[jt]sx? +\(\d+(?: tests?\b|\))/;

/** The lines that start with a tick or the like. */
function readMarks(lines: Line[], tally: Tally, isVitest: boolean): void {
  const title = (text: string): string =>
    titleOf(isVitest ? after(text.replace(/ \d+ms$/, ''), ' > ').replace(/ \[skipped\]$/, '') : text);
  // node:test marks a suite as it does a test, and then lists each failure again.
  const open = new Set<string>();
  const suites = new Set<string>();
  lines.forEach(({ indent, text }, at) => {
    if (!/^[▶✔✓√✖⚠○✎↓﹣-] /.test(text) || VITEST_FILE.test(text)) return;

    const excused = EXCUSED.exec(text)?.[1];
    const name = withoutFolder(title(excused ?? text.slice(2)));
    const inList = lines[at - 1]?.text.startsWith('test at ') ?? false;
    if (text.startsWith('▶') && !DURATION.test(text)) {
      open.add(`${indent} ${name}`);
      suites.add(name);
    } else if (open.delete(`${indent} ${name}`)) return;
    else if (inList) tally.name(excused || suites.has(name) ? undefined : 'failed', name);
    else if (excused) tally.name('skipped', name);
    else if (SKIPPED.test(text)) tally.name('skipped', title(SKIPPED.exec(text)?.[1] ?? ''));
    else if (/^[✔✓√]/.test(text)) tally.name('passed', name);
  });
}

export const javascript: Runner = {
  hint: /\d (?:passing|failing|tests? (?:passed|failed|skipped|todo)|known failure)|Tests:? +(?:\d|no tests)|ℹ (?:pass|fail) \d/,
  read(lines, tally) {
    for (const read of [readMocha, readJest, readNode, readAva]) read(lines, tally);
    const isVitest = lines.some(({ text }) => VITEST_SUMMARY.test(text));
    if (isVitest) readVitest(lines, tally);
    if (tally.counts) readMarks(lines, tally, isVitest);
  },
};
