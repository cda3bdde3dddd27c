import { appendFileSync } from 'node:fs';
import { headwayHome } from '../../shared/config/home';
import { recoverExperiments } from '../../shared/host/experiment';
import { proveTree, type TreeProof } from '../../shared/host/prove-tree';
import { loadRunConfig } from '../../shared/host/setup';
import { contentStore } from '../../shared/journal/journal';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Proof } from '../../shared/protocol/proof';
import { type ChangedFile, fileWords, proofLine, remarksOf } from '../../shared/views/proof-words';
import { diffstat } from '../../shared/workspace/diffstat';
import { exitCodeOf } from '../exit-codes';
import { describeOptions, type Option, overridesOf, parseOptions, wantsJson } from '../options';
import { harmless, jsonLine } from '../output/harmless';
import { ProgressLog } from '../output/progress';
import { Screen } from '../output/screen';
import { complain, stdout, stopWaitingForReaders } from '../output/streams';
import { RUN_OPTIONS } from '../run/options';
import { inputFiles, outputFiles, workspaceAt } from '../run/workspace';
import { OutputFile } from '../sinks/output-file';
import { proofMarkdown } from '../sinks/summary';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

// prettier-ignore
const OPTIONS = {
  check: { ...RUN_OPTIONS.check, group: 'Proof', help: 'Must pass. Repeatable.' },
  base: { group: 'Proof', value: 'REF', help: 'Judge the change since the merge base with this. Default: HEAD.' },
  protect: { ...RUN_OPTIONS.protect, group: 'Proof', help: 'These files must be as they were. Repeatable.' },
  require: { ...RUN_OPTIONS.require, group: 'Proof', help: 'The lowest level that exits with 0: proven, passing or doubtful.' },
  cwd: { ...RUN_OPTIONS.cwd, group: 'Settings' },
  config: { ...RUN_OPTIONS.config, group: 'Settings' },
  'trust-workspace': { group: 'Settings', help: "Let the workspace's .headway/config.json run checks." },
  'pass-env': { ...RUN_OPTIONS['pass-env'], group: 'Settings' },
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default: progress on stderr) or json.' },
  summary: { group: 'Output', value: 'FILE', help: 'Write the proof there in Markdown, as for a pull request.' },
  help: RUN_OPTIONS.help,
} satisfies Record<string, Option>;

const HELP = `Says what the checks prove of the change in a git working tree, whoever made it. It calls no model.
It takes the change back while it runs the checks on the old files, so do not edit meanwhile.
Exits with 5 if a check fails, failing tests were dropped or the level is below --require.

Usage: headless-runner proof --check COMMAND [options]
`;

const warn = (message: string): void => complain(`warning: ${message}`);

function asText({ proof, objections }: TreeProof, files: ChangedFile[]): string {
  const said = new Set([...objections, ...remarksOf(proof).map(({ text }) => text)]);
  const names = files.map((file) => fileWords(file).replaceAll('\n', '\\n'));
  return `${harmless([...names, proofLine(proof), ...said].join('\n'))}\n`;
}

function tellGitHub({ level, concerns }: Proof, markdown: string, env: NodeJS.ProcessEnv): void {
  const kinds = new Set(concerns.map(({ kind }) => kind));
  const texts = {
    GITHUB_OUTPUT: `proof=${level}\nconcerns=${[...kinds].join()}\n`,
    GITHUB_STEP_SUMMARY: `\n${markdown}`,
  };
  for (const [variable, text] of Object.entries(texts)) {
    try {
      if (env[variable]) appendFileSync(env[variable], text);
    } catch (error) {
      warn(`Cannot write to ${variable}: ${messageOf(error)}`);
    }
  }
}

export async function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(OPTIONS, args);
  const { given, positionals } = parsed;
  if (given.help) {
    stdout.write(`${HELP}\n${describeOptions(OPTIONS)}\n`);
    return 0;
  }
  if (positionals.length > 0) throw new UsageError(`Unexpected argument ${JSON.stringify(positionals[0])}.`);
  const { env } = process;
  const asJson = wantsJson(given['output-format']?.at(-1));
  const root = workspaceAt(given.cwd?.at(-1));
  const home = headwayHome(env);
  const store = contentStore(home);

  // A signal must not end the process while files are taken back.
  const interrupt = new AbortController();
  for (const name of SIGNALS)
    process.on(name, () => {
      stopWaitingForReaders(exitCodeOf('error_interrupted', false, name));
      interrupt.abort(name);
    });
  const { signal } = interrupt;
  let screen: Screen | undefined;
  try {
    // The workspace's config may be among the files that are out of place.
    await recoverExperiments({ root, store, signal, warn });
    const { config, warnings } = loadRunConfig({
      serverFiles: false,
      root,
      env,
      file: given.config?.at(-1),
      trusted: given['trust-workspace'] !== undefined,
      ...overridesOf(OPTIONS, parsed),
    });
    warnings.forEach(warn);
    const summaryPath = given.summary?.at(-1);
    const taken = inputFiles(given, config, root, home).map(([name, path]): [string, string] => [
      `that would overwrite ${name}`,
      path,
    ]);
    const summary =
      summaryPath === undefined ? undefined : new OutputFile('--summary', summaryPath, env, taken);
    summary?.empty();

    const log = new ProgressLog();
    screen = asJson ? undefined : new Screen(() => ({ text: 'Running the checks', tone: 'dim' }));
    const emit = (event: AgentEvent): void => {
      if (event.type === 'warning') warn(event.message);
      else screen?.print(log.linesFor(event));
    };
    const base = given.base?.at(-1) ?? 'HEAD';
    const judged = await proveTree({
      root,
      base,
      config,
      env,
      signal,
      emit,
      ownFiles: outputFiles([summaryPath]),
    });
    screen?.endStatus();

    const { proof, objections, changes } = judged;
    const files = await diffstat(changes, { root, store });
    stdout.write(asJson ? jsonLine({ type: 'proof', ...proof }) : asText(judged, files));
    const markdown = proofMarkdown(proof, files, objections);
    if (env.GITHUB_ACTIONS === 'true') tellGitHub(proof, markdown, env);
    summary?.write(markdown);
    return exitCodeOf(objections.length > 0 ? 'error_unverified' : 'success', false);
  } catch (error) {
    if (!signal.aborted) throw error;
    return exitCodeOf('error_interrupted', false, signal.reason as NodeJS.Signals);
  } finally {
    screen?.endStatus();
  }
}
