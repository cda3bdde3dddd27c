// Two kinds of turn bring nothing new and are still no sign of a loop. No rule sees them.
import type { Key } from './keys';
import type { Step } from './steps';

/** However short its sleep, a poll counts as this long, so that polling cannot cost thousands of turns. */
const MIN_POLL_SECONDS = 20;
const MAX_REREADS = 64;

export interface Excuses {
  /** Seconds waited since the last progress. */
  waited: number;
  /** The last turn only waited, so this one may look. */
  justWaited: boolean;
  /** Since a compaction: the calls that have been repeated once. Null if none may be. */
  reread: Key[] | null;
  progressSinceCompaction: boolean;
}

export const noExcuses = (): Excuses => ({
  waited: 0,
  justWaited: false,
  reread: null,
  progressSinceCompaction: true,
});

/** Compacting, reading all again and compacting again earns no second excuse. */
export function afterCompaction(excuses: Excuses): void {
  excuses.reread = excuses.progressSinceCompaction ? [] : null;
  excuses.progressSinceCompaction = false;
}

export function isExcused(excuses: Excuses, steps: Step[], maxWait: number): boolean {
  const seconds = steps.reduce((sum, { waited }) => sum + waited, 0);
  const mayLook = excuses.justWaited && steps.every(({ result }) => result.kind !== 'blocked');
  excuses.justWaited = seconds >= 1 && steps.every(isSilent);
  if (steps.some((step) => step.newResult || step.newWorkspace || step.newAction)) {
    excuses.waited = 0;
    excuses.progressSinceCompaction = true;
    return false;
  }
  if (seconds >= 1) excuses.waited += Math.max(seconds, MIN_POLL_SECONDS);
  if (seconds >= 1 || mayLook) return excuses.waited < maxWait;

  const { reread } = excuses;
  const isFirstReread = ({ status, role, intent }: Step): boolean =>
    status === 'success' && (role === 'read' || role === 'command') && !reread?.includes(intent);
  if (!reread || reread.length >= MAX_REREADS || steps.length === 0 || !steps.every(isFirstReread))
    return false;
  reread.push(...steps.slice(0, MAX_REREADS).map(({ intent }) => intent));
  return true;
}

/** Hosts word "no output" in their own ways. */
const isSilent = ({ result }: Step): boolean => (result.output_length ?? result.text.length) < 60;
