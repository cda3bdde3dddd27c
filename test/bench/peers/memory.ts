// The peak memory of an agent with all its processes. Watching costs time, so no watched run is timed.
import { readdirSync, readFileSync } from 'node:fs';

const SAMPLE_MS = 2;
/** The kernel's flag for a child that is still a copy of its parent, whose memory it would count again. */
const PF_FORKNOEXEC = 0x40;

function kibOf(pid: string) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    if (Number(stat.slice(stat.lastIndexOf(')')).split(' ')[7]) & PF_FORKNOEXEC) return [];
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    const field = (name: string) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1] ?? 0);
    return [{ now: field('VmRSS'), highest: field('VmHWM') }];
  } catch {
    return []; // It has just ended.
  }
}

/**
 * Gives a function for the peak so far in MiB: the largest sum of resident memory, or the kernel's high-water
 * mark of one process if a spike fell between samples. In our own PID namespace, all from `firstPid` on is the agent's.
 */
export function watchMemory(firstPid: number): () => number {
  let peak = 0;
  setInterval(() => {
    const processes = readdirSync('/proc')
      .filter((pid) => Number(pid) >= firstPid)
      .flatMap(kibOf);
    const sum = processes.reduce((total, { now }) => total + now, 0);
    peak = Math.max(peak, sum, ...processes.map(({ highest }) => highest));
  }, SAMPLE_MS);
  return () => peak / 1024;
}
