// A process first files a claim under a name of its own, then looks for rivals. Of two that race, at least one
// sees the other. No name is ever shared, so clearing a dead claim cannot hit a live one. Claims are empty files.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../protocol/errors';
import { filesIn } from './files';

const CLAIM = /^(.+)@([1-9]\d*)@(\w*)$/;
const SESSION_WAIT_MS = 100;
const MAX_PAUSE_MS = 10;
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
  const now = birth && birthOf(pid);
  return now !== ZOMBIE && (now === birth || !now);
}

function claimsIn(folder: string): Claim[] {
  return filesIn(folder).flatMap((name) => {
    const [, id, pid, birth = ''] = CLAIM.exec(name) ?? [];
    return id ? { id, pid: Number(pid), birth, path: join(folder, name) } : [];
  });
}

export const liveClaims = (home: string): Claim[] => claimsIn(locksFolder(home)).filter(isHeld);

export const isLive = (home: string, id: string): boolean =>
  claimsIn(locksFolder(home)).some((claim) => claim.id === id && isHeld(claim));

interface LockOptions {
  waitMs: number;
  /** For a lock that nobody holds this long. Age then tells of a reused pid, which spares asking the system. */
  lifeMs?: number;
}

/** Takes `id` for this process and returns how to give it back. Throws `SessionInUse`. */
export function lock(folder: string, id: string, { waitMs, lifeMs }: LockOptions): () => void {
  const own = join(folder, `${id}@${process.pid}@${lifeMs ? '' : birthOf(process.pid)}`);
  const holder = (except?: string): Claim | undefined => {
    for (const claim of claimsIn(folder)) {
      if (claim.id !== id || claim.path === except) continue;
      if (isHeld(claim) && !(lifeMs && Math.abs(ageOf(claim.path)) > lifeMs)) return claim;
      remove(claim.path);
    }
    return undefined;
  };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const deadline = Date.now() + waitMs; ;) {
    // Those who only wait file no claim, or a crowd of them would keep one another out.
    let rival = holder();
    if (!rival) {
      writeFileSync(own, '', { flag: 'wx', mode: 0o600 });
      rival = holder(own);
      if (!rival) return () => remove(own);
      remove(own);
    }
    if (Date.now() > deadline) throw new SessionInUse(id, rival.pid);
    // Both may have stepped back; uneven pauses let one through.
    pause(Math.random() * MAX_PAUSE_MS);
  }
}

export const lockSession = (home: string, id: string): (() => void) =>
  lock(locksFolder(home), id, { waitMs: SESSION_WAIT_MS });

export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** In milliseconds; 0 for a file that has gone. */
export const ageOf = (path: string): number =>
  Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());

export function remove(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // Another process was first. A claim that stays is void once its process ends.
  }
}
