// `npm start` runs in Headway's own package. The task, its commands and its checks must not.
import { delimiter, sep } from 'node:path';

/** npm puts the `.bin` of each `node_modules` above the package before the user's `PATH`, and this folder last. */
const LAST_ADDED = 'node-gyp-bin';
const PARENT_POLL_MS = 250;

/** The user's own npm settings stay, except for `--silent`, which was meant for this start alone. */
function isOfThisScript(name: string, value: string, clone: string): boolean {
  if (!name.startsWith('npm_config_')) return name.startsWith('npm_') || name === 'INIT_CWD';
  return name === 'npm_config_loglevel' || `${value}${sep}`.startsWith(`${clone}${sep}`);
}

/** npm passes a signal to the shell between us, and dash dies of it alone. The run must not go on unseen. */
function endWithParent(): void {
  const parent = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
  }, PARENT_POLL_MS).unref();
}

/** Goes back to the folder in which the command was typed, and takes the package out of the environment. */
export function leaveNpm(clone: string): void {
  const { env } = process;
  const typedIn = env.INIT_CWD;
  if (!typedIn) return;
  endWithParent();
  process.chdir(typedIn);
  env.PWD = typedIn;
  const folders = env.PATH?.split(delimiter) ?? [];
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith(LAST_ADDED)) + 1).join(delimiter);
  for (const [name, value = ''] of Object.entries(env))
    if (isOfThisScript(name, value, clone)) Reflect.deleteProperty(env, name);
}
