import { loadConfig } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';
import type { Audit } from '../audit';
import { ENDINGS, EXIT_USAGE } from '../exit-codes';
import { describeOptions, type Option, overridesOf, parseOptions, wantsJson } from '../options';
import { harmless } from '../output/harmless';
import { Screen } from '../output/screen';
import { complain, stderr, stdout } from '../output/streams';
import { counted } from '../output/words';

const BAR_WIDTH = 24;

// prettier-ignore
export const JUDGING = {
  config: { group: 'Judging', value: 'FILE', help: 'Read this config file too, to try its guard settings and prices.' },
  preset: { group: 'Judging', value: 'NAME', key: 'guard.preset', help: 'How soon the guard ends a run: default, frugal or strict.' },
} satisfies Record<string, Option>;
// prettier-ignore
const OPTIONS = {
  ...JUDGING,
  'fail-on-stuck': { group: 'Output', help: 'Exit with 3 if the guard would have stopped a run.' },
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default) or json (a line for each run).' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
} satisfies Record<string, Option>;

function showHelp(): number {
  stdout.write(`Replays agents' transcripts through the guard, and shows what was spent without progress.
With no argument it reads your Claude Code, Codex, Gemini CLI and Headway histories. It also reads
ATIF, SWE-agent, mini-swe-agent, OpenHands and OpenAI messages. Nothing leaves this machine.

Usage: headless-runner audit [FILE | FOLDER | -]... [options]

${describeOptions(OPTIONS)}
`);
  return 0;
}

export function configOf(file: string | undefined, overrides: ReturnType<typeof overridesOf>): Config {
  const { config, warnings } = loadConfig({
    root: process.cwd(),
    env: process.env,
    file,
    trusted: false,
    ...overrides,
  });
  warnings.forEach(complain);
  const { mode } = config.guard;
  if (mode !== 'enforce') complain(`guard.mode is "${mode}", which stops no run. The audit uses "enforce".`);
  return { ...config, guard: { ...config.guard, mode: 'enforce' } };
}

function progressOf({ bytesRead, size, totals: { all } }: Audit): string {
  const found = `${(bytesRead / 1e6).toFixed(0)} MB, ${counted(all.runs, 'run')}, ${all.stopped} stuck`;
  if (!size) return found;
  const share = Math.min(1, bytesRead / size);
  return `${'█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')} ${Math.floor(share * 100)}%  ${found}`;
}

async function writeLine(line: string): Promise<boolean> {
  stdout.write(line);
  if (process.stdout.writableNeedDrain) await stdout.flushed();
  return !stdout.failure;
}

export async function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(OPTIONS, args);
  const { given, positionals: paths } = parsed;
  if (given.help) return showHelp();
  const isJson = wantsJson(given['output-format']?.at(-1));
  const config = configOf(given.config?.at(-1), overridesOf(OPTIONS, parsed));
  const { Audit, historyFolders, summaryOf } = await import('../audit');

  // JSON lines on the terminal show progress by themselves.
  const screen = isJson && process.stdout.isTTY ? undefined : new Screen(() => ({ text: progressOf(audit) }));
  const audit: Audit = new Audit(paths, {
    complain: (message) =>
      screen ? screen.print([{ text: `headless-runner: ${message}` }]) : complain(message),
    onLine: isJson ? writeLine : undefined,
  });
  await audit.run(config).finally(() => screen?.endStatus());

  const { totals, skipped, hasFailed } = audit;
  if (skipped > 0) stderr.write(`Skipped ${counted(skipped, 'file')} in no known transcript format.\n`);
  if (totals.all.runs > 0 && !isJson) stdout.write(summaryOf(totals));
  if (totals.all.runs === 0 && !hasFailed) {
    const places =
      paths.length > 0
        ? paths
        : historyFolders(process.env).map(({ agent, folder }) => `${agent.padEnd(13)}${folder}`);
    const hint =
      paths.length > 0 ? '' : 'If yours are elsewhere, name them: headless-runner audit FILE|FOLDER\n';
    stderr.write(
      harmless(`Found no runs to audit in:\n${places.map((place) => `  ${place}\n`).join('')}${hint}`),
    );
  }
  if (hasFailed) return EXIT_USAGE;
  return given['fail-on-stuck'] && totals.all.stopped > 0 ? ENDINGS.error_stuck.code : 0;
}
