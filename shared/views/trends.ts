// Figures over time and by model. Each group's totals are those of `figuresOf`, so they add up to the whole.
import type { Level } from '../protocol/proof';
import { type Figures, figuresOf } from './figures';
import type { RunSummary } from './summary';

export interface Group {
  runs: number;
  figures: Figures;
  /** Best first. A run without a proof has no level. */
  levels: [Level, number][];
  /** Runs that are `proven` or `passing`. */
  good: number;
}

export interface Day extends Group {
  /** The local day on which its runs began, such as `2026-03-09`. Null for those that record no time. */
  day: string | null;
}

export interface ModelFigures extends Group {
  /** Empty for runs that name none. */
  model: string;
  /** All that the model cost, failures too, for each good run. Null without a good run or a price. */
  costPerGood: number | null;
  /** Some of its spend has no price, so its costs are only the least that they can be. */
  isIncomplete: boolean;
}

const LEVELS: readonly Level[] = ['proven', 'passing', 'doubtful', 'failing', 'unchecked'];

function groupOf(runs: readonly RunSummary[]): Group {
  const count = (wanted: Level): number => runs.filter(({ level }) => level === wanted).length;
  return {
    runs: runs.length,
    figures: figuresOf([...runs]),
    levels: LEVELS.map((level): [Level, number] => [level, count(level)]).filter(([, runs]) => runs > 0),
    good: count('proven') + count('passing'),
  };
}

function grouped<Key>(runs: readonly RunSummary[], keyOf: (run: RunSummary) => Key): [Key, RunSummary[]][] {
  const groups = new Map<Key, RunSummary[]>();
  for (const run of runs) {
    const key = keyOf(run);
    if (!groups.get(key)?.push(run)) groups.set(key, [run]);
  }
  return [...groups];
}

function dayOf({ startedAt }: RunSummary): string | null {
  const date = new Date(startedAt ?? NaN);
  if (Number.isNaN(date.getTime())) return null;
  const padded = (part: number, digits = 2): string => String(part).padStart(digits, '0');
  return `${padded(date.getFullYear(), 4)}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}

/** Latest first, and the runs without a time last. A day without a run is left out. */
export function byDay(runs: readonly RunSummary[]): Day[] {
  return grouped(runs, dayOf)
    .map(([day, ofDay]) => ({ day, ...groupOf(ofDay) }))
    .sort((a, b) => ((a.day ?? '') < (b.day ?? '') ? 1 : -1));
}

/** Cheapest good run first. A cost that is incomplete ranks after all that are whole, as it may be any higher. */
export function byModel(runs: readonly RunSummary[]): ModelFigures[] {
  const rank = ({ costPerGood, isIncomplete }: ModelFigures): number =>
    costPerGood === null ? 2 : Number(isIncomplete);
  return grouped(runs, ({ model }) => model)
    .map(([model, ofModel]) => {
      const group = groupOf(ofModel);
      const { cost } = group.figures.spend;
      return {
        model,
        ...group,
        costPerGood: cost === null || group.good === 0 ? null : cost / group.good,
        isIncomplete: ofModel.some(({ spend }) => spend.cost === null && spend.turns > 0),
      };
    })
    .sort(
      (a, b) =>
        rank(a) - rank(b) ||
        (a.costPerGood ?? 0) - (b.costPerGood ?? 0) ||
        b.runs - a.runs ||
        a.model.localeCompare(b.model),
    );
}
