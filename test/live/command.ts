// What the commands of this folder share.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { RUNNER } from './attempt';
import { TASKS } from './tasks';

export const TASK_NAMES = TASKS.map((task) => task.name).join(', ');

function taskNamed(name: string) {
  const task = TASKS.find((one) => one.name === name);
  if (!task) throw new Error(`There is no task "${name}". The tasks are: ${TASK_NAMES}`);
  return task;
}

export function tasksNamed(names: string[]) {
  return names.flatMap((name) => (name === 'all' ? TASKS : [taskNamed(name)]));
}

export function requireRunner() {
  if (!existsSync(RUNNER)) throw new Error(`${RUNNER} is missing. Run "npm run build".`);
}

export function printRow(widths: number[], cells: (string | number)[]) {
  console.log(cells.map((cell, column) => String(cell).padEnd(widths[column] ?? 0)).join(' '));
}

export function outputFolder(keep: string | undefined) {
  if (keep) {
    // npm starts scripts in the project's root; INIT_CWD is where the person typed the command.
    const folder = resolve(process.env.INIT_CWD ?? '.', keep);
    mkdirSync(folder, { recursive: true });
    return folder;
  }
  const folder = mkdtempSync(join(tmpdir(), 'headway-live-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function runCommand(main: (argv: string[]) => Promise<void>) {
  // Exiting, unlike dying of the signal, runs the handlers that stop servers and remove folders.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }

  await main(process.argv.slice(2)).catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 2;
  });
}
