// One run of one agent. Started under `runIsolated` with an `Order` and a folder; prints a `Trial` as JSON.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { prepareAgent } from '../../hosts/isolation';
import { type Exchange, lastResult, startMock } from '../../hosts/mock';
import { type Agent, PEERS } from '../../hosts/peers';
import type { Reply } from '../../hosts/protocols';
import { writeFiles } from '../../support/folder';
import { type Answer, ANSWERS, MAX_ANSWERS, PROJECT, TURNS_OF_WORK } from './answers';
import { giveCheck } from './checks';
import { HEADWAY } from './headway';
import { watchMemory } from './memory';
import { ANSWER, FILES, type Loop, LOOPS, MAX_REQUESTS, SPEED, type Tools } from './scripts';
import { warmUp } from './warm-up';

export interface Order {
  name: string;
  program: string;
  script: string;
  watchMemory?: boolean;
  /** Runs `node -e 0` in an empty environment where the agent would have run. */
  bareNode?: boolean;
  /** The program that runs the check, for a script of `ANSWERS`. */
  npm?: string;
}

export interface Trial {
  ending: 'exited' | 'capped' | 'timed out';
  /** The code, or the signal that ended it. */
  exit?: number | string;
  answered: boolean;
  requests: number;
  wallMs: number;
  startMs?: number;
  turnMs?: number;
  peakMib?: number;
  requestBytes?: number;
  /** How many results had a proof to show, and those that did not show it. */
  checked: number;
  wrongResults: string[];
  /** Whether the repository's top folder gained a file. */
  madeFiles: boolean;
  /** For a script of `ANSWERS`: its answers and the checks' exit codes, and whether its change is in the files. */
  history?: string[];
  changed?: boolean;
  /** The end of stdout and stderr, as they came. */
  output: string;
}

const TIMEOUT_MS = 300_000;
const DRAIN_MS = 1000;
const OUTPUT_KEPT = 1500;

const order: Order = JSON.parse(process.argv[2]);
const agent: Agent = PEERS[order.name] ?? HEADWAY;
const answer: Answer | undefined = ANSWERS[order.script];
const script: Partial<Loop> = answer ?? SPEED[order.script] ?? LOOPS[order.script];

let end: (how: Pick<Trial, 'ending' | 'exit'>) => void;
const ended = new Promise<Parameters<typeof end>[0]>((resolve) => (end = resolve));

function play(turn: number): Reply | undefined {
  if (turn === (answer ? TURNS_OF_WORK + MAX_ANSWERS : MAX_REQUESTS)) return void end({ ending: 'capped' });
  const calls = script.calls?.(tools, turn);
  if (!calls) check?.noteAnswer();
  return calls ? { calls: [calls].flat() } : (script.reply?.(turn) ?? { text: ANSWER });
}

function checkResults(turns: Exchange[]) {
  const due = turns.slice(1).flatMap((next, turn) => {
    const proof = script.proof?.(turn);
    return proof ? [{ proof, result: lastResult(next) }] : [];
  });
  const wrong = due.filter(({ proof, result }) => !result.includes(proof));
  return { checked: due.length, wrongResults: wrong.map(({ result }) => result.slice(0, 400)) };
}

function meanGap(turns: Exchange[]) {
  const gaps = turns.slice(1).map(({ receivedAt }, turn) => receivedAt - turns[turn].repliedAt);
  return gaps.length > 0 ? gaps.reduce((sum, gap) => sum + gap) / gaps.length : undefined;
}

const mock = await startMock(play, agent.mainTool);
const { cwd, env, start } = prepareAgent(agent, order.program, process.argv[3], mock.url);
const tools: Tools = {
  shell: agent.shell,
  read: (path) => agent.read(join(cwd, path)),
  edit: (path, from, to) => agent.edit(join(cwd, path), from, to),
};
const check = answer && giveCheck(order.name, order.npm, process.argv[3], env);
const flags = [...(script.restricted ? [] : agent.permitAll), ...(check?.flags ?? [])];
writeFiles(cwd, answer ? PROJECT : FILES);
const git = (...args: string[]) => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
git('init');
git('add', '.');
git('-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '-m', 'Start');
const entries = readdirSync(cwd).length;
await warmUp();
setTimeout(() => end({ ending: 'timed out' }), TIMEOUT_MS);

const began = performance.now();
const child = order.bareNode
  ? spawn(process.execPath, ['-e', '0'], { cwd, env: {}, stdio: ['ignore', 'pipe', 'pipe'] })
  : start('Make the checks pass.', flags);
const peak = order.watchMemory ? watchMemory(child.pid) : undefined;
let output = '';
for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
child.on('exit', (code, signal) => end({ ending: 'exited', exit: code ?? signal }));
const drained = once(child, 'close');
const how = await ended;
const wallMs = performance.now() - began;
// A process that the agent left behind may hold its pipes open.
if (how.ending === 'exited') await Promise.race([drained, sleep(DRAIN_MS)]);

const { turns, asides } = mock;
const trial: Trial = {
  ...how,
  answered: output.includes(ANSWER),
  requests: turns.length,
  wallMs,
  startMs: turns[0] && Math.min(turns[0].receivedAt, asides[0]?.receivedAt ?? Infinity) - began,
  turnMs: meanGap(turns),
  peakMib: peak?.(),
  requestBytes: turns[0]?.body.length,
  ...checkResults(turns),
  madeFiles: readdirSync(cwd).length > entries,
  history: check?.history(),
  changed: answer && readFileSync(join(cwd, answer.leaves[0]), 'utf8').includes(answer.leaves[1]),
  output: stripVTControlCharacters(output).slice(-OUTPUT_KEPT),
};
process.stdout.write(JSON.stringify(trial), () => process.exit(0));
