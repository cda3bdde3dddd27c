// cargo test and cargo nextest.
import { countsIn, outcomeOf, type Runner } from './report';

const RESULT = /^test (.+?) \.\.\. (ok|FAILED|ignored)\b/;
const NEXTEST_RESULT =
  /^(?:TRY \d+ )?(PASS|LEAK|SKIP|FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[[^\]]*\] (?:\([^)]*\) )?\S+ (.+)/;
const NEXTEST_SUMMARY = /^Summary \[[^\]]*\] \d+(\/\d+)? tests? run: (.*)/;

/** A doc-test is named with its line, which moves. */
const nameOf = (text: string): string =>
  text.replace(/ - (?:should panic|compile(?: fail)?)$/, '').replace(/(?: -)? \(line \d+\)$/, '');

export const cargo: Runner = {
  hint: /test result: |tests? run: /,
  read(lines, tally) {
    let [binaries, failedBinaries] = [0, 0];
    let [inList, inNextest] = [false, false];
    for (const { indent, text } of lines) {
      const summary = NEXTEST_SUMMARY.exec(text);
      const [, status, test] = NEXTEST_RESULT.exec(text) ?? [];
      if (summary) {
        tally.count(countsIn(summary[2] ?? ''));
        tally.stoppedEarly ||= summary[1] !== undefined;
      } else if (status) tally.nameOnce(status === 'LEAK' ? 'passed' : (outcomeOf(status) ?? 'failed'), test);
      // nextest shows the output of each failing test, with a summary in cargo's form.
      inNextest = !summary && (inNextest || /^Starting \d+ tests? across /.test(text));
      if (inNextest) continue;

      const [, name, word] = RESULT.exec(text) ?? [];
      if (name && word !== 'FAILED') tally.name(outcomeOf(word), nameOf(name));
      else if (inList && indent === 4) tally.nameOnce('failed', nameOf(text), `${binaries} ${text}`);
      inList = text === 'failures:' || (inList && indent === 4);
      if (/^test result: \w+\. \d+ passed; /.test(text)) {
        tally.count(countsIn(text));
        binaries++;
      } else if (text.startsWith('error: test failed, to rerun')) failedBinaries++;
      // Only --no-fail-fast goes on to the other binaries, and it ends with this line.
      else if (/^error: \d+ targets? failed/.test(text)) failedBinaries = 0;
    }
    tally.stoppedEarly ||= failedBinaries > 0;
  },
};
