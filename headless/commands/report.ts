import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import type { Config } from '../../shared/config/schema';
import { sessionsFolder } from '../../shared/journal/format';
import { contentStore } from '../../shared/journal/journal';
import { causeOf } from '../../shared/protocol/causes';
import { UsageError } from '../../shared/protocol/errors';
import { redactor } from '../../shared/workspace/secrets';
import { ENDINGS, EXIT_USAGE } from '../exit-codes';
import { type Arguments, describeOptions, type Option, parseOptions, wantsJson } from '../options';
import { harmless } from '../output/harmless';
import { complain, stderr, stdout } from '../output/streams';
import { configOf, JUDGING, tellSkipped } from './judging';

// prettier-ignore
const OPTIONS = {
  html: { group: 'Output', value: 'FILE', help: 'Write one self-contained page instead of the table.' },
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default) or json (a run a line).' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
  ...JUDGING,
} satisfies Record<string, Option>;

function showHelp(): number {
  stdout.write(`Shows runs: a table of many, or the proof, timeline and findings of one. With no argument it reads
the stored journals. Headway's runs are shown as they happened, other agents' transcripts as audited.

Usage: headless-runner report [FILE | FOLDER | SESSION_ID]... [options]

${describeOptions(OPTIONS)}
`);
  return 0;
}

function writePage(file: string, page: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    // It quotes code and command output, so it is as private as a journal.
    writeFileSync(file, page, { mode: 0o600 });
  } catch (error) {
    throw new UsageError(`Cannot write --html ${file}: ${causeOf(error)}.`);
  }
  stderr.write(harmless(`Wrote ${file}.\n`));
}

interface Request {
  given: Arguments<keyof typeof OPTIONS>['given'];
  names: string[];
  /** Read if there are no names. */
  usualFolders: string[];
  failsOnStuck?: boolean;
}

export function execute(args: string[]): Promise<number> {
  const { given, positionals: names } = parseOptions(OPTIONS, args);
  if (given.help) return Promise.resolve(showHelp());
  return showRuns({ given, names, usualFolders: [sessionsFolder(headwayHome(process.env))] });
}

/** `audit --html` comes here too. */
export async function showRuns({ given, names, usualFolders, failsOnStuck }: Request): Promise<number> {
  const file = given.html?.at(-1);
  const isJson = wantsJson(given['output-format']?.at(-1));
  if (isJson && file !== undefined) throw new UsageError('Give --html or --output-format json, not both.');
  const home = headwayHome(process.env);
  const { collect, diffOf, HtmlReport, Inputs, JsonReport, TextReport, wouldDestroy } =
    await import('../report');
  if (file !== undefined && wouldDestroy(file))
    throw new UsageError(`--html names the page to write, but ${file} exists and is no HTML file.`);
  // Journals need no config, so a broken one does not hide them. What was typed is checked at once.
  let config: Config | undefined = (given.config ?? given.preset) && configOf(given);

  const inputs = new Inputs({ names, usualFolders, home, onProblem: complain });
  const report = file !== undefined ? new HtmlReport(complain) : isJson ? new JsonReport() : new TextReport();
  const place = { store: contentStore(home), redact: redactor(process.env) };
  let count = 0;
  let hasStuck = false;
  for await (const run of collect(inputs, home, () => (config ??= configOf(given)))) {
    if (report instanceof HtmlReport)
      report.add(
        run,
        await diffOf(
          run.timeline.entries.map(({ event }) => event),
          place,
        ),
      );
    else report.add(run);
    count++;
    const { stop, ending } = run.report.summary;
    hasStuck ||= stop !== undefined || ending === 'error_stuck';
  }
  tellSkipped(inputs.skipped, names.length > 0);
  if (count === 0) {
    if (inputs.hasFailed) return EXIT_USAGE;
    const hint = names.length > 0 ? '' : " To see another agent's, name its transcripts or their folder.";
    stderr.write(
      harmless(`Found no runs in ${(names.length > 0 ? names : usualFolders).join(', ')}.${hint}\n`),
    );
  }
  const text = report.render(inputs.unread);
  if (file === undefined) stdout.write(text);
  else writePage(file, text);
  if (inputs.hasFailed) return EXIT_USAGE;
  return failsOnStuck && hasStuck ? ENDINGS.error_stuck.code : 0;
}
