// Whether a command is a declared check, run on fewer tests and otherwise the same.
import { existsSync, statSync } from 'node:fs';
import * as z from 'zod';
import { tryRead } from '../workspace/files';
import { tryLocate } from '../workspace/path-pattern';
import type { CommandPaths } from './command-paths';
import type { FilePolicy } from './files';
import { readScript, type Run } from './script';
import { runnerIn, scriptIn, type Runner, type RunnerCall } from './test-runners';

const MAX_NESTED_SCRIPTS = 4;
const PACKAGE_SCRIPT = /^(?:(npm|pnpm|yarn) (?:run )?|bun run )(\w[\w:.-]*)/;
/** Options known to take no value, so that the next word is not theirs. */
const SWITCH = /^(-[qvxs]+|--|--?(test|run|race|short|cover|verbose|quiet|ci|runInBand|recursive|exit))$/;
/** Some runners read more arguments from `@file`. */
const NO_OPTION = /^[^-@]/;

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });

interface Place {
  paths: CommandPaths;
  files: FilePolicy;
  isTest: (path: string) => boolean;
}

export function runsFewerTests(run: Run, checks: string[], place: Place): boolean {
  return checks.some((check) => {
    const commands = commandsIn(check);
    return commands.some((command) => {
      if (command.assignments.join(' ') !== run.assignments.join(' ')) return false;
      const declared = valuesOf(command);
      // An expansion is the check's own, or it is not allowed.
      const isOwn = (text: string): boolean => command.args.some((arg) => arg.text === text);
      if (!run.args.every(({ kind, text }) => kind === 'fixed' || isOwn(text))) return false;
      const calls = callsIn(declared, place, commands.length === 1);
      return calls.length > 0 && calls.every((call) => narrows(declared, valuesOf(run), call, place));
    });
  });
}

function commandsIn(source: string): Run[] {
  const { parts, problem } = readScript(source, []);
  return problem ? [] : parts.filter((part): part is Run => part.kind === 'run' && part.wrappers === 0);
}

const valuesOf = ({ args }: Run): string[] => args.map(({ value }) => value);

/** `dashes` is set if options reach the runner only after a `--`. */
type Call = RunnerCall & { dashes?: boolean };

/** The runner that gets the words added to a command. After a `cd`, which may fail, there can be several. */
function callsIn(words: string[], place: Place, mayBeScript: boolean, depth = 0): Call[] {
  const [, manager, name = ''] = PACKAGE_SCRIPT.exec(words.join(' ')) ?? [];
  const scripts = name === '' ? [] : packageScripts(name, place);
  if (scripts.length === 0) {
    const call = runnerIn(words) ?? (mayBeScript ? scriptIn(words) : undefined);
    return call ? [call] : [];
  }
  const inner = scripts.map((script) => {
    // A package manager adds the words to the end of the script's text.
    const last = commandsIn(`${script} ADDED`).find((command) => command.args.at(-1)?.text === 'ADDED');
    if (!last || depth === MAX_NESTED_SCRIPTS) return [];
    const own = valuesOf(last).slice(0, -1);
    return callsIn(own, place, true, depth + 1).map(({ runner, dashes }) => ({
      runner: dashes ? { ...runner, filters: [] } : runner,
      head: words.length,
      dashes: manager === 'npm' && !words.includes('--'),
    }));
  });
  return inner.some((calls) => calls.length === 0) ? [] : inner.flat();
}

function packageScripts(name: string, { paths }: Place): string[] {
  return paths.named('package.json').paths.flatMap((path) => {
    try {
      const { scripts } = Manifest.parse(JSON.parse(new TextDecoder().decode(tryRead(path))));
      return Object.hasOwn(scripts, name) ? (scripts[name] ?? []) : [];
    } catch {
      return [];
    }
  });
}

/** All the check's words must be there in order, but for the tests that it names, if others stand in for them. */
function narrows(declared: string[], words: string[], { runner, head, dashes }: Call, place: Place): boolean {
  const isFree = (index: number): boolean => {
    const before = declared[index - 1] ?? '';
    return index >= head && (!/^-[^=]*$/.test(before) || SWITCH.test(before));
  };
  const isTarget = (word: string, index: number): boolean =>
    isFree(index) && runner.operand !== 'name' && namesTests(word.replace(/[^/]*\*.*/s, ''), runner, place);
  const targets = declared.filter(isTarget);
  const kept = [...declared.entries()].filter(([index, word]) => !isTarget(word, index));

  let [next, added, chosen] = [0, 0, 0];
  let reachesRunner = !dashes;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const [position, expected] = kept[next] ?? [];
    if (word === expected) next++;
    else if (position !== undefined && !isFree(position)) return false;
    else if (word === '--' && !reachesRunner) reachesRunner = true;
    else if (word === '--' && runner.operand === 'name' && position === undefined) continue;
    else if (targets.includes(word)) chosen++;
    else if (runner.filters.includes(word.replace(/=.*/s, ''))) {
      const joined = word.includes('=');
      const value = joined ? word.slice(word.indexOf('=') + 1) : (words[++index] ?? '');
      // Maven would take a separate word for a goal.
      const isValue = joined || (NO_OPTION.test(value) && !word.startsWith('-D'));
      if (!reachesRunner || !isValue || runner.plain?.test(value) === false) return false;
      added++;
    } else if (namesTests(word, runner, place) && isWithin(word, targets)) {
      added++;
      chosen++;
    } else return false;
  }
  return next === kept.length && (targets.length > 0 ? chosen > 0 : added > 0);
}

function isWithin(path: string, targets: string[]): boolean {
  const folderOf = (text: string): string =>
    `${text.replace(/[^/]*\*.*|\.\.\.$|:.*/s, '')}/`.replace(/\/+/g, '/').replace(/^\.?\//, '');
  return targets.length === 0 || targets.some((target) => folderOf(path).startsWith(folderOf(target)));
}

function namesTests(word: string, { operand }: Runner, { paths, files, isTest }: Place): boolean {
  if (operand === undefined || !NO_OPTION.test(word)) return false;
  if (operand === 'name') return /^[\w:]+$/.test(word);
  // Go would fetch a package that is named otherwise.
  if (operand === 'package' && !/^\.(\/|$)/.test(word)) return false;
  const path = word.replace(operand === 'package' ? /\.\.\.$/ : /::[^/]*$|(:\d+)+$/, '');
  if (path.split('/').includes('..')) return false;
  const found = paths.named(path);
  const existing = found.paths.filter((name) => existsSync(name));
  const holdsTests = (name: string): boolean => {
    const location = tryLocate(files.root, name);
    if (!location?.inside || files.denial('read_file', 'read', name)) return false;
    if (!statSync(name).isDirectory()) return isTest(location.relative);
    return operand !== 'test' || isTest(`${location.relative}/`);
  };
  return found.complete && existing.length > 0 && existing.every(holdsTests);
}
