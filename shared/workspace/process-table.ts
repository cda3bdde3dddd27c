// What the system says of processes. Only Linux has /proc; elsewhere, signals tell what they can.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** False if there is no such process (or group, for a negative id) that we may signal. */
export function sendSignal(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

function processIds(): number[] {
  if (process.platform !== 'linux') return [];
  try {
    return readdirSync('/proc').map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** Empty for a process that has gone or is another user's. */
function readEntry(pid: number, entry: 'stat' | 'environ'): string {
  try {
    return readFileSync(`/proc/${pid}/${entry}`, 'latin1');
  } catch {
    return '';
  }
}

/** NaN for a dead process. That includes zombies, which stay for ever in a container without an init. */
export function liveGroupOf(pid: number): number {
  const stat = readEntry(pid, 'stat');
  const [state, , group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 3);
  return state === 'Z' ? NaN : Number(group);
}

export function groupIsAlive(group: number): boolean {
  if (!sendSignal(-group, 0)) return false;
  const pids = processIds();
  return pids.length === 0 || pids.reverse().some((pid) => liveGroupOf(pid) === group);
}

/** The processes whose environment holds `marker`. */
export function markedProcesses(marker: string, among = processIds()): number[] {
  return among.filter((pid) => readEntry(pid, 'environ').includes(marker));
}

/** Those at work in this folder or below it, apart from us and our ancestors. Undefined where the system does not say. */
export function processesIn(folder: string): number[] | undefined {
  if (!hasOwnProc()) return undefined;
  const ours = new Set<number>();
  for (let pid = process.pid; pid > 0 && !ours.has(pid); pid = parentOf(pid)) ours.add(pid);
  return processIds().filter((pid) => !ours.has(pid) && `${folderOf(pid)}/`.startsWith(`${folder}/`));
}

function parentOf(pid: number): number {
  const stat = readEntry(pid, 'stat');
  return Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ', 2)[1]);
}

function folderOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return '';
  }
}

/** Looks for marked processes again and again, reading only those that are new since it was made or last looked. */
export class MarkWatch {
  private strangers = new Set(processIds());

  constructor(private readonly marker: string) {}

  seesAny(): boolean {
    const pids = processIds();
    const unknown = pids.filter((pid) => !this.strangers.has(pid));
    if (markedProcesses(this.marker, unknown).length > 0) return true;
    this.strangers = new Set(pids);
    return false;
  }
}

/** Whether /proc is there and numbers processes as we do, which it does not in every container. */
export function hasOwnProc(): boolean {
  try {
    return readlinkSync('/proc/self') === String(process.pid);
  } catch {
    return false;
  }
}
