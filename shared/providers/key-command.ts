// The setting `apiKeyCommand`: a command that prints the key.
import { spawn } from 'node:child_process';
import * as z from 'zod';
import { parseJson } from '../protocol/json';
import type { CredentialSource } from './credentials';
import type { Environment } from './variables';

const MAX_OUTPUT_KIB = 64;
const MAX_QUOTED = 300;
/** A credential agent that the command started may hold its output open for good. */
const DRAIN_MS = 200;
const WINDOWS = process.platform === 'win32';
const LIKE_A_KEY = /(?=[\w+=.~-]*\d)[\w+=.~-]{12,}|[\w+=.~-]{24,}/g;

interface Place {
  cwd: string;
  env: Environment;
}

interface Output {
  stdout: string;
  stderr: string;
  /** How it ended, if not well. */
  fault: string | undefined;
}

/** `alsoAsBearer` is for gateways, some of which read only that header. */
export function keyCommand(command: string, place: Place, alsoAsBearer: boolean): CredentialSource {
  return {
    name: 'a key',
    advice: 'check apiKeyCommand',
    async fetch(signal) {
      const apiKey = keyOf(await run(command, place, signal));
      const headers = alsoAsBearer ? { authorization: `Bearer ${apiKey}` } : undefined;
      return { apiKey, headers, secrets: [apiKey], expires: expiryOf(apiKey) };
    },
  };
}

function keyOf({ stdout, stderr, fault }: Output): string {
  const key = stdout.trim();
  if (!fault && /^[!-~]+$/.test(key)) return key;
  const what = fault ?? (key ? 'printed more than a key: one word of ASCII' : 'printed nothing');
  // Its complaint names the cause, but may show the key too, as `set -x` does.
  const complaint = (key.match(/\S{6,}/g) ?? [])
    .reduce((text, word) => text.replaceAll(word, '[key]'), stderr)
    .replace(LIKE_A_KEY, '[key]')
    .trim()
    .slice(-MAX_QUOTED);
  throw new Error(`the command ${what}${complaint && `, and said: ${complaint}`}`);
}

/** A JSON web token says when it expires. */
function expiryOf(key: string): number | undefined {
  const claims = parseJson(Buffer.from(key.split('.')[1] ?? '', 'base64url').toString());
  const seconds = z.object({ exp: z.number() }).safeParse(claims).data?.exp;
  return seconds && seconds * 1000;
}

function run(command: string, { cwd, env }: Place, signal: AbortSignal): Promise<Output> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, {
      cwd,
      env,
      shell: true,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output: Output = { stdout: '', stderr: '', fault: undefined };
    const stop = (): void => endTree(child.pid);
    const finish = (): void => {
      child.stdout.destroy();
      child.stderr.destroy();
      resolve(output);
    };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        output[name] += text;
        if (output[name].length <= MAX_OUTPUT_KIB * 1024) return;
        stop();
        resolve({ stdout: '', stderr: '', fault: `printed more than ${MAX_OUTPUT_KIB} KiB` });
        child[name].destroy();
      });
    }
    signal.addEventListener('abort', stop);
    child.on('error', reject).on('close', finish);
    child.on('exit', (code, killer) => {
      signal.removeEventListener('abort', stop);
      if (code !== 0) output.fault = killer ? `was ended by ${killer}` : `exited with ${String(code)}`;
      setTimeout(() => setImmediate(finish), DRAIN_MS).unref();
    });
  });
}

function endTree(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (WINDOWS) spawn('taskkill', ['/pid', String(pid), '/t', '/f']).on('error', () => undefined);
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
