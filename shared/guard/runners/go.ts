// go test. Only with -v or -json does it say what passed, so only then are there counts.
import { noCounts, outcomeOf, type Outcome, type Runner } from './report';

const RESULT = /^--- (PASS|FAIL|SKIP): (\S+)/;
const PACKAGE = /^(ok|FAIL) *\t\S+(?:\t| \[(build|setup) failed\])/;
const EVENT =
  /^\{(?:"Time":"[^"]*",)?"Action":"(pass|fail|skip)","Package":"([^"]*)"(?:,"Test":"(.*?)"[,}])?/;

export const go: Runner = {
  hint: /--- (?:PASS|FAIL|SKIP): |(?:ok {2}|FAIL)\t|"Action":"/,
  read(lines, tally) {
    const tests: { outcome: Outcome; id: string }[] = [];
    let [packages, broken, isVerbose] = [0, 0, false];
    for (const { text } of lines) {
      const event = EVENT.exec(text);
      const [, word, name] = event ? [undefined, event[1], event[3]] : (RESULT.exec(text) ?? []);
      const outcome = outcomeOf(word);
      if (outcome && name) {
        tally.name(outcome, name);
        tests.push({ outcome, id: `${event?.[2]?.replaceAll('/', ' ') ?? packages} ${name}` });
        isVerbose ||= event !== null || outcome !== 'failed';
      }
      const summary = PACKAGE.exec(text);
      if (summary) packages++;
      if (summary?.[1] === 'ok') tally.uncounted ??= 0;
      if (summary?.[2] ?? (event && text.includes('"FailedBuild":'))) broken++;
      isVerbose ||= text.startsWith('=== RUN ');
      // A panic ends the tests of its package.
      tally.stoppedEarly ||= text.startsWith('panic: ') || text.includes('"Output":"panic: ');
    }

    // A test with subtests counts only if it alone has failed.
    const parents = new Map<string, boolean>();
    for (const { outcome, id } of tests) {
      const parent = id.slice(0, Math.max(0, id.lastIndexOf('/')));
      parents.set(parent, parents.get(parent) === true || outcome === 'failed');
    }
    const counts = { ...noCounts(), failed: broken };
    for (const { outcome, id } of tests)
      if (!parents.has(id) || (outcome === 'failed' && !parents.get(id))) counts[outcome]++;
    tally.broken += broken;
    if (isVerbose) tally.count(counts);
    else if (counts.failed > 0) tally.uncounted = (tally.uncounted ?? 0) + counts.failed;
  },
};
