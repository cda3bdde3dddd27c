// Scores of a guard's limits on runs with known outcomes, also on tasks that had no part in choosing the limits.
import { hash } from '../../shared/guard/keys';

const FOLDS = 5;
const SHUFFLES = 10;

export interface Replayed {
  isSolved: boolean;
  task: string;
  /** Under each set of limits, the share of the run's input that a stop cuts off. */
  saved: number[];
}

interface Score {
  /** The share of solved runs that are stopped before their last turn. */
  killed: number;
  /** The mean share of a failed run's input that is cut off. */
  saved: number;
  solved: number;
}

const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

export function scoreOf(runs: Replayed[], limits: number): Score {
  const solved = runs.filter(({ isSolved }) => isSolved);
  return {
    killed: mean(solved.map(({ saved }) => Number(saved[limits] > 0))),
    saved: mean(runs.filter(({ isSolved }) => !isSolved).map(({ saved }) => saved[limits])),
    solved: solved.length,
  };
}

export const words = ({ killed, saved, solved }: Score): string =>
  `kills ${(100 * killed).toFixed(2)}% (${Number((killed * solved).toFixed(1))}), saves ${(100 * saved).toFixed(2)}%`;

/** The limits that save most and kill no more than allowed, or else kill fewest. */
function choose(runs: Replayed[], choices: number, maxKilled: number): number {
  const scores = Array.from({ length: choices }, (_, limits) => ({ ...scoreOf(runs, limits), limits }));
  const excess = ({ killed }: Score): number => Math.max(killed, maxKilled);
  return scores.sort((a, b) => excess(a) - excess(b) || b.saved - a.saved)[0].limits;
}

/** Runs of one task are alike, so they stay in one fold. */
export function crossValidate(runs: Replayed[], maxKilled: number): { score: Score; chosen: number[] } {
  const chosen = runs[0].saved.map(() => 0);
  const heldOut: Replayed[] = [];
  for (let shuffle = 1; shuffle <= SHUFFLES; shuffle++) {
    for (let fold = 0; fold < FOLDS; fold++) {
      const isHeldOut = ({ task }: Replayed): boolean => hash(task, shuffle) % FOLDS === fold;
      const others = runs.filter((run) => !isHeldOut(run));
      const limits = choose(others, chosen.length, maxKilled);
      chosen[limits]++;
      heldOut.push(...runs.filter(isHeldOut).map((run) => ({ ...run, saved: [run.saved[limits]] })));
    }
  }
  const score = scoreOf(heldOut, 0);
  return { score: { ...score, solved: score.solved / SHUFFLES }, chosen };
}
