// How each test runner is told to run fewer tests.
import { programOf } from './words';

export interface Runner {
  /** Its options that choose tests by name. */
  filters: string[];
  /** What else chooses tests: a test's path, also any folder that it searches for tests, a Go package, a name. */
  operand?: 'test' | 'folder' | 'package' | 'name';
  /** The filters that are plain text to it, if not all are. */
  plain?: RegExp;
}

/** Build tools expand properties in a value. */
const NO_PROPERTIES = /^[\w.*#,+!~=&|() -]+$/;
const JEST: Runner = { filters: ['-t', '--testNamePattern'], operand: 'folder' };
const BY_PATH: Runner = { filters: [], operand: 'test' };

const RUNNERS: [command: RegExp, runner: Runner][] = [
  [/^py\.?test /, { filters: ['-k'], operand: 'folder' }],
  [/^unittest /, { filters: ['-k'], operand: 'test' }],
  [/^(jest|vitest( run)?|(react-scripts|bun) test) /, JEST],
  [/^(mocha|playwright test) /, { filters: ['-g', '--grep'], operand: 'test' }],
  [/^(node|tsx) (?=(.* )?--test )/, { filters: ['--test-name-pattern'], operand: 'test' }],
  [/^go test /, { filters: ['-run'], operand: 'package' }],
  [/^cargo (test|nextest run) /, { filters: [], operand: 'name' }],
  [/^rspec /, { filters: ['-e', '--example'], operand: 'folder' }],
  [/^mvnw? /, { filters: ['-Dtest'], plain: NO_PROPERTIES }],
  [/^gradlew? /, { filters: ['--tests'], plain: NO_PROPERTIES }],
  [/^dotnet test /, { filters: ['--filter'], plain: NO_PROPERTIES }],
  [/^(ava|tap|bats|prove|jasmine|phpunit|(deno|mix|dart|flutter|rails) test) /, BY_PATH],
];

/** Words that only start the next program. */
const LAUNCHER =
  /^(npx|bunx|c8|nyc|cross-env|env|\w+=\S*|timeout \w+|(uv|poetry|pdm|pipenv) run|(bundle|pnpm|yarn) exec|pnpm|yarn|python[\d.]* -m) /;
const OWN_SCRIPT = /^((node|tsx|(ba)?sh|python[\d.]*|ruby|perl|php) [^\s-]\S*|\S*(test|spec|check)\S*) /;

export interface RunnerCall {
  runner: Runner;
  /** How many words it takes to name the runner. */
  head: number;
}

/** The known runner that these words call. */
export function runnerIn(words: string[], start = 0): RunnerCall | undefined {
  const line = lineOf(words.slice(start));
  for (const [command, runner] of RUNNERS) {
    const found = command.exec(line);
    if (found) return { runner, head: start + wordsIn(found[0]) };
  }
  const launcher = LAUNCHER.exec(line);
  return launcher ? runnerIn(words, start + wordsIn(launcher[0])) : undefined;
}

/** A script of the project's own, whose options are unknown, can only be given a path, at the end. */
export function scriptIn(words: string[]): RunnerCall | undefined {
  return OWN_SCRIPT.test(lineOf(words)) ? { runner: BY_PATH, head: words.length } : undefined;
}

function lineOf([name = '', ...rest]: string[]): string {
  return [programOf(name), ...rest].map((word) => `${word.replace(/\s/g, '_')} `).join('');
}

const wordsIn = (start: string): number => start.split(' ').length - 1;
