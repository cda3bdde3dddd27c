// Maven's Surefire and Failsafe, and Gradle.
import { countsIn, noCounts, outcomeOf, type Line, type Runner, type Tally } from './report';

const LEVEL = /^\[(?:INFO|WARN(?:ING)?|ERROR)\] +/;
/** That of a module. The line of each class goes on with a time. */
const MODULE_SUMMARY = /^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;

/** Surefire 2 prints `method(Class)`, and 3 `Class.method`. A class whose set-up failed has no method. */
function mavenName(text: string): string | undefined {
  const test = text.slice(0, text.indexOf(' Time elapsed: ')).trimEnd().replace(/ --$/, '');
  const [, method, place] = /^([^(]+)\(([\w$]+\.[\w$.]+)\)$/.exec(test) ?? [];
  if (method && place) return `${place}.${method}`;
  return /^[a-z\d_.]+\.[A-Z][\w$]*$/.test(test) ? undefined : test;
}

export const maven: Runner = {
  hint: /Tests run: \d/,
  read(lines, tally) {
    const isQuiet = !lines.some(({ text }) => text.startsWith('[INFO]'));
    for (const line of lines) {
      const text = line.text.replace(LEVEL, '');
      const summary = MODULE_SUMMARY.exec(text);
      if (summary) {
        const [tests = 0, failures = 0, errors = 0, skipped = 0] = summary.slice(1).map(Number);
        tally.count({ passed: tests - failures - errors - skipped, failed: failures + errors, skipped });
        tally.silentOnSuccess ||= isQuiet && line.text.startsWith('[ERROR]');
      } else if (/<<< (?:FAILURE|ERROR)!$/.test(text) && text.includes(' Time elapsed: ')) {
        if (!text.startsWith('Tests run: ')) tally.nameOnce('failed', mavenName(text));
      } else if (text.endsWith('. SKIPPED')) tally.stoppedEarly = true;
    }
  },
};

const EVENT = /^(?!> )(.+) (PASSED|FAILED|SKIPPED)$/;
const SET_UP = / > (?:initializationError|classMethod|executionError)$/;

/** Gradle counts only the tests of a task that fails. A build may ask for a line for each test, and then those are counted. */
function readBuild(lines: Line[], tally: Tally): void {
  const events = noCounts();
  const summaries: string[] = [];
  for (const { indent, text } of lines) {
    if (/^\d+ tests? completed, \d+ failed/.test(text)) summaries.push(text);
    const [, name, word] = (indent === 0 && text.includes(' > ') ? EVENT.exec(text) : null) ?? [];
    const outcome = outcomeOf(word);
    if (!outcome || !name) continue;
    events[outcome]++;
    if (!SET_UP.test(name)) tally.name(outcome, name);
  }
  if (events.passed > 0) {
    tally.count(events);
    return;
  }
  for (const summary of summaries) {
    const { failed, skipped } = countsIn(summary);
    tally.count({ passed: parseInt(summary) - failed - skipped, failed, skipped });
    tally.silentOnSuccess = true;
  }
}

export const gradle: Runner = {
  hint: /\d tests? completed, \d|BUILD (?:SUCCESSFUL|FAILED)/,
  read(lines, tally) {
    let start = 0;
    lines.forEach(({ text }, at) => {
      if (at < lines.length - 1 && !/^BUILD (?:SUCCESSFUL|FAILED)/.test(text)) return;
      readBuild(lines.slice(start, at + 1), tally);
      start = at + 1;
    });
  },
};
