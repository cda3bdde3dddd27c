import { resolve } from 'node:path';
import { version } from '../../package.json';
import { Session } from '../../shared/agent/session';
import { headwayHome } from '../../shared/config/home';
import { loadConfig, WORKSPACE_CONFIG } from '../../shared/config/load';
import { journalPath } from '../../shared/journal/format';
import { contentStore, Journal, newSessionId } from '../../shared/journal/journal';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { Image } from '../../shared/protocol/messages';
import { chooseModel, HOW_TO_SET_A_MODEL } from '../../shared/providers/select';
import { redactor } from '../../shared/workspace/secrets';
import { exitCodeOf } from '../exit-codes';
import { overridesOf, parseOptions } from '../options';
import { outputFormat } from '../output/formats';
import { complain, stdout } from '../output/streams';
import { headerSecrets } from '../../shared/config/headers';
import { RUN_OPTIONS, runHelp } from '../run/options';
import { openProvider } from '../run/provider';
import { Supervisor, withinGrace } from '../run/supervise';
import { readTask } from '../run/task';
import { workspaceAt } from '../run/workspace';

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

async function readImages(paths: string[] | undefined): Promise<Image[] | undefined> {
  if (!paths) return undefined;
  const { readImage } = await import('../../shared/workspace/images');
  return paths.map((path) => {
    try {
      return readImage(path);
    } catch (error) {
      throw new UsageError(`Cannot use --image: ${messageOf(error)}`);
    }
  });
}

const onFailure = (message: string): void => complain(`warning: ${message}`);

export async function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(RUN_OPTIONS, args);
  const { given, positionals } = parsed;
  if (given.help ?? given.version) {
    stdout.write(given.help ? runHelp() : `${version}\n`);
    return 0;
  }

  if (given.resume && given.continue) throw new UsageError('Give --resume or --continue, not both.');
  // Like every path on the command line, these start where it was typed.
  given['sandbox-writable'] &&= given['sandbox-writable'].map((path) => path && resolve(path));

  const { env } = process;
  const createRenderer = outputFormat(given['output-format']?.at(-1) ?? 'text');
  const root = workspaceAt(given.cwd?.at(-1));
  const { config, warnings, skipped } = loadConfig({
    root,
    env,
    file: given.config?.at(-1),
    trusted: given['trust-workspace'] !== undefined,
    ...overridesOf(RUN_OPTIONS, parsed),
  });
  warnings.push(...trustWarnings(skipped));
  if (!config.sandbox.enabled && (given['sandbox-network'] ?? given['sandbox-writable'])) {
    throw new UsageError('--sandbox-network and --sandbox-writable confine nothing without --sandbox.');
  }
  const images = await readImages(given.image);
  const text = await readTask(positionals, given['task-file']?.at(-1));
  const choice = chooseModel(config, env);
  // A skipped or misspelt setting may be the very reason.
  if (!choice)
    throw new UsageError([...warnings, `No model is configured. ${HOW_TO_SET_A_MODEL}`].join('\n'));
  const { provider, problems } = await openProvider(choice, config);

  const rescuer =
    config.rescueModel === undefined
      ? undefined
      : await openProvider({ ...choice, model: config.rescueModel }, config);

  const home = headwayHome(env);
  const resumed =
    (given.resume ?? given.continue) &&
    (await (await import('../run/resume')).resumeSession(home, root, given.resume?.at(-1), onFailure));
  const id = resumed?.id ?? newSessionId();
  const copyTo = given.journal?.at(-1);
  const secrets = headerSecrets(config.headers);
  const redact = redactor(env, secrets);
  let journal = resumed?.journal;
  let session: Session | undefined;
  try {
    const supervisor = new Supervisor({ sessionId: id, checks: config.checks, redact }, (event) => {
      journal?.append(event);
      render(event);
    });
    // Before a new journal or a copy, so that bad usage leaves no empty one and overwrites no earlier one.
    const opened = (session = await Session.open({
      id,
      root,
      config,
      provider,
      rescueProvider: rescuer?.provider,
      env,
      secrets,
      history: resumed?.history,
      journalPath: journalPath(home, id),
      store: contentStore(home),
      onEvent: supervisor.onEvent,
    }));
    if (copyTo !== undefined) journal?.copyTo(copyTo);
    journal ??= Journal.create({ home, id, copyTo, onFailure });
    const render = createRenderer(copyTo ?? journal.path);

    for (const message of [...warnings, ...problems, ...(resumed?.warnings ?? [])]) {
      supervisor.onEvent({ type: 'warning', message: redact(message) });
    }
    stdout.onClosed(() => supervisor.interrupt('SIGPIPE'));
    const result = await supervisor.watch((signal) =>
      opened.run({ text, ...(images && { images }) }, signal),
    );
    return exitCodeOf(result.subtype, given['exit-zero'] !== undefined, supervisor.signal);
  } finally {
    journal?.close();
    await withinGrace(session?.close()).catch((error: unknown) => {
      onFailure(redact(`Could not close the session: ${messageOf(error)}`));
    });
  }
}
