import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { AgentEvent, type EventOf } from '../../shared/protocol/events';
import type { Ending } from '../../shared/protocol/result';
import type { Model } from './model';
import { cleanEnv, start } from './programs';
import { CHECK, CHECK_FILE, type Task } from './tasks';

export const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));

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
    (subtype === 'error_internal' || subtype === 'error_provider') && `${subtype}: ${reason}`,
  ].filter((fault) => fault !== false);
}

function writeFiles(root: string, files: Task['files']) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Runs the built runner on a task, in `folder`, which is emptied first and also gets the journal and the output. */
export async function attempt(task: Task, model: Model, folder: string, flags: string[]): Promise<Attempt> {
  rmSync(folder, { recursive: true, force: true });
  const cwd = join(folder, 'workspace');
  const env = cleanEnv(join(folder, 'home'));
  mkdirSync(env.HOME, { recursive: true });
  // The tasks are CommonJS, also when they are kept inside a project that is not.
  writeFiles(folder, { 'package.json': '{ "type": "commonjs" }\n' });
  writeFiles(cwd, task.files);
  const args = [
    ...['--provider', 'openai', '--base-url', model.url, '--model', model.name],
    ...['--permission-mode', 'accept-edits', '--allow', `bash(${CHECK}*)`, '--allow', 'bash(mkdir *)'],
    ...['--check', CHECK, '--protect', CHECK_FILE],
    ...['--journal', join(folder, 'journal.jsonl'), '--output-format', 'stream-json'],
  ];
  const child = start(process.execPath, [RUNNER, task.prompt, ...args, ...flags], { cwd, env });
  child.stdin?.end();
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'close'),
  ]);
  writeFiles(folder, { 'stdout.jsonl': stdout, 'stderr.txt': stderr });

  const solved = spawnSync(process.execPath, [CHECK_FILE], { cwd, env, timeout: 30_000 }).status === 0;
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
