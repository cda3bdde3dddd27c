import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, win32 } from 'node:path';
import type { Argv } from './process-groups';
import type { Sandbox } from './sandbox';

/** A longer command goes through a file: Linux takes 128 KiB in one argument. */
const MAX_ARGUMENT_BYTES = 64 * 1024;
/** A starter reads its command byte by byte, so past this the relay is quicker. */
const MAX_PLAIN_LENGTH = 4096;

export interface Interpreter {
  kind: 'bash' | 'sh';
  path: string;
}

/** How to run one command. Stdout carries all its output, and stderr only its exit code. */
export interface Launch {
  argv: Argv;
  /** Set for a command that needs nothing but Bash, which a `Starter` can run faster. */
  plain?: { shell: Argv; command: string };
  cleanUp: () => void;
}

interface LaunchOptions {
  hasInput: boolean;
  sandbox?: Sandbox;
  platform?: NodeJS.Platform;
}

/** The folders on the path, less relative ones, which would let a checkout supply the program. */
export function programFolders(path: string | undefined, paths = posix): string[] {
  return (path ?? '').split(paths.delimiter).filter((folder) => paths.isAbsolute(folder));
}

/** Where Git's own Bash may be. The `bash.exe` on the path is often WSL's, which sees other files. */
function gitBashPaths(env: NodeJS.ProcessEnv): string[] {
  const read = (name: string): string | undefined =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
  const user = read('LOCALAPPDATA');
  return [
    ...programFolders(read('PATH')?.replaceAll('"', ''), win32)
      .filter((folder) => /^cmd$/i.test(win32.basename(folder)))
      .map((folder) => win32.dirname(folder)),
    win32.join(read('PROGRAMFILES') ?? 'C:\\Program Files', 'Git'),
    ...(user ? [win32.join(user, 'Programs', 'Git')] : []),
  ].map((git) => win32.join(git, 'bin', 'bash.exe'));
}

export function findInterpreter(
  env: NodeJS.ProcessEnv,
  platform = process.platform,
  exists: (path: string) => boolean = existsSync,
): Interpreter {
  const candidates =
    platform === 'win32'
      ? gitBashPaths(env)
      : [...programFolders(env.PATH), '/bin', '/usr/bin'].map((folder) => posix.join(folder, 'bash'));
  const bash = candidates.find((path) => exists(path));
  if (bash) return { kind: 'bash', path: bash };
  if (platform !== 'win32') return { kind: 'sh', path: '/bin/sh' };
  // Permission rules read a command as Bash, so their verdicts would be wrong for any other shell.
  throw new Error(
    'Commands need Git Bash on Windows, and it was not found. ' +
      'Install Git for Windows (winget install Git.Git), or put its cmd folder on the PATH.',
  );
}

/**
 * Runs its arguments with stdout and stderr on one real pipe. That keeps their order, and lets
 * `> /dev/stderr` work, which fails on the sockets that Node gives a child. The exit code is reported
 * apart, since `server &` holds the pipe open. The relay outlasts SIGTERM, so last words arrive.
 */
function relayScript(hasInput: boolean): string {
  const cat = existsSync('/bin/cat') ? '/bin/cat' : 'cat';
  const command = `{ trap : TERM; "$@" 2>&1 3>&-; echo $? >&3; }`;
  const relay = `{ trap '' TERM; exec ${cat} 3>&-; }`;
  return `exec 3>&2 2>/dev/null; trap : TERM; ${hasInput ? `${cat} | ` : ''}${command} | ${relay}`;
}

function scriptFile(parent: string, content: string): { path: string; cleanUp: () => void } {
  const folder = mkdtempSync(join(parent, 'headway-'));
  const path = join(folder, 'command.sh');
  writeFileSync(path, content);
  return { path, cleanUp: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }) };
}

export function planLaunch({ kind, path }: Interpreter, command: string, options: LaunchOptions): Launch {
  const { hasInput, sandbox, platform = process.platform } = options;
  if (command.includes('\0')) {
    throw new Error("A command cannot contain a NUL byte. To print one, use printf '\\0'.");
  }
  const confinement = sandbox?.prefix();
  // Git Bash splits its arguments by rules of its own, which a file avoids.
  const inline = platform !== 'win32' && Buffer.byteLength(command) <= MAX_ARGUMENT_BYTES;
  const script = inline ? undefined : scriptFile(sandbox?.scripts ?? tmpdir(), command);
  const shell: Argv = [path, '-c', '--'];
  const inner = script ? [path, script.path] : [...shell, command, kind];
  const relay = relayScript(hasInput);
  // With -p the relay ignores BASH_ENV and SHELLOPTS. It is then turned off, or the command could inherit it.
  const outer = kind === 'bash' ? ['--norc', '-p', '-c', `set +p; ${relay}`] : ['-c', relay];
  const argv: Argv = [path, ...outer, 'headway', ...inner];
  const isPlain = kind === 'bash' && !confinement && !hasInput && command.length <= MAX_PLAIN_LENGTH;
  return {
    argv: confinement ? [...confinement, ...argv] : argv,
    plain: inline && isPlain ? { shell, command } : undefined,
    cleanUp: () => script?.cleanUp(),
  };
}
