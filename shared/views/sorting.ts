// The order of a list of runs.
import { endingOf } from './endings';
import { wastedOf } from './figures';
import { hasCost, type Spend } from './spend';
import { findingCount, nameOf, type RunSummary } from './summary';
import { LEVELS } from './trends';

/** Compared part by part. Null is unknown, and comes last in both directions. */
type Value = string | number[] | null;

/** Units do not convert, so dollars rank above tokens, and tokens above turns. */
const sizeOf = (spend: Spend): number[] => [spend.cost ?? 0, spend.tokens, spend.turns];

const VALUES = {
  ending: (run) => endingOf(run).label,
  proof: ({ level }) => (level ? [LEVELS.indexOf(level)] : null),
  task: nameOf,
  started: ({ startedAt }) => (startedAt === null ? null : [startedAt]),
  turns: ({ spend }) => [spend.turns],
  tokens: ({ spend }) => (spend.tokens > 0 ? [spend.tokens] : null),
  cost: ({ spend }) => (hasCost(spend) ? [spend.cost ?? 0] : null),
  findings: (run) => [findingCount(run)],
  wasted: (run) => (run.guardMode === 'off' ? null : sizeOf(wastedOf(run))),
} satisfies Record<string, (run: RunSummary) => Value>;

export type Column = keyof typeof VALUES;
export const COLUMNS = Object.keys(VALUES) as Column[];

export interface Sort {
  column: Column;
  isDescending: boolean;
}

export const LATEST_FIRST: Sort = { column: 'started', isDescending: true };

/** Another column starts with its largest figure, its best level or its first name. The same one turns round. */
export function nextSort(sort: Sort, column: Column): Sort {
  const isDescending =
    column === sort.column ? !sort.isDescending : !['ending', 'proof', 'task'].includes(column);
  return { column, isDescending };
}

function compare(a: string | number[], b: string | number[]): number {
  if (typeof a === 'string' || typeof b === 'string') return String(a).localeCompare(String(b));
  return a.map((part, place) => part - (b[place] ?? 0)).find(Boolean) ?? 0;
}

/** Equal runs keep their order. */
export function sortRuns(runs: readonly RunSummary[], { column, isDescending }: Sort): RunSummary[] {
  return runs
    .map((run): [RunSummary, Value] => [run, VALUES[column](run)])
    .sort(([, a], [, b]) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return isDescending ? compare(b, a) : compare(a, b);
    })
    .map(([run]) => run);
}

/** The worst by dollars, then of the runs without a cost by tokens, then of the rest by turns. */
export function mostWasteful(runs: readonly RunSummary[]): RunSummary[] {
  const sorted = sortRuns(runs, { column: 'wasted', isDescending: true });
  return [0, 1, 2].flatMap(
    (unit) => sorted.find((run) => sizeOf(wastedOf(run)).findIndex(Boolean) === unit) ?? [],
  );
}
