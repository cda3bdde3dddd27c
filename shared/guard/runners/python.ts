// pytest and unittest.
import { countsIn, noCounts, outcomeOf, type Runner } from './report';

const STATUS = '(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)';
/** In the short summary, and with xdist. */
const STATUS_FIRST = new RegExp(`^(?:\\[gw\\d+\\] (?:\\[[ \\d%/]+\\] )?)?${STATUS} ([^\\s:]+::.+)`);
const STATUS_LAST = new RegExp(`^([^\\s:]+::.+?) ${STATUS}(?: |$)`);
const SUMMARY =
  /^(?:=+ )?((?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)\b|no tests ran).*) in \d[\d.]*(?:s| seconds)\b/;

/** A message follows a dash, which the parameters in brackets may hold too. */
function nodeId(text: string): string {
  const [id = ''] = text.split(/ - | <- /, 1);
  if (!id.includes('[')) return id;
  const end = text.search(/\](?: - | <- |$)/);
  return end < 0 ? id : text.slice(0, end + 1);
}

export const pytest: Runner = {
  hint: / in \d[\d.]*(?:s| seconds)|short test summary|test session starts/,
  read(lines, tally) {
    for (const { indent, text } of lines) {
      if (indent > 0) continue;
      const summary = SUMMARY.exec(text)?.[1];
      const first = STATUS_FIRST.exec(text);
      const last = first ? null : STATUS_LAST.exec(text);
      if (summary) tally.count(countsIn(summary));
      else if (first) tally.nameOnce(outcomeOf(first[1]), nodeId(first[2] ?? ''));
      else if (last) tally.nameOnce(outcomeOf(last[2]), nodeId(last[1] ?? ''));
      else if (/^_+ ERROR collecting /.test(text)) tally.broken++;
      else if (/^_+ ERROR at teardown of /.test(text)) tally.hooks++;
      else if (text.startsWith('ERROR '))
        tally.nameOnce('failed', /^ERROR (\S+\.py)(?: - |$)/.exec(text)?.[1]);
      else if (/^!+ (?:stopping after|[\w.]*(?:Interrupt|Exit))/.test(text)) tally.stoppedEarly = true;
    }
  },
};

const TEST = /^(?:(FAIL|ERROR|UNEXPECTED SUCCESS): )?([\w.]+) \(([\w.]+)\)/;
const RESULT = /(?:^| \.\.\. )(ok$|skipped ['"]|expected failure$)/;
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/;

export const unittest: Runner = {
  hint: /Ran \d+ tests? in /,
  read(lines, tally) {
    let running: string | undefined;
    let ran: number | undefined;
    // Each failing subtest is listed and counted as a failure, but not as a test that ran. So is a fixture.
    let listed = new Set<string>();
    let [repeats, fixtures] = [0, 0];
    for (const { text } of lines) {
      const [, failure, method = '', place] = TEST.exec(text) ?? [];
      // Python 3.11 added the method to the brackets.
      const name = place && (place.endsWith(`.${method}`) ? place : `${place}.${method}`);
      if (name && failure) {
        if (listed.has(name)) repeats++;
        else if (FIXTURE.test(method)) fixtures++;
        else if (name.includes('._FailedTest.')) {
          tally.broken++;
          tally.name('failed', `${method.replaceAll('.', '/')}.py`);
        } else tally.name('failed', name);
        listed.add(name);
        running = undefined;
        continue;
      }
      running = name ?? running;
      const result = running && RESULT.exec(text)?.[1];
      if (result) {
        tally.nameOnce(outcomeOf(result), running);
        running = undefined;
      }

      const tests = /^Ran (\d+) tests? in \d/.exec(text)?.[1];
      if (tests) ran = Number(tests);
      if (ran === undefined || !/^(?:OK|FAILED|NO TESTS RAN)(?: \(|$)/.test(text)) continue;
      const counts = noCounts();
      for (const detail of text.slice(text.indexOf('(') + 1, -1).split(', ')) {
        const [word, number] = detail.split('=');
        const outcome = number && outcomeOf(word);
        if (outcome) counts[outcome] += Number(number);
      }
      const failed = Math.max(counts.failed - repeats, Math.min(counts.failed, 1));
      tally.count({ passed: ran + fixtures - failed - counts.skipped, failed, skipped: counts.skipped });
      tally.hooks += fixtures;
      [ran, listed, repeats, fixtures] = [undefined, new Set(), 0, 0];
    }
  },
};
