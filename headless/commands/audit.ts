import { headwayHome } from '../../shared/config/home';
import type { Audit } from '../audit';
import { ENDINGS, EXIT_USAGE } from '../exit-codes';
import { describeOptions, HELP_WIDTH, type Option, parseOptions, wantsJson } from '../options';
import { harmless } from '../output/harmless';
import { table, wrap } from '../output/layout';
import { Screen } from '../output/screen';
import { complain, stderr, stdout } from '../output/streams';
import { counted } from '../output/words';
import { configOf, JUDGING, tellSkipped } from './judging';

const BAR_WIDTH = 24;

// prettier-ignore
const OPTIONS = {
  ...JUDGING,
  'fail-on-stuck': { group: 'Output', help: 'Exit with 3 if the guard would have stopped a run.' },
  html: { group: 'Output', value: 'FILE', help: 'Write the page of report --html instead of the summary.' },
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default) or json (a line for each run).' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
} satisfies Record<string, Option>;

function showHelp(formats: string[]): number {
  stdout.write(`Replays agents' transcripts through the guard, and shows what was spent without progress.
With no argument it reads your Claude Code, Codex, Gemini CLI, Qwen Code, Copilot CLI, pi, Cline and
Headway histories. Nothing leaves this machine.

Usage: headless-runner audit [FILE | FOLDER | SESSION_ID | -]... [options]

${wrap(`Formats, told by their content, also in gzip or Zstandard: ${formats.join(', ')}.`, HELP_WIDTH).join('\n')}
For any other agent, write the neutral one, a run on each line:
  {"turns":[{"calls":[{"tool":"bash","args":{"command":"make"},"output":"no rule","exitCode":2}]}]}

${describeOptions(OPTIONS)}
`);
  return 0;
}

function progressOf({ bytesRead, size, totals: { all } }: Audit): string {
  const found = `${(bytesRead / 1e6).toFixed(0)} MB, ${counted(all.runs, 'run')}, ${all.stopped} stuck`;
  if (!size) return found;
  const share = Math.min(1, bytesRead / size);
  return `${'█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')} ${Math.floor(share * 100)}%  ${found}`;
}

export async function execute(args: string[]): Promise<number> {
  const { given, positionals: names } = parseOptions(OPTIONS, args);
  const { Audit, FORMATS, historyFolders, Inputs, reportLine, summaryOf } = await import('../audit');
  if (given.help) return showHelp(FORMATS.map(({ title }) => title));
  const histories = historyFolders(process.env);
  const usualFolders = histories.map(({ folder }) => folder);
  if (given.html) {
    const { showRuns } = await import('./report');
    return showRuns({ given, names, usualFolders, failsOnStuck: given['fail-on-stuck'] !== undefined });
  }
  const home = headwayHome(process.env);
  const isJson = wantsJson(given['output-format']?.at(-1));
  const config = configOf(given);

  // JSON lines on the terminal show progress by themselves.
  const screen = isJson && process.stdout.isTTY ? undefined : new Screen(() => ({ text: progressOf(audit) }));
  const inputs = new Inputs({
    names,
    usualFolders,
    home,
    onProblem: (message) =>
      screen ? screen.print([{ text: `headless-runner: ${message}` }]) : complain(message),
  });
  const audit: Audit = new Audit(inputs, config, home);
  try {
    for await (const report of audit.reports()) {
      if (!isJson) continue;
      stdout.write(reportLine(report));
      if (process.stdout.writableNeedDrain) await stdout.flushed();
      if (stdout.failure) break;
    }
  } finally {
    screen?.endStatus();
  }

  const { runs, stopped } = audit.totals.all;
  tellSkipped(inputs.skipped, names.length > 0);
  if (runs > 0 && !isJson) stdout.write(summaryOf(audit.totals));
  if (inputs.hasFailed) return EXIT_USAGE;
  if (runs === 0) {
    const usual = [
      'Found no runs to audit in:',
      ...table(histories.map(({ agent, folder }) => ['', agent, folder])),
      'If yours are elsewhere, name them: headless-runner audit FILE|FOLDER',
    ];
    stderr.write(
      harmless(`${names.length > 0 ? `Found no runs to audit in ${names.join(', ')}.` : usual.join('\n')}\n`),
    );
  }
  return given['fail-on-stuck'] && stopped > 0 ? ENDINGS.error_stuck.code : 0;
}
