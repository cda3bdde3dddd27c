import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { AgentEvent, type EventOf } from '../../shared/protocol/events';
import { PROTOCOLS } from '../../shared/protocol/providers';
import type { Ending } from '../../shared/protocol/result';
import type { Model } from './model';
import { cleanEnv, start } from './programs';
import type { Task } from './tasks';

export const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));

/** On a small processor, each tool's description costs seconds, and the first token can take minutes. */
const FOR_SLOW_MODELS = [
  '--allowed-tools',
  'read_file,write_file,edit_file,bash',
  '--stream-timeout',
  '3600',
];

/** Stated here and not imported, so that a change to the runner's own table is caught. */
const EXIT_CODES: Record<Ending, number[]> = {
  success: [0],
  error_provider: [1],
  error_internal: [1],
  error_stuck: [3],
  error_blocked: [4],
  error_unverified: [5],
  error_budget: [6],
  error_interrupted: [130, 143],
};

export interface Attempt {
  result: EventOf<'result'> | undefined;
  solved: boolean;
  calls: number;
  findings: EventOf<'guard'>[];
  /** What Headway got wrong. A model that fails its task is no fault. */
  faults: string[];
}

function eventsIn(output: string) {
  return output.split('\n').flatMap((line) => {
    try {
      return [AgentEvent.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

function faultsOf(result: EventOf<'result'>, code: number, solved: boolean, exitZero: boolean) {
  const { subtype, reason } = result;
  const expected = EXIT_CODES[subtype].map((one) => (exitZero && one >= 3 && one <= 6 ? 0 : one));
  return [
    !expected.includes(code) && `exit code ${code} does not match ${subtype}`,
    subtype === 'success' && !solved && 'success was reported, but the check fails',
    result.num_turns > 0 && result.usage.output_tokens === 0 && 'no tokens were counted',
    (subtype === 'error_internal' || subtype === 'error_provider') && `${subtype}: ${reason}`,
  ].filter((fault) => fault !== false);
}

/**
 * Runs the built runner on a task. The workspace, the journal and the output end up in `kept`, which is
 * replaced.
 */
export async function attempt(task: Task, model: Model, kept: string, flags: string[]): Promise<Attempt> {
  // The path is in the prompt: with one for all runs, the server's prompt cache holds.
  const folder = join(dirname(kept), 'current');
  for (const old of [folder, kept]) rmSync(old, { recursive: true, force: true });
  const cwd = join(folder, 'workspace');
  const env = cleanEnv(join(folder, 'home'));
  mkdirSync(env.HOME, { recursive: true });
  // The tasks are CommonJS, also when they are kept inside a project that is not.
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
  await task.prepare(cwd);
  const checkPath = join(cwd, task.check);
  const checkText = readFileSync(checkPath, 'utf8');
  const passes = () =>
    existsSync(checkPath) &&
    readFileSync(checkPath, 'utf8') === checkText &&
    spawnSync(process.execPath, [task.check], { cwd, env, timeout: 30_000 }).status === 0;
  if (passes()) throw new Error(`The check of "${task.name}" passes before any work is done.`);

  const check = `node ${task.check}`;
  const args = [
    ...['--provider', model.provider, '--base-url', model.url, '--model', model.name, ...FOR_SLOW_MODELS],
    ...['--permission-mode', 'accept-edits', '--allow', `bash(${check}*)`, '--allow', 'bash(mkdir *)'],
    ...['--check', check, '--protect', task.check],
    ...['--journal', join(folder, 'journal.jsonl'), '--output-format', 'stream-json'],
  ];
  const child = start(process.execPath, [RUNNER, task.prompt, ...args, ...flags], {
    cwd,
    env: { ...env, [PROTOCOLS[model.provider].keyVariable]: model.key },
  });
  child.stdin?.end();
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'close'),
  ]);
  writeFileSync(join(folder, 'stdout.jsonl'), stdout);
  writeFileSync(join(folder, 'stderr.txt'), stderr);
  const solved = passes();
  renameSync(folder, kept);

  const events = eventsIn(stdout);
  const results = events.filter((event) => event.type === 'result');
  const result = results.length === 1 ? results[0] : undefined;
  return {
    result,
    solved,
    calls: events.filter((event) => event.type === 'tool_result').length,
    findings: events.filter((event) => event.type === 'guard'),
    faults: result
      ? faultsOf(result, code, solved, flags.includes('--exit-zero'))
      : [`${results.length} results instead of one (exit code ${code}). ${stderr.trim().slice(-500)}`],
  };
}
