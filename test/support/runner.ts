// Runs the built command as a user would, with a home of its own.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { folderWith } from './folder';
import { type Script, startModelServer } from './model-server';

export interface Launch {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Without it, standard input stays open, as in some CI jobs. */
  stdin?: string | Uint8Array;
  /** The file of dist/ to run. */
  bundle?: string;
  /** Runs beside the command. */
  during?: (child: ChildProcessWithoutNullStreams) => unknown;
}

export async function runCommand(args: string[], launch: Launch = {}) {
  const { cwd = folderWith(), bundle = 'headless-runner.cjs' } = launch;
  const home = folderWith();
  const env = { ...process.env, HOME: home, USERPROFILE: home, HEADWAY_HOME: home, ...launch.env };
  const script = fileURLToPath(new URL(`../../dist/${bundle}`, import.meta.url));
  const child = spawn(process.execPath, [script, ...args], { cwd, env });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  // The command may exit without reading it.
  child.stdin.on('error', () => {});
  if (launch.stdin !== undefined) child.stdin.end(launch.stdin);
  const [[code]] = await Promise.all([once(child, 'close'), launch.during?.(child)]);
  return { code: code as number | null, ...output, cwd, home };
}

/** The same, against a scripted model. */
export async function runWithModel(script: Script, args: string[], launch: Launch = {}) {
  const server = await startModelServer(script);
  try {
    const env = { HEADWAY_BASE_URL: `${server.url}/v1`, HEADWAY_MODEL: 'scripted', ...launch.env };
    return { ...(await runCommand(args, { ...launch, env })), requests: server.requests };
  } finally {
    await server.close();
  }
}

export const jsonLines = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
