// Runs the built command, and fails if it hangs or leaves a process. Needs Linux's /proc.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Script, startModelServer } from '../support/model-server';
import { type Launch, runCommand } from '../support/runner';

/** Both are far below the 100 seconds that the scripts' children sleep. */
const HANG_MS = 40_000;
const ORPHAN_MS = 10_000;

function processesWith(marker: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return Number(pid) > 0 && readFileSync(`/proc/${pid}/environ`, 'latin1').includes(marker);
    } catch {
      return false;
    }
  });
}

async function assertNoOrphan(marker: string, patience: number) {
  const deadline = Date.now() + patience;
  let left;
  while ((left = processesWith(marker)).length > 0 && Date.now() < deadline) await sleep(50);
  const names = left.map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '));
  for (const pid of left) process.kill(Number(pid), 'SIGKILL');
  assert.deepEqual(names, [], 'Processes were left running');
}

/** What follows the last line end is a line that was cut. */
export const wholeLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export async function launch(protocol: string, script: Script, args: string[], options: Launch) {
  const server = await startModelServer(script);
  const marker = randomUUID();
  const flags = [
    ...['--provider', protocol, '--base-url', server.url + (protocol === 'openai' ? '/v1' : '')],
    ...['--model', 'scripted', '--context-window', '200000', '--output-format', 'stream-json'],
    ...['--permission-mode', 'bypass', '--check', 'test -f a.txt'],
  ];
  let child, timer;
  let hung = false;
  try {
    const run = await runCommand([...flags, ...args], {
      ...options,
      env: { ...options.env, FAULT_RUN: marker },
      during(started) {
        child = started;
        timer = setTimeout(() => (hung = child.kill('SIGKILL')), HANG_MS);
        return options.during?.(child);
      },
    });
    // Only a killed process may leave the clean-up to its watchdog.
    await assertNoOrphan(marker, child.signalCode === 'SIGKILL' ? ORPHAN_MS : 0);
    assert.ok(!hung, `The run hung after: ${run.stdout.slice(-300)}`);
    return { ...run, diedOf: child.signalCode, events: wholeLines(run.stdout), requests: server.requests };
  } finally {
    clearTimeout(timer);
    await server.close();
  }
}
export type Run = Awaited<ReturnType<typeof launch>>;
