// npm run test:mutation [-- guard|policy] [Stryker's flags, such as --mutate FILE]
import { spawnSync } from 'node:child_process';

const STRYKER = 'node_modules/@stryker-mutator/core/bin/stryker.js';
const TARGETS = ['guard', 'policy'];

const args = process.argv.slice(2);
const named = args[0]?.startsWith('-') === false ? args.shift() : undefined;
if (named !== undefined && !TARGETS.includes(named)) {
  console.error(`No mutation target "${named}". The targets: ${TARGETS.join(', ')}.`);
  process.exit(2);
}

function run(...command) {
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

for (const target of named ? [named] : TARGETS) {
  run(STRYKER, 'run', `test/mutation/${target}.mjs`, ...args);
  if (!args.includes('--mutate')) run(`test/mutation/${target}.removals.mjs`);
}
