import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import type { Argv } from './process-groups';

/** A longer command goes through a file: Linux takes 128 KiB in one argument. */
const MAX_ARGUMENT_BYTES = 64 * 1024;
const WINDOWS = process.platform === 'win32';
const POWERSHELL_EXIT = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';

export interface Interpreter {
  kind: 'bash' | 'sh' | 'powershell';
  path: string;
}

/** How to run one command. */
export interface Launch {
  argv: Argv;
  /** If so, stdout carries all output, and stderr only the exit code. */
  relayed: boolean;
  cleanUp: () => void;
}

export function findInterpreter(env: NodeJS.ProcessEnv): Interpreter {
  // A relative folder would let a checkout supply the shell.
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const candidates = WINDOWS
    ? // The `bash.exe` on the path is often WSL's, which sees other files and programs.
      [
        ...folders.filter((folder) => /^cmd$/i.test(basename(folder))).map((folder) => join(folder, '..')),
        join(env.ProgramFiles ?? 'C:\\Program Files', 'Git'),
      ].map((git) => join(git, 'bin', 'bash.exe'))
    : [...folders, '/bin', '/usr/bin'].map((folder) => join(folder, 'bash'));
  const bash = candidates.find((path) => existsSync(path));
  if (bash) return { kind: 'bash', path: bash };
  if (!WINDOWS) return { kind: 'sh', path: '/bin/sh' };
  const system = env.SystemRoot ?? 'C:\\Windows';
  return {
    kind: 'powershell',
    path: join(system, 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
  };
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

function scriptFile(name: string, content: string): { path: string; cleanUp: () => void } {
  const folder = mkdtempSync(join(tmpdir(), 'headway-'));
  const path = join(folder, name);
  writeFileSync(path, content);
  return { path, cleanUp: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }) };
}

export function planLaunch({ kind, path }: Interpreter, command: string, hasInput: boolean): Launch {
  if (command.includes('\0')) {
    throw new Error("A command cannot contain a NUL byte. To print one, use printf '\\0'.");
  }
  if (kind === 'powershell') {
    const prelude = '\ufeff[Console]::OutputEncoding = [Text.UTF8Encoding]::new()';
    const script = scriptFile('command.ps1', `${prelude}\n${command}\n${POWERSHELL_EXIT}`);
    const flags = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File'];
    return { argv: [path, ...flags, script.path], relayed: false, cleanUp: script.cleanUp };
  }
  // Git Bash splits its arguments by rules of its own, which a file avoids.
  const inline = !WINDOWS && Buffer.byteLength(command) <= MAX_ARGUMENT_BYTES;
  const script = inline ? undefined : scriptFile('command.sh', command);
  const inner = script ? [path, script.path] : [path, '-c', '--', command, kind];
  const relay = relayScript(hasInput);
  // With -p the relay ignores BASH_ENV and SHELLOPTS. It is then turned off, or the command could inherit it.
  const outer = kind === 'bash' ? ['--norc', '-p', '-c', `set +p; ${relay}`] : ['-c', relay];
  return {
    argv: [path, ...outer, 'headway', ...inner],
    relayed: true,
    cleanUp: () => script?.cleanUp(),
  };
}
