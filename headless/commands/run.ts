import { version } from '../../package.json';
import { headerSecrets } from '../../shared/config/headers';
import { loadRunConfig, openProviders } from '../../shared/host/setup';
import { StoredSession } from '../../shared/host/stored';
import { contentStore } from '../../shared/journal/journal';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Image } from '../../shared/protocol/messages';
import { redactor } from '../../shared/workspace/secrets';
import { EXIT_FAULT, exitCodeOf } from '../exit-codes';
import { parseOptions } from '../options';
import { outputFormat } from '../output/formats';
import { complain, stdout, stopWaitingForReaders } from '../output/streams';
import { RUN_OPTIONS, runHelp } from '../run/options';
import { openSinks } from '../run/sinks';
import { sourcesOf } from '../run/sources';
import { Supervisor, withinGrace } from '../run/supervise';
import { readTask } from '../run/task';
import { warningOfUnreadInput } from '../run/unread-input';
import { inputFiles, outputFiles } from '../run/workspace';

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
  const { given, positionals } = parseOptions(RUN_OPTIONS, args);
  if (given.help ?? given.version) {
    stdout.write(given.help ? runHelp() : `${version}\n`);
    return 0;
  }

  if (given.resume && given.continue) throw new UsageError('Give --resume or --continue, not both.');

  const createRenderer = outputFormat(given['output-format']?.at(-1) ?? 'text');
  const sources = sourcesOf(given);
  const { root, env } = sources;
  const { config, warnings } = loadRunConfig(sources);
  if (
    !config.sandbox.enabled &&
    (given['sandbox-network'] ?? given['sandbox-writable'] ?? given['sandbox-hide'])
  ) {
    throw new UsageError(
      '--sandbox-network, --sandbox-writable and --sandbox-hide confine nothing without --sandbox.',
    );
  }
  const images = await readImages(given.image);
  const { text, hasReadInput } = await readTask(positionals, given['task-file']?.at(-1), warnings);
  const schemaPath = given['output-schema']?.at(-1);
  const answerFormat =
    schemaPath === undefined ? undefined : (await import('../run/output-schema')).answerFormatOf(schemaPath);
  const providers = await openProviders({ root, config, env, warnings });

  const stored = new StoredSession(env, onFailure);
  const resumed =
    (given.resume ?? given.continue) &&
    (await (await import('../../shared/host/resume')).resumeSession(stored, root, given.resume?.at(-1)));
  const { id, home } = stored;
  const outputs = {
    journal: given.journal?.at(-1),
    patch: given.patch?.at(-1),
    atif: given.atif?.at(-1),
    summary: given.summary?.at(-1),
  };
  const redact = redactor(env, headerSecrets(config.headers));
  try {
    const supervisor = new Supervisor({ sessionId: id, checks: config.checks, redact });
    const { timeout } = config.budget;
    if (timeout !== undefined) setTimeout(() => stopWaitingForReaders(EXIT_FAULT), timeout * 1000).unref();
    // Before a new journal or a copy, so that bad usage leaves no empty one and overwrites no earlier one.
    const session = await stored.open({
      root,
      config,
      ...providers,
      answerFormat,
      ownFiles: outputFiles(Object.values(outputs)),
      history: resumed?.history,
      signal: supervisor.stopped,
      onEvent: supervisor.onEvent,
    });
    const shownJournal = outputs.journal ?? stored.journalPath;
    const where = {
      store: contentStore(home),
      journalPath: shownJournal,
      patchPath: outputs.patch,
      summaryPath: outputs.summary,
    };
    const sinks = await openSinks(
      { root, env, config, ...where, warn: (message) => onFailure(redact(message)) },
      outputs,
      inputFiles(given, config, root, home),
      resumed?.file,
    );
    const journal = stored.startJournal(sinks.journalCopy);
    const renderer = createRenderer({ root, journalPath: shownJournal });
    const publish = (event: AgentEvent): void => {
      sinks.add(event, journal.append(event));
      renderer.add(event);
    };
    const warn = (message: string): void => publish({ type: 'warning', message: redact(message) });

    [...warnings, ...(resumed?.warnings ?? [])].forEach(warn);
    stdout.onClosed(() => supervisor.interrupt('SIGPIPE'));
    const result = await supervisor.watch({ publish, conclude: (own) => sinks.write(own, warn) }, () => {
      const run = session.run({ text, ...(images && { images }) }, supervisor.stopped);
      return hasReadInput ? run : warningOfUnreadInput(run);
    });
    await renderer.close?.(result);
    await sinks.finish(result, journal.path);
    if (sinks.hasFailed && result.subtype !== 'error_interrupted') return EXIT_FAULT;
    return exitCodeOf(result.subtype, given['exit-zero'] !== undefined, supervisor.signal);
  } finally {
    await withinGrace(stored.close()).catch((error: unknown) => {
      onFailure(redact(`Could not close the session: ${messageOf(error)}`));
    });
  }
}
