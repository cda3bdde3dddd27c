// Figures over time and by model. Each group's totals are those of `figuresOf`, so they add up to the whole.
import type { Level } from '../protocol/proof';
import { type Figures, figuresOf, wastedOf } from './figures';
import { amountText, hasCost, type Spend, spendNotes, sumSpend } from './spend';
import type { RunSummary, Spends } from './summary';
import { counted } from './words';

export interface Group {
  runs: number;
  figures: Figures;
  /** Best first. A run without a proof has no level. */
  levels: [Level, number][];
  /** Runs that are `proven` or `passing`. */
  good: number;
  /** Runs with the guard off, whose waste is unknown. */
  unjudged: number;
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

/** Best first. */
export const LEVELS: readonly Level[] = ['proven', 'passing', 'doubtful', 'failing', 'unchecked'];

export function groupOf(runs: readonly RunSummary[]): Group {
  const count = (wanted: Level): number => runs.filter(({ level }) => level === wanted).length;
  return {
    runs: runs.length,
    figures: figuresOf([...runs]),
    levels: LEVELS.map((level): [Level, number] => [level, count(level)]).filter(([, runs]) => runs > 0),
    good: count('proven') + count('passing'),
    unjudged: runs.filter(({ guardMode }) => guardMode === 'off').length,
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
      const { spend } = group.figures;
      return {
        model,
        ...group,
        costPerGood: hasCost(spend) && group.good > 0 ? (spend.cost ?? 0) / group.good : null,
        isIncomplete: spend.unpriced !== undefined,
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

/** What the guard did not judge is unknown, and so is never "none". */
export function wasteText(spends: Spends, isJudged: boolean): string {
  const wasted = wastedOf(spends);
  if (wasted.turns > 0 || wasted.tokens > 0) return amountText(wasted);
  return isJudged ? 'none' : 'not judged';
}

/** A sentence for each thing that the totals of these runs lack, or hold against expectation. */
export function caveatsOf(runs: readonly RunSummary[]): string[] {
  const { figures, unjudged } = groupOf(runs);
  const goneBack = runs.filter((run) => run.goneBack).length;
  return [
    spendNotes(figures.spend),
    unjudged > 0 ? `The waste lacks ${counted(unjudged, 'run')} with the guard off.` : [],
    goneBack > 0 ? `The totals include ${counted(goneBack, 'run')} gone back on.` : [],
  ].flat();
}

/** For bars: sizes from 0 to 1, in the best unit that any of `spends` has. Null for a spend without that unit. */
export function scaleOf(spends: Spend[]): (spend: Spend) => number | null {
  const all = sumSpend(spends);
  const unit = all.cost ? 'cost' : all.tokens > 0 ? 'tokens' : 'turns';
  const most = spends.reduce((largest, spend) => Math.max(largest, spend[unit] ?? 0), 0);
  return ({ [unit]: amount }) => (amount && most ? amount / most : null);
}
