import { realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { loadConfig } from '../../shared/config/load';
import { didYouMean, nearest } from '../../shared/config/nearest';
import { UsageError } from '../../shared/protocol/errors';
import { CHECK_OPTIONS, type CheckArguments, secondsOf } from '../hook/check-options';
import { install, type Outcome, uninstall } from '../hook/install';
import { type AgentName, AGENTS, commandLine } from '../hook/install-agents';
import { describeOptions, type Option, overridesOf, parseOptions } from '../options';
import { harmless } from '../output/harmless';
import { complain, stdout } from '../output/streams';
import { counted } from '../output/words';

const NAMES = Object.keys(AGENTS);

// prettier-ignore
const OPTIONS = {
  project: { group: 'Options', help: "Edit the settings of the current folder, not the user's." },
  help: { group: 'Options', short: 'h', help: 'Show this help.' },
  ...CHECK_OPTIONS,
} satisfies Record<string, Option>;

function showHelp(): number {
  stdout.write(`Puts the guard into another coding agent, through that agent's hooks.

Usage: headless-runner hook install AGENT [--project] [--check COMMAND]
       headless-runner hook uninstall AGENT [--project]
       headless-runner hook AGENT     What the agent runs, with one event on standard input.

AGENT is one of ${NAMES.join(', ')}. All else in its settings is kept.
CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME and COPILOT_HOME say where the user's settings are.
The hooks name this copy of Node and of headless-runner: install again after moving either.

${describeOptions(OPTIONS)}
`);
  return 0;
}

const isAgent = (word: string): word is AgentName => NAMES.includes(word);

function unknown(what: string, word: string | undefined, choices: string[]): UsageError {
  const problem =
    word === undefined
      ? `Name an ${what}.`
      : `Unknown ${what} ${JSON.stringify(word)}.${didYouMean(nearest(word, choices) ?? choices.find((choice) => word.includes(choice)))}`;
  return new UsageError(`${problem} Choose from: ${choices.join(', ')}. See hook --help.`);
}

function say(line: string): void {
  stdout.write(`${harmless(line)}\n`);
}

/** The options as the hook is to get them. Bad ones are refused now, since a hook's errors are easy to miss. */
function checkWords(parsed: CheckArguments): string[] {
  const { given } = parsed;
  const names = Object.keys(CHECK_OPTIONS) as (keyof typeof CHECK_OPTIONS)[];
  const words = names.flatMap((name) => (given[name] ?? []).flatMap((value) => [`--${name}`, value]));
  if (words.length === 0) return words;
  if (!given.check) throw new UsageError(`${words[0] ?? ''} needs a command to run: --check COMMAND.`);
  if (given.check.some((command) => command.trim() === ''))
    throw new UsageError('--check needs a command, and was given none.');
  loadConfig({
    root: process.cwd(),
    env: process.env,
    trusted: false,
    ...overridesOf<string>(OPTIONS, parsed),
  });
  return words;
}

function add(file: string, name: AgentName, inProject: boolean, parsed: CheckArguments): Outcome {
  const words = checkWords(parsed);
  const seconds = words.length > 0 ? secondsOf(parsed) : undefined;
  const paths = [process.execPath, realpathSync(process.argv[1] ?? '')].map((path) =>
    path.replaceAll(sep, '/'),
  );
  const outcome = install(file, name, commandLine([...paths, 'hook', name, ...words], seconds));
  const { title, nextStep } = AGENTS[name];
  say(outcome.changed ? `Installed the guard for ${title} in ${file}.` : `The guard is already in ${file}.`);
  if (seconds === undefined)
    say('Its answers are not checked. To hold them to a command, add --check COMMAND.');
  else if (inProject) say('Once it has changed files, its answers are held to your checks.');
  else
    say(
      'Your checks will run in every folder in which it changes files, outside its sandbox. --project keeps them to one.',
    );
  say(nextStep);
  if (inProject) say('The hooks name paths on this machine, so they will not work in a checkout elsewhere.');
  if (paths.some((path) => path.includes('/_npx/')))
    complain(
      "This copy is in npx's temporary cache, and the hooks stop working when that is cleared. Install the package with npm install -g, then run this again.",
    );
  return outcome;
}

function takeOut(file: string, name: AgentName, inProject: boolean): Outcome {
  const outcome = uninstall(file, name);
  const elsewhere = inProject
    ? "Without --project, the user's settings are edited."
    : "--project edits this folder's settings.";
  say(outcome.changed ? `Removed the guard from ${file}.` : `Nothing to remove from ${file}. ${elsewhere}`);
  return outcome;
}

export function execute(args: string[]): Promise<number> {
  const parsed = parseOptions(OPTIONS, args);
  const { given, positionals } = parsed;
  if (given.help) return Promise.resolve(showHelp());
  const [action, name, extra] = positionals;
  if (action !== 'install' && action !== 'uninstall')
    throw unknown('action or agent', action, ['install', 'uninstall', ...NAMES]);
  if (name === undefined || !isAgent(name)) throw unknown('agent', name, NAMES);
  if (extra !== undefined)
    throw new UsageError(`Unexpected argument ${JSON.stringify(extra)}. See hook --help.`);
  const inProject = given.project !== undefined;
  const file = inProject ? resolve(AGENTS[name].projectFile) : AGENTS[name].userFile(process.env);
  const { custom } =
    action === 'install' ? add(file, name, inProject, parsed) : takeOut(file, name, inProject);
  if (custom > 0)
    say(`Left alone: ${counted(custom, 'hook')} in which a command of your own runs the guard.`);
  return Promise.resolve(0);
}
