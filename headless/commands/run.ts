import { realpathSync, statSync } from 'node:fs';
import { version } from '../../package.json';
import { Session } from '../../shared/agent/session';
import { headwayHome } from '../../shared/config/home';
import { loadConfig, WORKSPACE_CONFIG } from '../../shared/config/load';
import { contentStore, Journal, newSessionId } from '../../shared/journal/journal';
import { UsageError } from '../../shared/protocol/errors';
import { chooseModel, HOW_TO_SET_A_MODEL } from '../../shared/providers/select';
import { exitCodeOf } from '../exit-codes';
import { overridesOf, parseOptions } from '../options';
import { outputFormat } from '../output/formats';
import { complain, stdout } from '../output/streams';
import { RUN_OPTIONS, runHelp } from '../run/options';
import { openProvider } from '../run/provider';
import { Supervisor } from '../run/supervise';
import { readTask } from '../run/task';

function workspaceAt(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing or out of reach: the same advice holds.
  }
  throw new UsageError(`--cwd must name a folder that exists, not ${JSON.stringify(path)}.`);
}

function trustWarnings(skipped: string[]): string[] {
  if (skipped.includes('checks')) {
    throw new UsageError(
      `${WORKSPACE_CONFIG} declares checks, but this workspace is not trusted to run them, and a run without them ` +
        'could pass unchecked. Read the file, then pass --trust-workspace.',
    );
  }
  if (skipped.length === 0) return [];
  return [`Skipped in ${WORKSPACE_CONFIG} until you pass --trust-workspace: ${skipped.join(', ')}.`];
}

export async function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(RUN_OPTIONS, args);
  const { given, positionals } = parsed;
  if (given.help ?? given.version) {
    stdout.write(given.help ? runHelp() : `${version}\n`);
    return 0;
  }

  const { env } = process;
  const createRenderer = outputFormat(given['output-format']?.at(-1) ?? 'text');
  const root = workspaceAt(given.cwd?.at(-1) ?? '.');
  const { config, warnings, skipped } = loadConfig({
    root,
    env,
    file: given.config?.at(-1),
    trusted: given['trust-workspace'] !== undefined,
    ...overridesOf(RUN_OPTIONS, parsed),
  });
  warnings.push(...trustWarnings(skipped));
  const text = await readTask(positionals, given['task-file']?.at(-1));
  const choice = chooseModel(config, env);
  // A skipped or misspelt setting may be the very reason.
  if (!choice)
    throw new UsageError([...warnings, `No model is configured. ${HOW_TO_SET_A_MODEL}`].join('\n'));
  const { provider, problems } = await openProvider(choice, config);

  const id = newSessionId();
  const home = headwayHome(env);
  const supervisor = new Supervisor({ sessionId: id, checks: config.checks }, (event) => {
    journal.append(event);
    render(event);
  });
  // Before the journal, so that bad usage leaves no empty one and overwrites no earlier copy.
  const session = new Session({
    id,
    root,
    config,
    provider,
    env,
    store: contentStore(home),
    onEvent: supervisor.onEvent,
  });
  const copyTo = given.journal?.at(-1);
  const journal = Journal.create({
    home,
    id,
    copyTo,
    onFailure: (message) => complain(`warning: ${message}`),
  });
  const render = createRenderer(copyTo ?? journal.path);

  for (const message of [...warnings, ...problems]) supervisor.onEvent({ type: 'warning', message });
  stdout.onClosed(() => supervisor.interrupt('SIGPIPE'));
  const result = await supervisor.watch((signal) => session.run({ text }, signal));
  journal.close();
  return exitCodeOf(result.subtype, given['exit-zero'] !== undefined, supervisor.signal);
}
