import schema from '../../config.schema.json';
import { UsageError } from '../../shared/protocol/errors';
import { writeFirstConfig } from '../config/init';
import { overviewOf } from '../config/overview';
import { overviewText } from '../config/text';
import { describeOptions, type Option, parseOptions, wantsJson } from '../options';
import { harmless, jsonLine } from '../output/harmless';
import { stdout } from '../output/streams';
import { RUN_OPTIONS } from '../run/options';
import { sourcesOf } from '../run/sources';
import { workspaceAt } from '../run/workspace';

// prettier-ignore
const OPTIONS = {
  init: { group: 'Options', help: "Write a first .headway/config.json, with the project's tests as its check. It never overwrites one." },
  schema: { group: 'Options', help: "Print the config file's JSON Schema." },
  'output-format': { group: 'Options', value: 'FORMAT', help: 'text (the default) or json.' },
  help: { group: 'Options', short: 'h', help: 'Show this help.' },
} satisfies Record<string, Option>;

const HELP = `Show the settings in force, where each came from, and the instructions, skills and MCP servers found.
Secrets are masked. It starts no server and calls no model.

Usage: headless-runner config [options]

${describeOptions(OPTIONS)}

It also takes every option of a run, such as -C, --config and --trust-workspace, and shows its effect.
`;

export async function execute(args: string[]): Promise<number> {
  const { given, positionals } = parseOptions({ ...RUN_OPTIONS, ...OPTIONS }, args);
  const { init, schema: wantsSchema, ...ofRun } = given;
  if (given.help) {
    stdout.write(HELP);
    return 0;
  }
  if (positionals[0] !== undefined) {
    throw new UsageError(
      `config takes only options, not ${JSON.stringify(positionals[0])}. A task goes in quotes. See config --help.`,
    );
  }
  const asJson = wantsJson(given['output-format']?.at(-1));
  const schemaText = `${JSON.stringify(schema, null, 2)}\n`;
  if (init) {
    const unused = Object.keys(given).find((name) => !['init', 'cwd', 'output-format'].includes(name));
    if (unused) throw new UsageError(`--init writes no --${unused}. Edit the file afterwards.`);
    const { message, ...written } = writeFirstConfig(workspaceAt(given.cwd?.at(-1)), schemaText);
    stdout.write(asJson ? jsonLine({ type: 'config_init', ...written, message }) : harmless(`${message}\n`));
  } else if (wantsSchema) {
    stdout.write(schemaText);
  } else {
    const overview = await overviewOf(sourcesOf(ofRun));
    stdout.write(asJson ? jsonLine(overview) : harmless(overviewText(overview)));
  }
  return 0;
}
