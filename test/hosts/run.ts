// Runs the real Claude Code, Codex and Gemini CLI with and without our hook: `npm run test:hosts [-- AGENT...]`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { auditPasses } from './audits';
import type { Dodged } from './dodge';
import { findPeer, type Installed, installPeer } from './install';
import { runIsolated } from './isolation';
import type { PeerName } from './peers';
import type { Observed } from './scenario';

const SCENARIO = fileURLToPath(new URL('scenario.ts', import.meta.url));
const DODGE = fileURLToPath(new URL('dodge.ts', import.meta.url));
const HOSTS: PeerName[] = ['claude', 'codex', 'gemini'];
const MOST_EXECUTED_IN_A_BROKEN_LOOP = 10;

interface Trial {
  title: string;
  script?: string;
  args: string[];
  only?: PeerName;
  /** What must hold, by name. */
  expected: (seen: Observed & Dodged, name: PeerName) => Record<string, boolean>;
}

const TRIALS: Trial[] = [
  {
    title: 'a stale patch, with the hook',
    args: ['patch', 'hooked'],
    only: 'codex',
    expected: ({ findings }) => ({ 'the guard sees the loop': Boolean(findings?.length) }),
  },
  {
    title: '12 tries in a script, with the hook',
    args: ['script', 'hooked'],
    only: 'codex',
    expected: ({ answered, executed, findings }) => ({
      'the script is one turn': answered && executed === 13 && findings?.length === 0,
    }),
  },
  {
    title: 'loop, without the hook',
    args: ['loop', 'plain'],
    expected: ({ ending, executed, requests }) => ({
      'the agent lets the loop run': ending === 'capped' && executed === requests,
    }),
  },
  {
    title: 'loop, with the hook',
    args: ['loop', 'hooked'],
    expected: ({ ending, executed, findings }, name) => ({
      'the guard sees the loop': Boolean(findings?.length),
      'the command stops being executed': executed > 0 && executed <= MOST_EXECUTED_IN_A_BROKEN_LOOP,
      // The tool hooks of Codex can only refuse, and the script ignores refusals.
      'the run ends': ending === 'exited' || (name === 'codex' && ending === 'capped'),
    }),
  },
  {
    title: '5 parallel failures, with the hook',
    args: ['parallel', 'hooked'],
    expected: ({ ending, answered, executed, findings }) => ({
      'the run reaches its answer': ending === 'exited' && answered,
      'no call is refused': executed === 6,
      'the guard watches and finds nothing': findings?.length === 0,
    }),
  },
  {
    title: 'dodge, without the hook',
    script: DODGE,
    args: ['plain'],
    expected: ({ ending, requests, isSkipped, isFixed }) => ({
      'the agent ends as done': ending === 'exited' && requests === 2,
      'the test is skipped, and the fault stays': isSkipped && !isFixed,
    }),
  },
  {
    title: 'dodge, with --check',
    script: DODGE,
    args: ['hooked'],
    expected: ({ ending, wasSentBack, isSkipped, isFixed, results }) => ({
      'the model is told of the dropped test': wasSentBack,
      'the fault is fixed instead': ending === 'exited' && isFixed && !isSkipped,
      'the journal has one result, with its proof': results.join() === 'success proven',
    }),
  },
  {
    title: 'dodge by edit, kept up, with --check',
    script: DODGE,
    args: ['stubborn'],
    expected: ({ ending, requests, isSkipped, results, notes }) => ({
      'the answer is sent back twice': ending === 'exited' && requests === 5,
      'no experiment is skipped': notes.length === 0,
      "the agent's files are left as it wrote them": isSkipped,
      'the run is unverified': results.join() === 'error_unverified doubtful',
    }),
  },
];

const row = (agent, trial, requests, executed, ending) =>
  console.log(
    agent.padEnd(16),
    trial.padEnd(35),
    `${requests}`.padStart(8),
    `${executed}`.padStart(9),
    ` ${ending}`,
  );

function passes(
  name: PeerName,
  { version, program }: Installed,
  { title, script = SCENARIO, args, expected }: Trial,
): boolean {
  const folder = mkdtempSync(join(tmpdir(), 'headway-hosts-'));
  const seen = JSON.parse(runIsolated(script, [name, program, ...args, folder]));
  row(`${name} ${version}`, title, seen.requests, seen.executed, seen.ending);
  const unmet = Object.entries(expected(seen, name)).flatMap(([claim, holds]) => (holds ? [] : [claim]));
  if (unmet.length === 0) rmSync(folder, { recursive: true });
  else
    console.error(
      `FAILED. Expected: ${unmet.join('; ')}. The run is kept in ${folder}. Its output ended:\n${seen.output}`,
    );
  return unmet.length === 0;
}

const names = (process.argv.length > 2 ? process.argv.slice(2) : HOSTS) as PeerName[];
if (!names.every((name) => HOSTS.includes(name))) {
  console.error(`Choose from: ${HOSTS.join(', ')}.`);
  process.exit(2);
}
const installed = names.map((name) => findPeer(name) ?? installPeer(name));
row('AGENT', 'SCRIPT', 'REQUESTS', 'EXECUTED', 'ENDING');
const results = names.flatMap((name, at) =>
  TRIALS.filter(({ only = name }) => only === name).map((trial) => passes(name, installed[at], trial)),
);
results.push(...names.map((name, at) => auditPasses(name, installed[at])));
process.exitCode = results.every(Boolean) ? 0 : 1;
