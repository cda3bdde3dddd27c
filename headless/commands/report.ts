import { writeFileSync } from 'node:fs';
import { headwayHome } from '../../shared/config/home';
import { sessionsFolder } from '../../shared/journal/format';
import { codeOf, messageOf, UsageError } from '../../shared/protocol/errors';
import { EXIT_USAGE } from '../exit-codes';
import { describeOptions, type Option, overridesOf, parseOptions } from '../options';
import { harmless } from '../output/harmless';
import { complain, stderr, stdout } from '../output/streams';
import { counted } from '../output/words';
import { configOf, JUDGING } from './audit';

// prettier-ignore
const OPTIONS = {
  html: { group: 'Output', value: 'FILE', help: 'Write one self-contained page instead of the table.' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
  ...JUDGING,
} satisfies Record<string, Option>;

function showHelp(): number {
  stdout.write(`Shows runs: a table of many, or the timeline and findings of one. With no argument it reads the
stored journals. Journals are shown as they happened, other agents' transcripts as audited.

Usage: headless-runner report [FILE | FOLDER | SESSION_ID]... [options]

${describeOptions(OPTIONS)}
`);
  return 0;
}

export async function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(OPTIONS, args);
  const { given, positionals: names } = parsed;
  if (given.help) return showHelp();
  const file = given.html?.at(-1);
  const home = headwayHome(process.env);
  const { Collection, HtmlReport, TextReport, wouldDestroy } = await import('../report');
  if (file !== undefined && wouldDestroy(file))
    throw new UsageError(`--html names the page to write, but ${file} exists and is no HTML file.`);

  const collection = new Collection(
    home,
    () => configOf(given.config?.at(-1), overridesOf(OPTIONS, parsed)),
    complain,
  );
  const report = file === undefined ? new TextReport() : new HtmlReport(complain);
  let count = 0;
  for await (const run of collection.runs(names)) {
    report.add(run);
    count++;
  }
  const { skipped, unread, hasFailed } = collection;
  if (skipped > 0) stderr.write(`Skipped ${counted(skipped, 'file')} in no known transcript format.\n`);
  if (count === 0) {
    if (hasFailed) return EXIT_USAGE;
    stderr.write(harmless(`Found no runs in ${names.join(', ') || sessionsFolder(home)}.\n`));
  }
  const text = report.render(unread);
  if (file === undefined) stdout.write(text);
  else {
    try {
      // It quotes code and command output, so it is as private as a journal.
      writeFileSync(file, text, { mode: 0o600 });
    } catch (error) {
      throw new UsageError(`Cannot write ${file}: ${codeOf(error) ?? messageOf(error)}.`);
    }
    stderr.write(harmless(`Wrote ${file}.\n`));
  }
  return hasFailed ? EXIT_USAGE : 0;
}
