// The guard's time for each call, and the size of its state, over a long run of typical calls.
import { MAIN } from '../../shared/guard/monitor';
import { guardWith, replyOf, resultOf } from '../support/guard';

const CALLS = 100_000;
const BLOCK = 10_000;
const LIMIT_MICROSECONDS = 100;

const lines = (n: number, count: number) =>
  Array.from(
    { length: count },
    (_, line) => `${line + 1}\t  const value${n}_${line} = compute(input, ${n + line});`,
  ).join('\n');

/** Reads, searches, edits and test runs in turn, with about 1 kB of output on average. */
function step(n: number) {
  const path = `src/module${n}.ts`;
  const [tool, args, output] = [
    ['read_file', { path }, lines(n, 45)],
    ['bash', { command: `grep -rn value${n} src` }, lines(n, 10)],
    ['edit_file', { path, old_string: lines(n, 2), new_string: lines(n, 3) }, `Edited ${path}.`],
    [
      'bash',
      { command: 'npm test' },
      `${lines(n, 15)}\nAssertionError: case ${n}\n  3 passing (12ms)\n  ${n % 7} failing`,
    ],
  ][n % 4];
  return {
    tool,
    args,
    outcome: n % 4 === 3 ? 'error' : 'ok',
    output,
    workspace: String((n + 2) >> 2),
  };
}

function eventsOf(n: number) {
  const taken = step(n);
  return [replyOf(n + 1, [taken]), resultOf(n + 1, 0, taken)];
}

const { monitor, save } = guardWith();
console.log('calls    µs a call  state, kB');
for (let first = 0; first < CALLS; first += BLOCK) {
  // Parsed, so that the strings are flat, as a host's are.
  const turns = JSON.parse(
    JSON.stringify(Array.from({ length: BLOCK }, (_, index) => eventsOf(first + index))),
  );
  const before = process.cpuUsage();
  for (const [reply, result] of turns) {
    monitor.observe(reply);
    monitor.screen(MAIN, result.tool, reply.calls[0].arguments);
    monitor.observe(result);
  }
  const { user, system } = process.cpuUsage(before);
  const each = (user + system) / BLOCK;
  const size = save().length / 1000;
  console.log(`${String(first + BLOCK).padEnd(8)} ${each.toFixed(1).padEnd(10)} ${size.toFixed(0)}`);
  if (each >= LIMIT_MICROSECONDS) process.exitCode = 1;
}
