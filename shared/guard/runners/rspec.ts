// RSpec. A test goes by its full description.
import type { Runner } from './report';

const SUMMARY = /^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?(?:, (\d+) errors? occurred outside)?/;

export const rspec: Runner = {
  hint: /\d examples?, \d/,
  read(lines, tally) {
    let inPending = false;
    for (const { indent, text } of lines) {
      if (indent === 0 && text) inPending = text.startsWith('Pending:');
      if (inPending && indent === 2) tally.name('skipped', /^\d+\) (.+)/.exec(text)?.[1]);
      tally.name('failed', /^rspec \S+ # (.+)/.exec(text)?.[1]);
      tally.name('failed', /^An error occurred while loading \.\/(.+)\.$/.exec(text)?.[1]);
      const summary = SUMMARY.exec(text);
      if (!summary) continue;
      const [, tests, failed, skipped = 0, broken = 0] = summary;
      tally.count({
        passed: Number(tests) - Number(failed) - Number(skipped),
        failed: Number(failed) + Number(broken),
        skipped: Number(skipped),
      });
      tally.broken += Number(broken);
    }
  },
};
