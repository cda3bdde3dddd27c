import { resolve } from 'node:path';
import { version } from '../../package.json';
import { Session } from '../../shared/agent/session';
import { headwayHome } from '../../shared/config/home';
import { journalPath } from '../../shared/journal/format';
import { contentStore, Journal, newSessionId } from '../../shared/journal/journal';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Image } from '../../shared/protocol/messages';
import { redactor } from '../../shared/workspace/secrets';
import { EXIT_FAULT, exitCodeOf } from '../exit-codes';
import { overridesOf, parseOptions } from '../options';
import { outputFormat } from '../output/formats';
import { complain, stdout, stopWaitingForReaders } from '../output/streams';
import { headerSecrets } from '../../shared/config/headers';
import { RUN_OPTIONS, runHelp } from '../run/options';
import { loadRunConfig, openProviders } from '../run/setup';
import { openSinks } from '../run/sinks';
import { Supervisor, withinGrace } from '../run/supervise';
import { readTask } from '../run/task';
import { inputFiles, outputFiles, workspaceAt } from '../run/workspace';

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
  const { config, warnings } = loadRunConfig({
    root,
    env,
    file: given.config?.at(-1),
    trusted: given['trust-workspace'] !== undefined,
    ...overridesOf(RUN_OPTIONS, parsed),
  });
  if (!config.sandbox.enabled && (given['sandbox-network'] ?? given['sandbox-writable'])) {
    throw new UsageError('--sandbox-network and --sandbox-writable confine nothing without --sandbox.');
  }
  const images = await readImages(given.image);
  const text = await readTask(positionals, given['task-file']?.at(-1));
  const schemaPath = given['output-schema']?.at(-1);
  const answerFormat =
    schemaPath === undefined ? undefined : (await import('../run/output-schema')).answerFormatOf(schemaPath);
  const providers = await openProviders(root, config, env, warnings);

  const home = headwayHome(env);
  const resumed =
    (given.resume ?? given.continue) &&
    (await (await import('../run/resume')).resumeSession(home, root, given.resume?.at(-1), onFailure));
  const id = resumed?.id ?? newSessionId();
  const outputs = { journal: given.journal?.at(-1), patch: given.patch?.at(-1), atif: given.atif?.at(-1) };
  const secrets = headerSecrets(config.headers);
  const redact = redactor(env, secrets);
  let journal = resumed?.journal;
  let session: Session | undefined;
  try {
    const supervisor = new Supervisor({ sessionId: id, checks: config.checks, redact });
    const { timeout } = config.budget;
    if (timeout !== undefined) setTimeout(() => stopWaitingForReaders(EXIT_FAULT), timeout * 1000).unref();
    // Before a new journal or a copy, so that bad usage leaves no empty one and overwrites no earlier one.
    const opened = (session = await Session.open({
      id,
      root,
      config,
      ...providers,
      answerFormat,
      ownFiles: outputFiles(Object.values(outputs)),
      env,
      secrets,
      history: resumed?.history,
      journalPath: journalPath(home, id),
      store: contentStore(home),
      signal: supervisor.stopped,
      onEvent: supervisor.onEvent,
    }));
    const shownJournal = outputs.journal ?? journalPath(home, id);
    const where = { store: contentStore(home), journalPath: shownJournal, patchPath: outputs.patch };
    const sinks = await openSinks(
      { root, env, config, ...where, warn: (message) => onFailure(redact(message)) },
      outputs,
      inputFiles(given, config, root, home),
    );
    const copy = sinks.journalCopy;
    if (copy) journal?.copyTo(copy);
    const stored = (journal ??= Journal.create({ home, id, copy, onFailure }));
    const render = createRenderer(shownJournal);
    const publish = (event: AgentEvent): void => {
      sinks.add(event, stored.append(event));
      render(event);
    };
    const warn = (message: string): void => publish({ type: 'warning', message: redact(message) });

    [...warnings, ...(resumed?.warnings ?? [])].forEach(warn);
    stdout.onClosed(() => supervisor.interrupt('SIGPIPE'));
    const result = await supervisor.watch({ publish, conclude: (own) => sinks.write(own, warn) }, () =>
      opened.run({ text, ...(images && { images }) }, supervisor.stopped),
    );
    await sinks.finish(result, stored.path);
    if (sinks.hasFailed && result.subtype !== 'error_interrupted') return EXIT_FAULT;
    return exitCodeOf(result.subtype, given['exit-zero'] !== undefined, supervisor.signal);
  } finally {
    journal?.close();
    await withinGrace(session?.close()).catch((error: unknown) => {
      onFailure(redact(`Could not close the session: ${messageOf(error)}`));
    });
  }
}
