// How costs grow with the repository's size and with the run's length.
import '../support/isolate';
import { execFileSync } from 'node:child_process';
import { median } from './median';
import { repositoryOf, fileNumber } from './repository';
import { playScript, type Turn } from './scripted-run';

const [SMALL, LARGE] = [100, 100_000];
const ROUNDS = 7;
const TURNS = 20;
const LONG_RUN = 2000;

function judge(what: string, measured: string, ratio: number, limit: number) {
  console.log(
    `${what}: ${measured}; ${ratio.toFixed(2)} times, limit ${limit.toFixed(2)}${ratio > limit ? ' MISSED' : ''}`,
  );
  if (ratio > limit) process.exitCode = 1;
}

const ms = (value: number) => `${value.toFixed(1)} ms`;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const read = (n: number): Turn => ['read_file', { path: fileNumber(n) }];

function gitStatusMs(cwd: string): number {
  const began = performance.now();
  execFileSync('git', ['status', '--porcelain'], { cwd });
  return performance.now() - began;
}

async function costsIn(root: string) {
  const play = async (turn: (n: number) => Turn) => {
    const run = await playScript(root, TURNS, turn);
    execFileSync('git', ['checkout', '--quiet', '.'], { cwd: root });
    return { start: run.startMs, turn: mean(run.turns.map(({ ms }) => ms)) };
  };
  const status = gitStatusMs(root);
  const reading = await play(read);
  const shell = await play((n) => ['bash', { command: `cat ${fileNumber(n)}` }]);
  const edit = await play((n) => [
    'edit_file',
    { path: fileNumber(n), old_string: 'file', new_string: 'edit' },
  ]);
  // Git reads files as new as its index again, until it has written a newer one.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  gitStatusMs(root);
  return { start: reading.start, read: reading.turn, edit: edit.turn, shell: shell.turn, status };
}

async function bySize() {
  const roots = [repositoryOf(SMALL), repositoryOf(LARGE)];
  const rounds = [[], []];
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, root] of roots.entries()) rounds[index].push(await costsIn(root));
  const of = (key: string) => rounds.map((costs) => median(costs.map((it) => it[key])));
  console.log(`${SMALL} files, then ${LARGE}:`);
  for (const key of ['start', 'read', 'edit']) {
    const [small, large] = of(key);
    judge(`  ${key}`, `${ms(small)}, then ${ms(large)}`, large / small, 2);
  }
  const [[small, large], [, status]] = [of('shell'), of('status')];
  judge(
    '  shell',
    `${ms(small)}, then ${ms(large)}, adding to a git status of ${ms(status)}`,
    (large - small) / status,
    1.5,
  );
}

async function byLength() {
  const { turns } = await playScript(repositoryOf(LONG_RUN), LONG_RUN, read);
  const around = (end: number, key: string) => median(turns.slice(end - 100, end).map((turn) => turn[key]));
  const of = (key: string) => [around(200, key), around(LONG_RUN, key)];
  const [[fewBytes, manyBytes], [early, late], [less, more]] = [of('bytes'), of('ms'), of('peakMiB')];
  console.log(
    `Turns 101 to 200, then the last 100 of ${LONG_RUN}, as the request grows from ${fewBytes} to ${manyBytes} bytes:`,
  );
  judge('  time', `${ms(early)}, then ${ms(late)}`, late / early, manyBytes / fewBytes);
  judge(
    '  peak memory',
    `${less.toFixed(0)} MiB, then ${more.toFixed(0)} MiB`,
    more / less,
    manyBytes / fewBytes,
  );
}

const [part] = process.argv.slice(2);
if (part !== 'turns') await bySize();
if (part !== 'files') await byLength();
