// A process first files a claim under a name of its own, then looks for rivals. Of two that race, at least one
// sees the other. No name is ever shared, so clearing a dead claim cannot hit a live one. Claims are empty files.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../protocol/errors';
import { filesIn } from './files';

const CLAIM = /^(.+)@([1-9]\d*)@(\w*)$/;
const ATTEMPTS = 6;
const MAX_PAUSE_MS = 30;
const ZOMBIE = 'zombie';

interface Claim {
  id: string;
  pid: number;
  birth: string;
  path: string;
}

export class SessionInUse extends UsageError {
  constructor(id: string, pid: number) {
    super(`Session ${id} is in use by process ${pid}. Wait for it to end, or stop it.`);
  }
}

const locksFolder = (home: string): string => join(home, 'locks');

/** What tells a process from a later one with its pid. Empty where the system will not say. */
function birthOf(pid: number): string {
  try {
    if (process.platform === 'win32') return '';
    if (process.platform !== 'linux') {
      const env = { LC_ALL: 'C', TZ: 'UTC' };
      return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8' }).replace(
        /\W/g,
        '',
      );
    }
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
    return fields[0] === 'Z' ? ZOMBIE : `${boot}_${fields[19] ?? ''}`;
  } catch {
    return '';
  }
}

function isHeld({ pid, birth }: Claim): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  const now = birthOf(pid);
  return now !== ZOMBIE && (now === birth || !now || !birth);
}

function claimsIn(home: string): Claim[] {
  return filesIn(locksFolder(home)).flatMap((name) => {
    const [, id, pid, birth = ''] = CLAIM.exec(name) ?? [];
    return id ? { id, pid: Number(pid), birth, path: join(locksFolder(home), name) } : [];
  });
}

export const liveClaims = (home: string): Claim[] => claimsIn(home).filter(isHeld);

export const isLive = (home: string, id: string): boolean =>
  claimsIn(home).some((claim) => claim.id === id && isHeld(claim));

/** Takes the session for this process and returns how to give it back. Throws `SessionInUse`. */
export function lockSession(home: string, id: string): () => void {
  const own = join(locksFolder(home), `${id}@${process.pid}@${birthOf(process.pid)}`);
  mkdirSync(locksFolder(home), { recursive: true, mode: 0o700 });
  for (let attempt = 1; ; attempt++) {
    try {
      writeFileSync(own, '', { flag: 'wx', mode: 0o600 });
    } catch (error) {
      throw codeOf(error) === 'EEXIST' ? new SessionInUse(id, process.pid) : error;
    }
    const others = claimsIn(home).filter((claim) => claim.id === id && claim.path !== own);
    const rival = others.find(isHeld);
    if (!rival) {
      others.forEach(({ path }) => drop(path));
      return () => drop(own);
    }
    drop(own);
    if (attempt === ATTEMPTS) throw new SessionInUse(id, rival.pid);
    // Both may have stepped back; uneven pauses let one through.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * MAX_PAUSE_MS);
  }
}

function drop(claim: string): void {
  try {
    rmSync(claim);
  } catch {
    // A claim that stays is void once its process ends.
  }
}
