// How fast the built `audit` reads generated runs, and whether its memory grows with their number.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MIN_MB_PER_SECOND = 30;
const MAX_MEMORY_GROWTH = 1.3;
const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));

/** Every tenth run ends in a loop. */
function runOf(id: number) {
  const turns = Array.from({ length: 40 }, (_, turn) => {
    const name = `module_${(id * 40 + (id % 10 === 0 ? Math.min(turn, 20) : turn)).toString(36)}`;
    const source = Array.from(
      { length: 40 },
      (_, line) => `    value_${line} = ${name}.lookup("key", ${line})\n`,
    ).join('');
    const calls = [
      { tool: 'read_file', args: { path: `src/${name}.py` }, output: source },
      { tool: 'bash', args: { command: `grep -rn ${name} src` }, output: source, exitCode: 0 },
      { tool: 'edit', args: { path: `src/${name}.py`, old: 'lookup', new: name }, output: source },
    ];
    return { text: `Next I look at how ${name} is used.`, calls: [calls[turn % 3]] };
  });
  return `${JSON.stringify({ id: String(id), turns })}\n`;
}

/** By CPU time, which other work on the machine disturbs least. */
function measure(folder: string, runs: number) {
  const [file, probe] = [join(folder, `${runs}.jsonl`), join(folder, 'probe.cjs')];
  for (let id = 0; id < runs; id++) appendFileSync(file, runOf(id));
  writeFileSync(
    probe,
    "process.on('exit', () => require('fs').writeSync(2, JSON.stringify(process.resourceUsage())));",
  );
  const { stdout, stderr, status } = spawnSync(
    process.execPath,
    ['-r', probe, RUNNER, 'audit', file, '--output-format', 'json'],
    {
      env: { HOME: folder, HEADWAY_HOME: folder },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    },
  );
  if (status !== 0 || stdout.trim().split('\n').length !== runs)
    throw new Error(`The audit failed: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const { size } = statSync(file);
  const [speed, memory] = [size / (userCPUTime + systemCPUTime), maxRSS / 1024];
  console.log(
    `${runs} runs, ${(size / 1e6).toFixed(0)} MB: ${speed.toFixed(1)} MB per CPU second, ${memory.toFixed(0)} MiB at most`,
  );
  return { speed, memory };
}

const folder = mkdtempSync(join(tmpdir(), 'headway-bench-'));
try {
  const [few, many] = [measure(folder, 1000), measure(folder, 4000)];
  if (many.speed < MIN_MB_PER_SECOND || many.memory > few.memory * MAX_MEMORY_GROWTH) {
    console.error(
      `Wanted ${MIN_MB_PER_SECOND} MB/s or more, and at most ${MAX_MEMORY_GROWTH} times the memory.`,
    );
    process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
