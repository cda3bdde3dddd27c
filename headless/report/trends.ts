// The tables by day and by model, for a terminal.
import { shareOf, wastedOf } from '../../shared/views/figures';
import { amountText, costText, tokensText } from '../../shared/views/spend';
import type { RunSummary } from '../../shared/views/summary';
import { byDay, byModel, type Group } from '../../shared/views/trends';
import { percent } from '../../shared/views/words';
import { table } from '../output/layout';
import { brief, counted } from '../output/words';

const MAX_DAYS = 14;
const MAX_MODEL = 40;
const HEADING = ['RUNS', 'TOKENS', 'COST', 'WASTED', 'SHARE'];

function cells({ runs, figures }: Group): string[] {
  const wasted = wastedOf(figures);
  const { spend } = figures;
  return [
    String(runs),
    tokensText(spend),
    costText(spend),
    wasted.turns > 0 ? amountText(wasted) : '–',
    percent(...shareOf(wasted, spend)),
  ];
}

/** Each only where there is something to compare. */
export function trendTables(runs: RunSummary[]): string[] {
  const [days, models] = [byDay(runs), byModel(runs)];
  const dayRows = days
    .slice(0, MAX_DAYS)
    .map((group) => [
      group.day ?? 'no date',
      ...cells(group),
      group.levels.map(([level, count]) => `${count} ${level}`).join(', ') || '–',
    ]);
  const modelRows = models.map((group) => [
    brief(group.model, MAX_MODEL) || 'not named',
    ...cells(group),
    String(group.good),
    group.costPerGood === null ? '–' : costText({ ...group.figures.spend, cost: group.costPerGood }),
  ]);
  const earlier =
    days.length > MAX_DAYS ? [`--html also shows ${counted(days.length - MAX_DAYS, 'earlier day')}.`] : [];
  return [
    days.length > 1 ? [...table([['DAY', ...HEADING, 'PROOF'], ...dayRows], 'lrrrrrl'), ...earlier] : [],
    models.length > 1
      ? table([['MODEL', ...HEADING, 'PROVEN OR PASSING', 'COST OF EACH'], ...modelRows], 'lrrrrrrr')
      : [],
  ].map((lines) => lines.join('\n'));
}
