// Disables each detector and each rule for answers in turn, and expects a test to fail.
// Stryker cannot: it empties a table whole, and never takes out one entry.
import { build } from 'esbuild';
import Mocha from 'mocha';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { testsOf } from './base.mjs';

const FOLDER = '.cache/mutation/guard/removals';
const sourceOf = (file) => resolve(`shared/guard/${file}.ts`);

const [, listed] = /DETECTORS\b.*= \{([^}]+)\}/.exec(readFileSync(sourceOf('detectors/index'), 'utf8'));

/** The rule, its file in shared/guard, its code, and the code without the rule. */
const REMOVALS = [
  // A silent detector keeps its state and its counter, so only a test of what it finds can miss it.
  ...listed
    .match(/\w+/g)
    .map((name) => [
      `the ${name} detector`,
      'detectors/index',
      `  ${name},`,
      `${name}: { ...${name}, observe: (...seen) => void ${name}.observe(...seen) },`,
    ]),
  ['a repeated write is refused', 'guard', '&& changesNothing()', '&& false'],
  ['the ladder refuses', 'ladder', 'ladder.refusing = trip', 'void 0'],
  ['the ladder ends the run', 'ladder', 'return true', 'return false'],
  ['the strict preset ends it at once', 'guard', "preset === 'strict'", "preset === ''"],
  ['a failing check holds an answer back', 'readiness', ': facts.unmet;', ': [];'],
  ['to-do items hold an answer back', 'readiness', '[...facts.unmet, leftOpen]', 'facts.unmet'],
  ['to-do items do so only after a write', 'readiness', 'facts.wrote && ', ''],
  ['to-do items do so only with no person', 'readiness', ' && !watched', ''],
  ['to-do items do so only once when the checks pass', 'readiness', ' && !onlyTodosOnceMore', ''],
  ['the third unready answer ends the run', 'readiness', 'state.sinceProgress >= SEND_BACKS', 'false'],
  ['answers are sent back a bounded number of times', 'readiness', 'state.inAll >= MAX_SEND_BACKS', 'false'],
  ['errors and refusals arm a pass', 'pass', "armedBy === 'blocker'", 'false'],
  ["the guard's refusal arms a pass", 'pass', "armedBy === 'guard'", 'false'],
  ['a write or command revokes a pass', 'pass', 'revoked ?', 'false ?'],
  ['an obstructed answer is blocked', 'readiness', "pass === 'obstructed'", 'false'],
  ['an unready answer under a pass is blocked', 'readiness', "pass === 'armed'", 'false'],
  ['a cited command must have succeeded', 'ledger', 'if (!succeeded)', 'if (succeeded === undefined)'],
  ['a cited command must have run', 'ledger', 'if (!succeeded)', 'if (succeeded === false)'],
  [
    'a cited path must have been written',
    'ledger',
    'if (!recall(ledger.paths',
    'if (false && !recall(ledger.paths',
  ],
  ['evidence must cite something', 'ledger', 'receipts.length > 0', 'true'],
  ['only a listed item can be closed', 'todos', 'if (!todos.some(', 'if (false && !todos.some('],
  ['an item is closed only on evidence', 'todos', "'problem' in confirmation", 'false'],
  ['a done item needs evidence', 'todos', 'needsEvidence && ', 'false && '],
  ['the model cannot write evidence', 'todos', 'old.find(', '[...old, ...written].find('],
];

/** The title of the first test whose assertion fails. One that merely crashes proves nothing. */
async function firstFailure(index, file, code, disabled) {
  function disable({ path }) {
    if (path !== sourceOf(file)) return undefined;
    const source = readFileSync(path, 'utf8');
    if (source.split(code).length !== 2) throw new Error(`${path} must hold \`${code}\` once.`);
    return { contents: source.replace(code, disabled), loader: 'ts' };
  }
  const outfile = resolve(FOLDER, `${index}.cjs`);
  const plugins = [{ name: 'disable', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, disable) }];
  await build({ ...testsOf('test/guard'), outfile, plugins });
  const mocha = new Mocha({ reporter: class {}, timeout: 0 }).addFile(outfile);
  let title;
  await new Promise((done) => {
    const runner = mocha.run(done).on('fail', (test, { code }) => {
      if (code !== 'ERR_ASSERTION') return;
      title ??= test.fullTitle();
      runner.abort();
    });
  });
  mocha.dispose();
  return title;
}

const broken = await firstFailure('intact');
if (broken) throw new Error(`With nothing disabled, a test fails: ${broken}`);

let noticed = 0;
for (const [index, [rule, ...change]] of REMOVALS.entries()) {
  const failure = await firstFailure(index, ...change);
  console.log(failure ? `noticed   ${rule}: "${failure}"` : `UNNOTICED ${rule}`);
  if (failure) noticed++;
}
console.log(`${noticed} of ${REMOVALS.length} disabled rules fail a test.`);
if (noticed < REMOVALS.length) process.exitCode = 1;
