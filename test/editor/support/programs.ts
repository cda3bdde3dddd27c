// Finds the programs that the editor tests need.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT = resolve(fileURLToPath(import.meta.url), '../../../..');

function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** conda-forge's wrapper script joins its arguments into one, so its entry point is started directly. */
function inCondaPrefix(prefix: string) {
  const command = [join(prefix, 'bin/node'), join(prefix, 'share/code-server/out/node/entry.js')];
  return command.every(existsSync) ? command : undefined;
}

/** The command that starts code-server. */
export function findCodeServer(): string[] | undefined {
  const named = process.env.HEADWAY_TEST_CODE_SERVER;
  const command = inCondaPrefix(named ? resolve(named) : join(PROJECT, '.cache/code-server'));
  if (command) return command;
  if (named) throw new Error(`HEADWAY_TEST_CODE_SERVER is not a conda prefix with code-server: ${named}`);
  const program = onPath('code-server');
  return program ? (inCondaPrefix(dirname(dirname(realpathSync(program)))) ?? [program]) : undefined;
}

export const findChromium = () =>
  process.env.HEADWAY_TEST_CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome');
