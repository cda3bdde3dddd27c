export const GUARD_MODES = ['enforce', 'advise', 'off'] as const;
export const GUARD_PRESETS = ['default', 'strict', 'frugal'] as const;

export type GuardMode = (typeof GUARD_MODES)[number];
export type GuardPreset = (typeof GUARD_PRESETS)[number];

export interface GuardSettings {
  mode: GuardMode;
  preset: GuardPreset;
  /** Seconds for which sleeping between polls is waiting and not looping. */
  maxWait: number;
  failure: { threshold: number };
  repeat: { enabled: boolean; thresholds: number[]; include: string[]; exclude: string[] };
}

export const DEFAULT_GUARD: GuardSettings = {
  mode: 'enforce',
  preset: 'default',
  maxWait: 1800,
  failure: { threshold: 3 },
  repeat: { enabled: true, thresholds: [3, 5, 8], include: [], exclude: ['TodoWrite', 'todo_write'] },
};

/** What is wrong with the `repeat` thresholds, if anything. */
export function thresholdsProblem(thresholds: readonly number[]): string | undefined {
  const usable =
    thresholds.length > 0 &&
    thresholds.every((threshold) => Number.isInteger(threshold) && threshold >= 2) &&
    new Set(thresholds).size === thresholds.length;
  return usable
    ? undefined
    : `must be one or more distinct integers of 2 or more, not [${thresholds.join(', ')}]`;
}
