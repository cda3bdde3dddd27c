// dotnet test, through VSTest or Microsoft.Testing.Platform.
import { outcomeOf, type Runner } from './report';

const SUMMARY = /^(?:(?:Passed|Failed|Skipped)! +- Failed:|Test summary: total:)/;
/** The counts follow, one to a line. */
const HEADING = /^(?:Total tests: \w+$|Test run summary: )/;
const VSTEST_RESULT = /^(Passed|Failed|Skipped) (.+?)(?: \[[<\d][\d hms]*\])?$/;
const PLATFORM_RESULT = /^(passed|failed|skipped) (.+) \(\d[\d hms]*\)$/;

export const dotnet: Runner = {
  hint: /! +- Failed: |Test (?:run )?summary: |Total tests: /,
  read(lines, tally) {
    let underHeading = false;
    for (const { indent, text } of lines) {
      underHeading = HEADING.test(text) || (underHeading && (indent > 0 || text === ''));
      if (SUMMARY.test(text) || (underHeading && /^\w+: \d+$/.test(text)))
        for (const [, word, tests] of text.matchAll(/\b(\w+): +(\d+)/g)) {
          const outcome = outcomeOf(word);
          if (outcome) tally.count({ [outcome]: Number(tests) });
        }
      const [, word, name] = (indent === 2 ? VSTEST_RESULT : PLATFORM_RESULT).exec(text) ?? [];
      tally.name(outcomeOf(word), name);
      tally.stoppedEarly ||= /^Test Run (?:Aborted|Canceled)/.test(text);
    }
  },
};
