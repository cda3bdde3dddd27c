// Disables each rule of the guard and each rule for answers in turn, and expects a test to fail.
// Stryker cannot: it empties a table whole, and never takes out one entry.
import { build } from 'esbuild';
import Mocha from 'mocha';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { testsOf } from './base.mjs';

const FOLDER = '.cache/mutation/guard/removals';
const sourceOf = (file) => resolve(`shared/${file}.ts`);

const [, listed] = /RULES = \[([^\]]+)\]/.exec(readFileSync(sourceOf('guard/rules'), 'utf8'));

/** The rule, its file in shared, its code, and the code without the rule. */
const REMOVALS = [
  // A silent rule keeps its state and its counter, so only a test of what it finds can miss it.
  ...listed
    .match(/\w+/g)
    .map((name) => [
      `the ${name} rule`,
      'guard/rules',
      listed,
      listed.replace(
        new RegExp(`\\b${name}\\b`),
        '{ ...$&, observe: (...seen) => void $&.observe(...seen) }',
      ),
    ]),
  ['a repeated write is refused', 'guard/monitor', '&& changesNothing()', '&& false'],
  ['the ladder refuses', 'guard/ladder', 'ladder.refusing = worst', 'void 0'],
  ['the ladder ends the run', 'guard/ladder', 'return true', 'return false'],
  ['the strict preset ends it at once', 'guard/judge', "preset === 'strict'", "preset === ''"],
  ['a failing check holds an answer back', 'proof/readiness', "weight !== 'note'", "weight === 'minor'"],
  ['to-do items hold an answer back', 'proof/todos', "? 'minor' : 'note'", "? 'note' : 'note'"],
  ['to-do items do so only after a write', 'proof/todos', 'wrote && ', ''],
  ['to-do items do so only with no person', 'proof/todos', ' && !watched', ''],
  ['to-do items do so only once when the checks pass', 'proof/readiness', 'waived ? [] : ', ''],
  [
    'the third unready answer ends the run',
    'proof/readiness',
    'state.sentBackSinceProgress >= SEND_BACKS',
    'false',
  ],
  [
    'answers are sent back a bounded number of times',
    'proof/readiness',
    'state.sentBack >= MAX_SEND_BACKS',
    'false',
  ],
  ['errors and refusals arm a pass', 'proof/readiness', "obstacle === 'errors'", 'false'],
  ["the guard's refusal arms a pass", 'proof/readiness', "obstacle === 'guard'", 'false'],
  ['a write or command revokes a pass', 'proof/readiness', "succeeded === 'work'", 'false'],
  ['passing checks void a pass', 'proof/readiness', "passed.checks ? 'none' : ", ''],
  ['a message, review or fresh start ends a pass', 'proof/readiness', 'if (startsOver(event))', 'if (false)'],
  ['an obstructed answer is blocked', 'proof/readiness', "if (pass === 'obstructed'", 'if (false'],
  ['an unready answer under a pass is blocked', 'proof/readiness', "pass === 'armed'", 'false'],
  [
    'a cited command must have succeeded',
    'proof/receipts',
    'if (!succeeded)',
    'if (succeeded === undefined)',
  ],
  ['a cited command must have run', 'proof/receipts', 'if (!succeeded)', 'if (succeeded === false)'],
  [
    'a cited path must have been written',
    'proof/receipts',
    'if (!recall(ledger.paths',
    'if (false && !recall(ledger.paths',
  ],
  ['evidence must cite something', 'proof/receipts', 'receipts.length > 0', 'true'],
  ['only a listed item can be closed', 'proof/todos', 'if (!todos.some(', 'if (false && !todos.some('],
  ['an item is closed only on evidence', 'proof/todos', "'problem' in confirmation", 'false'],
  ['a done item needs evidence', 'proof/todos', 'needsEvidence && ', 'false && '],
  ['the model cannot write evidence', 'proof/todos', 'old.find(', '[...old, ...written].find('],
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
  await build({ ...testsOf(['test/guard', 'test/proof'], plugins), outfile });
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
